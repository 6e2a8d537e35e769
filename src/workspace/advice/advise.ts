/**
 * Advice for a slow query: gathers candidate remedies, such as an index or a setting, simulates the query with each,
 * and keeps those that help.
 */
import { sum } from "../../planner/cost";
import { scansOf, type ScanRun } from "../../report/plan-tree";
import type { Diagnosis } from "../../report/prediction";
import type { Of } from "../../sql/syntax";
import { attempt, Unsupported } from "../../common/unsupported";
import type { Measurement, ScenarioRunner } from "../compare/runner";
import { withinBudget } from "../compare/budget";
import { BASELINE } from "../compare/scenario";
import { withTypicalValues } from "../parameters/typical";
import type { Options } from "../predict";
import { clockOf } from "../clock";
import { runsOf, simulationConditions, type Run } from "../runs";
import { limitRisksIn, type LimitRisk } from "./limit-risk";
import { indexCandidates, refusedKeys } from "./indexes";
import { keysetCandidates } from "./rewrite/keyset";
import { clusterCandidates, pendingListCandidates, statisticsCandidates, vacuumCandidates } from "./maintenance";
import { MIN_SPEED_UP, type Baseline, type Candidate, type Price, type RemedyKind } from "./remedy";
import { ioCandidates, memoryCandidates, planCacheCandidates, planCandidates } from "./settings";
import { policyCandidates } from "./rewrite/sub-select";
import { searchCandidates } from "./searches";
import { rewriteCandidates } from "./rewrite/rewrites";
import { migrationCandidates } from "./migrations";
import { batchCandidates, fillfactorCandidates } from "./updates";

export type Figures = Pick<Measurement, "timeMs" | "reads" | "hits" | "plan" | "walBytes" | "blockedMs">;

export interface Remedy extends Omit<Candidate, "price">, Price {
  /** What the lens shows once the edit is made. */
  after: Figures;
  /** The factor by which it lowers its figure. */
  speedUp: number;
}

export interface Advice {
  query: string;
  /** "PostgreSQL 18 · NVMe · cold" */
  conditions: string;
  before: Figures;
  diagnosis: Diagnosis;
  /** The same query, run again at once. */
  warmMs?: number;
  gambles: LimitRisk[];
  /** The best first. */
  remedies: Remedy[];
  tried: number;
  /** Indexes that are not offered because they could break writes, a sentence for each. */
  withheld: string[];
}

/** Remedies are sought for the costliest few scans, if they take this share of the time. */
const MAX_SCANS = 3;
const NOTABLE_SHARE = 0.1;

/** A candidate whose edit has been simulated. */
interface Trial extends Omit<Remedy, keyof Price>, Pick<Candidate, "price"> {
  edited: ScenarioRunner;
}

/** Throws Cancelled. */
export function advise(runner: ScenarioRunner, options: Options = {}): Advice | { reason: string } {
  const before = runner.run(BASELINE, options);
  if ("reason" in before) return before;
  const baseline = withinBudget(options, () => baselineOf(runner, options));
  if (!baseline) return { reason: "advice takes more work than the limit allows" };
  const candidates = candidatesFor(baseline);
  const gambles = withinBudget(options, () => limitRisksIn(baseline)) ?? [];
  const helpful = candidates.flatMap((candidate): Trial | [] => {
    const trial = tried(baseline, candidate, before);
    if (!trial || trial.speedUp >= MIN_SPEED_UP) return trial ?? [];
    const endsRisk =
      trial.kind === "index" &&
      gambles.length > 0 &&
      withinBudget(options, () => limitRisksIn(baselineOf(trial.edited, options)))?.length === 0;
    return endsRisk ? { ...trial, title: `${trial.title}, to end the gamble` } : [];
  });
  const isWarm = runner.query.settings["scanlens.cache"] === "warm";
  const warm = isWarm ? undefined : runner.run({ changes: [["scanlens.cache", "warm"]] }, options);
  return {
    ...runner.heading,
    before: figuresOf(before),
    diagnosis: before.diagnosis,
    warmMs: warm && "timeMs" in warm ? warm.timeMs : undefined,
    gambles,
    remedies: bestOfEachKind(helpful).flatMap(({ edited, price, ...remedy }) => {
      const priced = withinBudget(options, () => price(edited.query));
      return priced ? { ...remedy, ...priced, scenario: { ...remedy.scenario, name: remedy.title } } : [];
    }),
    tried: candidates.length,
    withheld: [
      ...new Set(baseline.scans.flatMap(({ plan }) => withinBudget(options, () => refusedKeys(baseline, plan)) ?? [])),
    ],
  };
}

