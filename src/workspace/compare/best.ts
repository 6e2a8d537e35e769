/** "Find best settings": the smallest change to the I/O settings that gets most of what they can give. */
import type { Assignments } from "../../settings/settings";
import { formatCounted, formatShare } from "../../report/format";
import type { Options } from "../predict";
import type { ScenarioRunner } from "./runner";
import { compare, type Row } from "./comparison";
import { greatestNeed, tunablesOf, needOf, NEEDS, type Tunable, type Need } from "./tunables";
import { finished, type Progress } from "./progress";
import { changeOf, NOTICEABLE } from "./result";
import { BASELINE, type Scenario } from "./scenario";
import { changesAt, resultOf, withValue, Search, NO_CHANGES, type Choice, type Step } from "./search";

/**
 * The share of the best possible speed-up that the recommendation must reach, on a logarithmic scale: where 16× is
 * possible, 9× is enough.
 */
const MOST_OF_THE_GAIN = 0.8;

/** A smaller gain is within the model's error, and no reason to touch a server. */
const WORTHWHILE = 1.05;

const EFFECTS = ["helps", "helps with others", "is best as it is", "changes nothing"] as const;

export interface Finding {
  name: string;
  now: string;
  need: Need;
  effect: (typeof EFFECTS)[number];
  /** "2.1× faster at 16", where it helps alone. Otherwise the effect. */
  text: string;
}

export interface Best extends Progress {
  kind: "best";
  /** Absent until the search has ended, and if the query cannot be predicted. */
  verdict?: string;
  /** The baseline, and then, if anything helps, the recommendation and its alternatives. */
  rows: (Row & { need?: Need })[];
  findings: Finding[];
}

interface Timed {
  choice: Choice;
  timeMs: number;
}

export function* findBest(runner: ScenarioRunner, options: Options = {}): Generator<Best> {
  const baseline = runner.run(BASELINE, options);
  const progress: Best = { kind: "best", ...runner.heading, rows: [], findings: [], done: 0 };
  if ("reason" in baseline) {
    yield { ...progress, total: 0, rows: finished(compare(runner, [BASELINE], options)).rows };
    return;
  }
  const steps = recommend(runner, baseline.timeMs, options);
  let step = steps.next();
  for (; !step.done; step = steps.next()) yield { ...progress, done: ++progress.done };
  yield { ...progress, ...step.value, total: progress.done };
}

/**
 * Finds the fastest settings at each level of trouble, from SET to a restart. It recommends the least trouble that gets
 * most of the gain.
 */
function* recommend(
  runner: ScenarioRunner,
  nowMs: number,
  options: Options,
): Step<Pick<Best, "verdict" | "rows" | "findings">> {
  const tunables = tunablesOf(runner.query.settings);
  const search = new Search(runner, tunables, options);
  const byNeed = yield* fastestByNeed(search);
  const [bySet, top] = [byNeed[0]!, byNeed.at(-1)!];
  const fastest = yield* search.smallest(top.choice, top.timeMs * NOTICEABLE);
  const findings: Finding[] = [];
  for (const tunable of tunables) findings.push(yield* measureSetting(search, tunable, [bySet.choice, fastest]));
  findings.sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));

  const rowsOf = (others: Scenario[]): Best["rows"] =>
    finished(compare(runner, [BASELINE, ...others], options)).rows.map((row, index) =>
      index === 0 ? row : { ...row, need: greatestNeed(row.scenario.changes) },
    );
  if (nowMs < top.timeMs * WORTHWHILE) {
    const verdict = `No I/O setting makes this query even ${formatShare(WORTHWHILE - 1)} faster.`;
    return { verdict, rows: rowsOf([]), findings };
  }

  const enoughMs = enoughOf(nowMs, byNeed);
  const recommended = yield* leastTrouble(search, byNeed, enoughMs);
  const recommendedMs = yield* search.timeMs(recommended);
  const scenarios = [{ name: "Recommended", changes: changesAt(recommended) }];
  if ((yield* search.timeMs(fastest)) * WORTHWHILE <= recommendedMs)
    scenarios.push({ name: "Fastest found", changes: changesAt(fastest) });
  if (bySet.timeMs > enoughMs && bySet.timeMs * WORTHWHILE <= nowMs) {
    const choice = yield* search.smallest(bySet.choice, bySet.timeMs * NOTICEABLE);
    scenarios.push({ name: "With SET alone", changes: changesAt(choice) });
  }
  return { verdict: verdictOn(recommended, nowMs / recommendedMs), rows: rowsOf(scenarios), findings };
}

