/** Candidate plans, and how PostgreSQL 18's pathnode.c chooses among them. */
import { countWork } from "../common/work";
import { commonKeys } from "./pathkeys";
import type { Estimate, Plan, SortKey } from "./plan";

export interface Path {
  plan: Plan;
  /** Its pathkeys: the order of its rows, as far as the query can use it. */
  order: SortKey[];
  /** The Relids that it takes parameters from. */
  params?: number;
  /** The `source` of each join clause that it tests with those parameters. */
  enforces?: ReadonlySet<object>;
  /** Set for a partial path, which is one process's share of the work under a Gather. */
  workers?: number;
  /** The inner side of a semi join, with its duplicates removed. */
  isUniquified?: boolean;
}

export function withWidth(path: Path, widthBytes: number): Path {
  return { ...path, plan: { ...path.plan, widthBytes } };
}

const STD_FUZZ_FACTOR = 1.01;
const ROUNDING_FUZZ_FACTOR = 1.0000000001;

/** The planner's own work, in the units of countWork, for making a path and for comparing two. */
const PATH_WORK = 80;
const COMPARISON_WORK = 4;

/** Negative if the first path is better, positive if the second is, 0 for a tie, and NaN if both must be kept. */
type Preference = number;

/** Calls add_path for each candidate, starting from the `earlier` pathlist. The result is sorted by total cost. */
export function addPaths(candidates: Path[], considerStartup: boolean, earlier: readonly Path[] = []): Path[] {
  const kept = [...earlier];
  for (const path of candidates) {
    countWork(PATH_WORK + COMPARISON_WORK * kept.length);
    let preference: Preference = 0;
    for (let at = 0; at < kept.length && !(preference > 0); at++) {
      preference = dominance(path, kept[at]!, considerStartup);
      if (preference < 0) kept.splice(at--, 1);
    }
    if (!(preference > 0))
      kept.splice(kept.findLastIndex((old) => compareTotals(old.plan, path.plan) <= 0) + 1, 0, path);
  }
  return kept;
}

/** The comparison in add_path: a path displaces another only if it is no worse in cost, rows, parameters and order. */
function dominance(path: Path, old: Path, considerStartup: boolean): Preference {
  const costs = compareFuzzily(path.plan, old.plan, STD_FUZZ_FACTOR, considerStartup && !path.params && !old.params);
  const rows = path.workers ? 0 : path.plan.rows - old.plan.rows;
  const apartFromOrder = combine(combine(costs, rows), compareParams(path.params ?? 0, old.params ?? 0));
  const preference = Number.isNaN(apartFromOrder) ? NaN : combine(apartFromOrder, compareOrders(path, old));
  if (preference !== 0) return preference;
  return compareFuzzily(path.plan, old.plan, ROUNDING_FUZZ_FACTOR, considerStartup) < 0 ? -1 : 1;
}

/** Combines two criteria. If they disagree, both paths must be kept. */
function combine(a: Preference, b: Preference): Preference {
  return a * b >= 0 ? a + b : NaN;
}

/** The path that needs a subset of the other's parameters is better. */
function compareParams(own: number, other: number): Preference {
  return combine(Number((own & ~other) !== 0), -Number((other & ~own) !== 0));
}

/** compare_path_costs_fuzzily */
function compareFuzzily(a: Estimate, b: Estimate, fuzz: number, considerStartup: boolean): Preference {
  if (a.disabledNodes !== b.disabledNodes) return a.disabledNodes - b.disabledNodes;
  const total = compareCosts(a.totalCost, b.totalCost, fuzz);
  const startup = compareCosts(a.startupCost, b.startupCost, fuzz);
  return considerStartup && total * startup < 0 ? NaN : total || startup;
}

function compareCosts(a: number, b: number, fuzz: number): Preference {
  return Number(a > b * fuzz) - Number(b > a * fuzz);
}

function compareOrders({ order: a }: Path, { order: b }: Path): Preference {
  return commonKeys(a, b) === Math.min(a.length, b.length) ? b.length - a.length : NaN;
}

export function compareTotals(a: Estimate, b: Estimate): number {
  return a.disabledNodes - b.disabledNodes || a.totalCost - b.totalCost;
}

/** set_cheapest. There must be a path. */
export function cheapest(paths: Path[]): Path {
  return paths.reduce((best, path) => {
    const { plan } = path;
    const preference =
      compareTotals(plan, best.plan) || plan.startupCost - best.plan.startupCost || compareOrders(path, best);
    return preference < 0 ? path : best;
  });
}

export function cheapestToStart(paths: Path[]): Path {
  return paths.reduce((best, path) => {
    const preference =
      path.plan.disabledNodes - best.plan.disabledNodes || path.plan.startupCost - best.plan.startupCost;
    return (preference || compareTotals(path.plan, best.plan)) < 0 ? path : best;
  });
}
