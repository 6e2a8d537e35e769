/** The search behind "Find best settings". Each step yields after a prediction, so that it can be watched. */
import type { Assignments } from "../../settings/settings";
import type { Options } from "../predict";
import type { Bench } from "./bench";
import { greatestNeed, NEEDS, type Lever, type Need } from "./levers";
import { NOTICEABLE } from "./result";

/** The levers that have been moved, and where to. */
export type Position = ReadonlyMap<Lever, Assignments>;

export type Step<T> = Generator<void, T>;

export const UNMOVED: Position = new Map();

export function changesAt(position: Position): Assignments {
  return [...position.values()].flat();
}

/** With no move, the lever goes back to where it was. */
export function moved(position: Position, lever: Lever, move?: Assignments): Position {
  const result = new Map(position);
  if (move) result.set(lever, move);
  else result.delete(lever);
  return result;
}

export class Search {
  constructor(
    private readonly bench: Bench,
    private readonly levers: readonly Lever[],
    private readonly options: Options,
  ) {}

  *timeMs(position: Position): Step<number> {
    const trial = this.bench.run({ changes: changesAt(position) }, this.options);
    yield;
    return "reason" in trial ? Infinity : trial.timeMs;
  }

  /**
   * The fastest position that needs no more than `need`, found a lever at a time. More workers are of no use without
   * more concurrency, nor the reverse, so it also tries starting with every lever at its most generous.
   */
  *fastest(need: Need, start: Position): Step<Position> {
    const allowed = this.levers.flatMap((lever) => {
      const moves = lever.moves.filter((move) => NEEDS.indexOf(greatestNeed(move)) <= NEEDS.indexOf(need));
      return moves.length > 0 ? [{ lever, moves }] : [];
    });
    let best = yield* this.faster(start, new Map(allowed.map(({ lever, moves }) => [lever, moves.at(-1)!])));
    for (let before; before !== best;) {
      before = best;
      for (const { lever, moves } of allowed)
        for (const move of [undefined, ...moves]) best = yield* this.faster(best, moved(best, lever, move));
    }
    return best;
  }

  /** Puts back each lever that it can, the most troublesome first, and then gives the others their least value. */
  *smallest(start: Position, withinMs: number): Step<Position> {
    let position = start;
    for (const choices of [() => [undefined], ({ moves }: Lever) => moves]) {
      for (const lever of this.levers.toReversed().filter((each) => position.has(each))) {
        for (const move of choices(lever)) {
          if (move === position.get(lever)) break;
          if ((yield* this.timeMs(moved(position, lever, move))) > withinMs) continue;
          position = moved(position, lever, move);
          break;
        }
      }
    }
    return position;
  }

  private *faster(best: Position, other: Position): Step<Position> {
    return (yield* this.timeMs(other)) * NOTICEABLE <= (yield* this.timeMs(best)) ? other : best;
  }
}