/** The recommendation alone, which takes about half the predictions. */
export function bestChanges(runner: ScenarioRunner, nowMs: number, options: Options): Assignments {
  const search = new Search(runner, tunablesOf(runner.query.settings), options);
  const byNeed = resultOf(fastestByNeed(search));
  if (nowMs < byNeed.at(-1)!.timeMs * WORTHWHILE) return [];
  return changesAt(resultOf(leastTrouble(search, byNeed, enoughOf(nowMs, byNeed))));
}

function* fastestByNeed(search: Search): Step<Timed[]> {
  const byNeed: Timed[] = [];
  for (const need of NEEDS) {
    const choice = yield* search.fastest(need, byNeed.at(-1)?.choice ?? NO_CHANGES);
    byNeed.push({ choice, timeMs: yield* search.timeMs(choice) });
  }
  return byNeed;
}

function enoughOf(nowMs: number, byNeed: readonly Timed[]): number {
  return nowMs * (byNeed.at(-1)!.timeMs / nowMs) ** MOST_OF_THE_GAIN;
}

function leastTrouble(search: Search, byNeed: readonly Timed[], enoughMs: number): Step<Choice> {
  return search.smallest(byNeed.find(({ timeMs }) => timeMs <= enoughMs)!.choice, enoughMs);
}

const HOW: Record<Need, string> = {
  SET: "SET is enough",
  reload: "That takes a reload, but no restart",
  kernel: "That takes a kernel setting, but no restart",
  restart: "That takes a restart",
};

function verdictOn(choice: Choice, speedUp: number): string {
  const changes = changesAt(choice);
  return `With ${formatCounted(changes.length, "change")}, this query is ${changeOf(speedUp).change}. ${HOW[greatestNeed(changes)]}.`;
}

/** A setting is tried alone, and then with the others changed too. */
function* measureSetting(search: Search, tunable: Tunable, others: Choice[]): Step<Finding> {
  const { name, now, alternatives } = tunable;
  function* speedUps(from: Choice): Step<number[]> {
    const unchangedMs = yield* search.timeMs(withValue(from, tunable));
    const all: number[] = [];
    for (const move of alternatives) all.push(unchangedMs / (yield* search.timeMs(withValue(from, tunable, move))));
    return all;
  }
  const alone = yield* speedUps(NO_CHANGES);
  const together: number[] = [];
  for (const choice of others) together.push(...(yield* speedUps(choice)));
  const finding = (effect: Finding["effect"]): Finding => ({ name, now, need: needOf(name)!, effect, text: effect });
  const most = Math.max(...alone);
  if (most >= NOTICEABLE) {
    const at = alone.findIndex((speedUp) => speedUp * NOTICEABLE > most && speedUp >= NOTICEABLE);
    const move = alternatives[at]!;
    return { ...finding("helps"), need: greatestNeed(move), text: `${changeOf(alone[at]).change} at ${move[0]![1]}` };
  }
  if (Math.max(...together) >= NOTICEABLE) return finding("helps with others");
  // A value that the server refuses has a speed-up of 0.
  const hurts = [...alone, ...together].some((speedUp) => speedUp > 0 && speedUp * NOTICEABLE <= 1);
  return finding(hurts ? "is best as it is" : "changes nothing");
}
