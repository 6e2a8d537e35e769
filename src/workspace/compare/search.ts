/** The search behind "Find best settings". Each step yields after a prediction, so that it can be watched. */
import type { Assignments } from "../../settings/settings";
import type { Options } from "../predict";
import type { ScenarioRunner } from "./runner";
import { greatestNeed, NEEDS, type Tunable, type Need } from "./tunables";
import { NOTICEABLE } from "./result";

/** The settings that the search has changed. One change may need several assignments. */
export type Choice = ReadonlyMap<Tunable, Assignments>;

export type Step<T> = Generator<void, T>;

export const NO_CHANGES: Choice = new Map();

export function changesAt(choice: Choice): Assignments {
  return [...choice.values()].flat();
}

/** Without `move`, the setting goes back to its present value. */
export function withValue(choice: Choice, tunable: Tunable, move?: Assignments): Choice {
  const result = new Map(choice);
  if (move) result.set(tunable, move);
  else result.delete(tunable);
  return result;
}

export class Search {
  constructor(
    private readonly runner: ScenarioRunner,
    private readonly tunables: readonly Tunable[],
    private readonly options: Options,
  ) {}

  *timeMs(choice: Choice): Step<number> {
    const trial = this.runner.run({ changes: changesAt(choice) }, this.options);
    yield;
    return "reason" in trial ? Infinity : trial.timeMs;
  }

  /**
   * The fastest choice that needs no more than `need`, found by changing one setting at a time. More workers are of no use without
   * more concurrency, nor the reverse, so it also tries starting with every setting at its highest.
   */
  *fastest(need: Need, start: Choice): Step<Choice> {
    const allowed = this.tunables.flatMap((tunable) => {
      const alternatives = tunable.alternatives.filter(
        (move) => NEEDS.indexOf(greatestNeed(move)) <= NEEDS.indexOf(need),
      );
      return alternatives.length > 0 ? [{ tunable, alternatives }] : [];
    });
    let best = yield* this.faster(
      start,
      new Map(allowed.map(({ tunable, alternatives }) => [tunable, alternatives.at(-1)!])),
    );
    for (let before; before !== best;) {
      before = best;
      for (const { tunable, alternatives } of allowed)
        for (const move of [undefined, ...alternatives])
          best = yield* this.faster(best, withValue(best, tunable, move));
    }
    return best;
  }

  /** Undoes each change that is not needed, restarts first, and then gives the other settings their least value. */
  *smallest(start: Choice, withinMs: number): Step<Choice> {
    let choice = start;
    for (const choices of [() => [undefined], ({ alternatives }: Tunable) => alternatives]) {
      for (const tunable of this.tunables.toReversed().filter((each) => choice.has(each))) {
        for (const move of choices(tunable)) {
          if (move === choice.get(tunable)) break;
          if ((yield* this.timeMs(withValue(choice, tunable, move))) > withinMs) continue;
          choice = withValue(choice, tunable, move);
          break;
        }
      }
    }
    return choice;
  }

  private *faster(best: Choice, other: Choice): Step<Choice> {
    return (yield* this.timeMs(other)) * NOTICEABLE <= (yield* this.timeMs(best)) ? other : best;
  }
}

export function resultOf<T>(steps: Step<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