function candidatesFor(baseline: Baseline): Candidate[] {
  if (baseline.query.utility && baseline.select.tables.length === 0) return migrationCandidates(baseline);
  const forScans = baseline.scans.flatMap(({ plan }) =>
    [
      pendingListCandidates,
      statisticsCandidates,
      policyCandidates,
      indexCandidates,
      searchCandidates,
      clusterCandidates,
      vacuumCandidates,
    ].map((find) => () => find(baseline, plan)),
  );
  const forQuery = [
    keysetCandidates,
    rewriteCandidates,
    batchCandidates,
    fillfactorCandidates,
    planCacheCandidates,
    memoryCandidates,
    planCandidates,
    ioCandidates,
  ].map((find) => () => find(baseline));
  return [...forScans, ...forQuery].flatMap((find) => withinBudget(baseline.options, find) ?? []);
}

/**
 * Makes the candidate's edit and predicts the query again. It is the very edit that the editor would make, so the lens
 * will show the same figures. Undefined if the edited script fails.
 */
function tried({ runner, options }: Baseline, candidate: Candidate, before: Measurement): Trial | undefined {
  const { kind, title, edit, scenario, lowers = "timeMs" } = candidate;
  const freed = scenario.changes.map(([name]) => name);
  const edited = attempt(() => runner.edited(edit, freed));
  if (edited instanceof Unsupported) return undefined;
  const after = edited.run(BASELINE, options);
  if ("reason" in after) return undefined;
  return {
    ...candidate,
    title: kind === "plan" ? `${title}: ${after.plan}` : title,
    after: figuresOf(after),
    speedUp: before[lowers] > 0 ? before[lowers] / after[lowers] : 1,
    edited,
  };
}

/** Plans and simulates the query as written, and picks the scans that take enough of its time to be worth a remedy. */
export function baselineOf(runner: ScenarioRunner, options: Options): Baseline {
  const { select } = runner.query.statement as Of<"select">;
  const query = { ...runner.query, variables: withTypicalValues(runner.query, select).variables };
  const conditions = simulationConditions(query);
  const [{ planned, simulation }] = runsOf(
    { ...query, nowUs: clockOf(query, select).nowUs },
    select,
    conditions,
    1,
  ) as [Run];
  const { root } = simulation;
  // The partitions of a table share their remedies, and so count together.
  const keyOf = ({ plan }: ScanRun): string =>
    plan.table.whole.name === plan.table.name ? plan.alias : JSON.stringify(plan.table.whole);
  const all = scansOf(root).sort((a, b) => b.timeUs - a.timeUs);
  const timeOf = (scan: ScanRun): number =>
    sum(all.filter((other) => keyOf(other) === keyOf(scan)).map(({ timeUs }) => timeUs));
  const scans = all.filter((scan, at) => all.findIndex((other) => keyOf(other) === keyOf(scan)) === at);
  const notable = scans.filter((scan, at) => at === 0 || timeOf(scan) >= NOTABLE_SHARE * root.timeUs);
  return { runner, options, query, select, plan: planned.plan, root, scans: notable.slice(0, MAX_SCANS) };
}

function figuresOf({ timeMs, reads, hits, plan, walBytes, blockedMs }: Measurement): Figures {
  return { timeMs, reads, hits, plan, walBytes, blockedMs };
}

/** A costlier remedy is offered only if it does clearly better than the cheap ones that it includes. */
const INCLUDES: Partial<Record<RemedyKind, RemedyKind[]>> = {
  "covering index": ["index", "reordered index"],
  cluster: ["vacuum"],
  vacuum: ["pending list"],
};

/** Batches come last, since they only divide the work. */
function bestOfEachKind(remedies: Trial[]): Trial[] {
  const sorted = remedies.toSorted(
    (a, b) => Number(a.kind === "batches") - Number(b.kind === "batches") || b.speedUp - a.speedUp,
  );
  const best = sorted.filter((remedy, at) => sorted.findIndex(({ kind }) => kind === remedy.kind) === at);
  return best.filter(({ kind, speedUp }) =>
    best.every((other) => !INCLUDES[kind]?.includes(other.kind) || speedUp >= MIN_SPEED_UP * other.speedUp),
  );
}
