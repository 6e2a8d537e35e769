/** Candidate plans, and how PostgreSQL 18's pathnode.c chooses among them. */
import { countWork } from "../sql/work";
import { commonKeys } from "./pathkeys";
import type { Estimate, Plan, SortKey } from "./plan";

export interface Path {
  plan: Plan;
  /** The order that its rows come in, as far as that is of use. */
  order: SortKey[];
  /** The ranges that it takes parameters from, and the sources of the join conditions that it tests with them. */
  params?: number;
  enforces?: ReadonlySet<object>;
  /** It is one process's share of the work under a Gather. */
  workers?: number;
  /** The inner side of a semi join, with its duplicates removed. */
  isUniquified?: boolean;
}

export function withWidth(path: Path, widthBytes: number): Path {
  return { ...path, plan: { ...path.plan, widthBytes } };
}

const STD_FUZZ_FACTOR = 1.01;
const ROUNDING_FUZZ_FACTOR = 1.0000000001;

/** Making a path and costing it, and comparing it with another. */
const PATH_WORK = 200;
const COMPARISON_WORK = 20;

/** Negative if the first is better, positive if the second is, NaN if each has its merit. */
type Verdict = number;

/** add_path over each candidate in turn. The survivors are in order of total cost. */
export function survivors(candidates: Path[], considerStartup: boolean): Path[] {
  let kept: Path[] = [];
  for (const path of candidates) {
    countWork(PATH_WORK + COMPARISON_WORK * kept.length);
    const verdicts = kept.map((old) => dominance(path, old, considerStartup));
    const defeat = verdicts.findIndex((verdict) => verdict > 0);
    kept = kept.filter((_, i) => !(verdicts[i]! < 0 && (defeat < 0 || i < defeat)));
    if (defeat < 0) kept = [...kept, path].sort((a, b) => compareTotals(a.plan, b.plan));
  }
  return kept;
}

function dominance(path: Path, old: Path, considerStartup: boolean): Verdict {
  const costs = compareFuzzily(path.plan, old.plan, STD_FUZZ_FACTOR, considerStartup && !path.params && !old.params);
  const [own, other] = [path.params ?? 0, old.params ?? 0];
  const needs = own === other ? 0 : (own & ~other) === 0 ? -1 : (other & ~own) === 0 ? 1 : NaN;
  const verdicts = [costs, compareOrders(path, old), path.workers ? 0 : path.plan.rows - old.plan.rows, needs];
  if (verdicts.every((verdict) => verdict === 0)) {
    return compareFuzzily(path.plan, old.plan, ROUNDING_FUZZ_FACTOR, considerStartup) < 0 ? -1 : 1;
  }
  return verdicts.every((verdict) => verdict <= 0) ? -1 : verdicts.every((verdict) => verdict >= 0) ? 1 : NaN;
}

function compareFuzzily(a: Estimate, b: Estimate, fuzz: number, considerStartup: boolean): Verdict {
  if (a.disabledNodes !== b.disabledNodes) return a.disabledNodes - b.disabledNodes;
  const compare = (x: number, y: number): Verdict => Number(x > y * fuzz) - Number(y > x * fuzz);
  const total = compare(a.totalCost, b.totalCost);
  const startup = compare(a.startupCost, b.startupCost);
  return considerStartup && total * startup < 0 ? NaN : total || startup;
}

function compareOrders({ order: a }: Path, { order: b }: Path): Verdict {
  return commonKeys(a, b) === Math.min(a.length, b.length) ? b.length - a.length : NaN;
}

export function compareTotals(a: Estimate, b: Estimate): number {
  return a.disabledNodes - b.disabledNodes || a.totalCost - b.totalCost;
}

/** set_cheapest. There must be a path. */
export function cheapest(paths: Path[]): Path {
  return paths.reduce((best, path) => {
    const { plan } = path;
    const verdict =
      compareTotals(plan, best.plan) || plan.startupCost - best.plan.startupCost || compareOrders(path, best);
    return verdict < 0 ? path : best;
  });
}

export function cheapestToStart(paths: Path[]): Path {
  return paths.reduce((best, path) => {
    const verdict = path.plan.disabledNodes - best.plan.disabledNodes || path.plan.startupCost - best.plan.startupCost;
    return (verdict || compareTotals(path.plan, best.plan)) < 0 ? path : best;
  });
}
