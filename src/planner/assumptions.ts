/** Where a real server might plan otherwise, for a reason that is not modelled. */
import type { Assumption } from "../catalog/catalog";
import { deparse } from "../expression/deparse";
import { collect, equal } from "./expressions";
import type { Path } from "./path";
import type { Plan } from "./plan";
import type { Relation } from "./relation";
import { isGuessed } from "./selectivity/clauses";
import { likePattern } from "./selectivity/pattern";
import { isPatternKey } from "./selectivity/variable";

/** The default of parallel_setup_cost. No parallel plan can beat a serial one that costs less. */
const PARALLEL_SETUP_COST = 1000;

export function plannerAssumptions(relation: Relation, scans: Path[], plan: Plan): Assumption[] {
  const guessed = collect("call", relation.clauses).filter(isGuessed);
  return [
    ...(mightBeParallel(relation, scans, plan)
      ? ["Parallel plans not considered: a server may scan this table with several processes"]
      : []),
    ...guessed.map((clause) => `The row estimate for ${deparse(clause)} is a default, not drawn from statistics`),
    ...collationAssumptions(relation),
  ].map((text) => ({ text: `${text}.`, source: "the planner" }));
}

function mightBeParallel({ settings, table }: Relation, scans: Path[], plan: Plan): boolean {
  if (settings.max_parallel_workers_per_gather === 0 || plan.totalCost <= PARALLEL_SETUP_COST) return false;
  const isLargeIndexOnly = ({ plan: scan }: Path): boolean =>
    scan.type === "Index Only Scan" && scan.index.statistics.pages >= settings.min_parallel_index_scan_size;
  return table.statistics.pages >= settings.min_parallel_table_scan_size || scans.some(isLargeIndexOnly);
}

function collationAssumptions({ table, clauses }: Relation): string[] {
  return collect("call", clauses).flatMap((clause) => {
    const pattern = likePattern(clause);
    if (!pattern?.prefix || pattern.negated || pattern.rest.length === 0) return [];
    const keys = table.indexes.flatMap((index) => index.keys).filter((key) => equal(key.expression, clause.args[0]!));
    if (keys.length === 0 || keys.some(isPatternKey)) return [];
    return [`The collation is not C, so ${deparse(clause)} can use an index only with text_pattern_ops`];
  });
}
