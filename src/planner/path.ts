/** Candidate plans, and how PostgreSQL 18's pathnode.c chooses among them. */
import { countWork } from "../common/work";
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
const PATH_WORK = 80;
const COMPARISON_WORK = 4;

/** Negative if the first is better, positive if the second is, NaN if each has its merit. */
type Verdict = number;

/** add_path over each candidate in turn, after some that have survived already. All are in order of total cost. */
export function survivors(candidates: Path[], considerStartup: boolean, earlier: readonly Path[] = []): Path[] {
  const kept = [...earlier];
  for (const path of candidates) {
    countWork(PATH_WORK + COMPARISON_WORK * kept.length);
    let verdict: Verdict = 0;
    for (let at = 0; at < kept.length && !(verdict > 0); at++) {
      verdict = dominance(path, kept[at]!, considerStartup);
      if (verdict < 0) kept.splice(at--, 1);
    }
    if (!(verdict > 0)) kept.splice(kept.findLastIndex((old) => compareTotals(old.plan, path.plan) <= 0) + 1, 0, path);
  }
  return kept;
}

function dominance(path: Path, old: Path, considerStartup: boolean): Verdict {
  const costs = compareFuzzily(path.plan, old.plan, STD_FUZZ_FACTOR, considerStartup && !path.params && !old.params);
  const rows = path.workers ? 0 : path.plan.rows - old.plan.rows;
  const butForOrder = both(both(costs, rows), compareNeeds(path.params ?? 0, old.params ?? 0));
  const verdict = Number.isNaN(butForOrder) ? NaN : both(butForOrder, compareOrders(path, old));
  if (verdict !== 0) return verdict;
  return compareFuzzily(path.plan, old.plan, ROUNDING_FUZZ_FACTOR, considerStartup) < 0 ? -1 : 1;
}

function both(a: Verdict, b: Verdict): Verdict {
  return a * b >= 0 ? a + b : NaN;
}

/** The path that needs a subset of the other's parameters is better. */
function compareNeeds(own: number, other: number): Verdict {
  return both(Number((own & ~other) !== 0), -Number((other & ~own) !== 0));
}

function compareFuzzily(a: Estimate, b: Estimate, fuzz: number, considerStartup: boolean): Verdict {
  if (a.disabledNodes !== b.disabledNodes) return a.disabledNodes - b.disabledNodes;
  const total = compareCosts(a.totalCost, b.totalCost, fuzz);
  const startup = compareCosts(a.startupCost, b.startupCost, fuzz);
  return considerStartup && total * startup < 0 ? NaN : total || startup;
}

function compareCosts(a: number, b: number, fuzz: number): Verdict {
  return Number(a > b * fuzz) - Number(b > a * fuzz);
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
