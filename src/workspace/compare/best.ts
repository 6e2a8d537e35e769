/** "Find best settings": the smallest change to the I/O settings that gets most of what they can give. */
import { formatCounted, formatShare } from "../../report/format";
import type { Options } from "../predict";
import type { Bench } from "./bench";
import { compare, type Row } from "./comparison";
import { greatestNeed, leversOf, needOf, NEEDS, type Lever, type Need } from "./levers";
import { finished, type Progress } from "./progress";
import { changeOf, NOTICEABLE } from "./result";
import { BASELINE, type Scenario } from "./scenario";
import { changesAt, moved, Search, UNMOVED, type Position, type Step } from "./search";

/** Of the speed-up, on a logarithmic scale: where 16× is possible, 9× is enough. */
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

export function* findBest(bench: Bench, options: Options = {}): Generator<Best> {
  const baseline = bench.run(BASELINE, options);
  const progress: Best = { kind: "best", ...bench.heading, rows: [], findings: [], done: 0 };
  if ("reason" in baseline) {
    yield { ...progress, total: 0, rows: finished(compare(bench, [BASELINE], options)).rows };
    return;
  }
  const steps = conclude(bench, baseline.timeMs, options);
  let step = steps.next();
  for (; !step.done; step = steps.next()) yield { ...progress, done: ++progress.done };
  yield { ...progress, ...step.value, total: progress.done };
}

function* conclude(bench: Bench, nowMs: number, options: Options): Step<Pick<Best, "verdict" | "rows" | "findings">> {
  const levers = leversOf(bench.query.settings);
  const search = new Search(bench, levers, options);
  const ladder: { position: Position; timeMs: number }[] = [];
  for (const need of NEEDS) {
    const position = yield* search.fastest(need, ladder.at(-1)?.position ?? UNMOVED);
    ladder.push({ position, timeMs: yield* search.timeMs(position) });
  }
  const [bySet, top] = [ladder[0]!, ladder.at(-1)!];
  const fastest = yield* search.smallest(top.position, top.timeMs * NOTICEABLE);
  const findings: Finding[] = [];
  for (const lever of levers) findings.push(yield* examine(search, lever, [bySet.position, fastest]));
  findings.sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));

  const rowsOf = (others: Scenario[]): Best["rows"] =>
    finished(compare(bench, [BASELINE, ...others], options)).rows.map((row, index) =>
      index === 0 ? row : { ...row, need: greatestNeed(row.scenario.changes) },
    );
  if (nowMs < top.timeMs * WORTHWHILE) {
    const verdict = `No I/O setting makes this query even ${formatShare(WORTHWHILE - 1)} faster.`;
    return { verdict, rows: rowsOf([]), findings };
  }

  const enoughMs = nowMs * (top.timeMs / nowMs) ** MOST_OF_THE_GAIN;
  const recommended = yield* search.smallest(ladder.find(({ timeMs }) => timeMs <= enoughMs)!.position, enoughMs);
  const recommendedMs = yield* search.timeMs(recommended);
  const scenarios = [{ name: "Recommended", changes: changesAt(recommended) }];
  if ((yield* search.timeMs(fastest)) * WORTHWHILE <= recommendedMs)
    scenarios.push({ name: "Fastest found", changes: changesAt(fastest) });
  if (bySet.timeMs > enoughMs && bySet.timeMs * WORTHWHILE <= nowMs) {
    const position = yield* search.smallest(bySet.position, bySet.timeMs * NOTICEABLE);
    scenarios.push({ name: "With SET alone", changes: changesAt(position) });
  }
  return { verdict: verdictOn(recommended, nowMs / recommendedMs), rows: rowsOf(scenarios), findings };
}

const HOW: Record<Need, string> = {
  SET: "SET is enough",
  reload: "That takes a reload, but no restart",
  kernel: "That takes a kernel setting, but no restart",
  restart: "That takes a restart",
};

function verdictOn(position: Position, speedUp: number): string {
  const changes = changesAt(position);
  return `With ${formatCounted(changes.length, "change")}, this query is ${changeOf(speedUp).change}. ${HOW[greatestNeed(changes)]}.`;
}

/** A lever is tried alone, and then with the others moved. */
function* examine(search: Search, lever: Lever, others: Position[]): Step<Finding> {
  const { name, now, moves } = lever;
  function* speedUps(from: Position): Step<number[]> {
    const unmovedMs = yield* search.timeMs(moved(from, lever));
    const all: number[] = [];
    for (const move of moves) all.push(unmovedMs / (yield* search.timeMs(moved(from, lever, move))));
    return all;
  }
  const alone = yield* speedUps(UNMOVED);
  const together: number[] = [];
  for (const position of others) together.push(...(yield* speedUps(position)));
  const finding = (effect: Finding["effect"]): Finding => ({ name, now, need: needOf(name)!, effect, text: effect });
  const most = Math.max(...alone);
  if (most >= NOTICEABLE) {
    const at = alone.findIndex((speedUp) => speedUp * NOTICEABLE > most && speedUp >= NOTICEABLE);
    const move = moves[at]!;
    return { ...finding("helps"), need: greatestNeed(move), text: `${changeOf(alone[at]).change} at ${move[0]![1]}` };
  }
  if (Math.max(...together) >= NOTICEABLE) return finding("helps with others");
  // A value that the server refuses has a speed-up of 0.
  const hurts = [...alone, ...together].some((speedUp) => speedUp > 0 && speedUp * NOTICEABLE <= 1);
  return finding(hurts ? "is best as it is" : "changes nothing");
}
