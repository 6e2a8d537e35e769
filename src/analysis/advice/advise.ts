/** Tries remedies in the simulator, and keeps those that help. */
import { sum } from "../../planner/cost";
import { scansOf, type ScanRun } from "../../report/plan-tree";
import type { Diagnosis } from "../../report/prediction";
import type { Conditions } from "../../simulator/simulate";
import type { Of } from "../../sql/syntax";
import { Bench, type Measurement } from "../compare/bench";
import { BASELINE, type Scenario } from "../compare/scenario";
import { scenarioSql } from "../compare/sql";
import { withTypicalValues } from "../parameters/typical";
import type { Options } from "../predict";
import { runsOf, type Run } from "../runs";
import type { Query } from "../script";
import { gamblesIn, type Gamble } from "./gamble";
import { indexCandidates } from "./indexes";
import { keysetCandidates } from "./keyset";
import { clusterCandidates, vacuumCandidates } from "./maintenance";
import { sqlName, type Candidate, type Case, type RemedyKind } from "./remedy";
import { ioCandidates, memoryCandidates, planCandidates } from "./settings";

export type Figures = Pick<Measurement, "timeMs" | "reads" | "hits" | "plan">;

export interface Remedy extends Pick<Candidate, "kind" | "title" | "scenario"> {
  sql: string;
  price: string;
  after: Figures;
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
  gambles: Gamble[];
  /** The best first. */
  remedies: Remedy[];
  tried: number;
}

/** A smaller gain is within the model's error. */
const WORTHWHILE = 1.2;
/** Remedies are sought for the costliest few scans, if they take this share of the time. */
const MAX_SCANS = 3;
const NOTABLE_SHARE = 0.1;

/** Throws Cancelled. */
export function advise(bench: Bench, options: Options = {}): Advice | { reason: string } {
  const before = bench.run(BASELINE, options);
  if ("reason" in before) return before;
  const { settings, device } = bench.query;
  const conditions = { settings, device, cancelled: options.cancelled };
  const subject = caseOf(bench.query, conditions);
  const candidates = [
    ...subject.scans.flatMap(({ plan }) => [
      ...indexCandidates(subject, plan),
      ...clusterCandidates(subject, plan),
      ...vacuumCandidates(plan),
    ]),
    ...keysetCandidates(subject),
    ...memoryCandidates(subject),
    ...planCandidates(subject),
    ...ioCandidates(bench, options),
  ];
  const gambles = gamblesIn(subject, conditions);
  const endsGamble = (scenario: Scenario): boolean =>
    gambles.length > 0 && gamblesIn(caseOf(bench.queryUnder(scenario), conditions), conditions).length === 0;
  const helpful = candidates.flatMap(({ kind, title, scenario, sql, price }): Remedy[] => {
    const after = bench.run(scenario, options);
    if ("reason" in after) return [];
    const isFaster = before.timeMs >= WORTHWHILE * after.timeMs;
    if (!isFaster && !(kind === "index" && endsGamble(scenario))) return [];
    const full = kind === "plan" ? `${title}: ${after.plan}` : isFaster ? title : `${title}, to end the gamble`;
    const said = { sql: sql ?? scenarioSql(bench, scenario, "set"), price: price(bench.queryUnder(scenario)) };
    return [
      {
        kind,
        title: full,
        scenario: { ...scenario, name: full },
        ...said,
        after: figuresOf(after),
        speedUp: before.timeMs / after.timeMs,
      },
    ];
  });
  const warm =
    settings["scanlens.cache"] === "warm" ? undefined : bench.run({ changes: [["scanlens.cache", "warm"]] }, options);
  return {
    ...bench.heading,
    before: figuresOf(before),
    diagnosis: before.diagnosis,
    warmMs: warm && "timeMs" in warm ? warm.timeMs : undefined,
    gambles,
    remedies: bestOfEachKind(helpful),
    tried: candidates.length,
  };
}

function caseOf(written: Query, conditions: Conditions): Case {
  const { select } = written.statement as Of<"select">;
  const query = { ...written, variables: withTypicalValues(written, select).variables };
  const [{ planned, simulation }] = runsOf(query, select, conditions, 1) as [Run];
  const { root } = simulation;
  // The partitions of a table share their remedies, and so count together.
  const keyOf = ({ plan }: ScanRun): string =>
    plan.table.whole.name === plan.table.name ? plan.alias : sqlName(plan.table.whole);
  const all = scansOf(root).sort((a, b) => b.timeUs - a.timeUs);
  const timeOf = (scan: ScanRun): number =>
    sum(all.filter((other) => keyOf(other) === keyOf(scan)).map(({ timeUs }) => timeUs));
  const scans = all.filter((scan, at) => all.findIndex((other) => keyOf(other) === keyOf(scan)) === at);
  const notable = scans.filter((scan, at) => at === 0 || timeOf(scan) >= NOTABLE_SHARE * root.timeUs);
  return { query, select, plan: planned.plan, root, scans: notable.slice(0, MAX_SCANS) };
}

function figuresOf({ timeMs, reads, hits, plan }: Measurement): Figures {
  return { timeMs, reads, hits, plan };
}

/** A costlier remedy is offered only if it does clearly better than the cheap ones that it includes. */
const INCLUDES: Partial<Record<RemedyKind, RemedyKind[]>> = {
  "covering index": ["index", "reordered index"],
  cluster: ["vacuum"],
};

function bestOfEachKind(remedies: Remedy[]): Remedy[] {
  const sorted = remedies.toSorted((a, b) => b.speedUp - a.speedUp);
  const best = sorted.filter((remedy, at) => sorted.findIndex(({ kind }) => kind === remedy.kind) === at);
  return best.filter(({ kind, speedUp }) =>
    best.every((other) => !INCLUDES[kind]?.includes(other.kind) || speedUp >= WORTHWHILE * other.speedUp),
  );
}
