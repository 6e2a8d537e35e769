/**
 * Answers min() and max() with the first row of an index scan: preprocess_minmax_aggregates in PostgreSQL 18's
 * planagg.c.
 */
import { nullTest } from "../../expression/comparison";
import { negate } from "../../expression/logic";
import { isVolatile } from "../../expression/tree";
import { charge, qualCost, sum } from "../cost";
import { includes } from "../../expression/lists";
import { beginJoinSearch } from "../join/rel";
import { makeOneRel } from "../join/search";
import { PlannerInfo } from "../planner-info";
import { compareTotals, addPaths, type Path } from "../path";
import { commonKeys, pathKeys } from "../pathkeys";
import type { Plan, Result } from "../plan";
import { plainQuery, windowsOf, type AggregateCall } from "../query/query";
import { limit } from "./limit";
import { projected } from "./projection";

/** The aggregates that have a sort operator in pg_aggregate, and whether it sorts in descending order. */
const DESCENDING = new Map(Object.entries({ min: false, bool_and: false, every: false, max: true, bool_or: true }));

/** Returns one path if an index can answer every aggregate, and otherwise none. */
export function minMaxPaths(root: PlannerInfo): Path[] {
  const { query, settings, ranges } = root;
  const { aggregates, targets, having } = query;
  if (
    aggregates.length === 0 ||
    query.groupBy.length > 0 ||
    query.groupingSets ||
    query.hasCtes ||
    windowsOf(query).length > 0
  )
    return [];
  if (ranges.length !== 1 || !["table", "append"].includes(ranges[0]!.kind)) return [];
  if (aggregates.some((call) => !DESCENDING.has(call.name) || call.filter || isVolatile(call))) return [];
  const initPlans = aggregates.map((call) => firstRow(root, call));
  if (!initPlans.every((plan) => plan !== undefined)) return [];
  const startupCost = sum(initPlans.map(({ totalCost }) => totalCost));
  const result: Result = {
    type: "Result",
    initPlans,
    empty: false,
    startupCost,
    totalCost: startupCost + settings.cpu_tuple_cost,
    rows: 1,
    widthBytes: root.widthBytes(targets),
    disabledNodes: sum(initPlans.map(({ disabledNodes }) => disabledNodes)),
  };
  return [{ plan: charge(result, qualCost([...targets, ...having], settings)), order: [] }];
}

/** SELECT x WHERE x IS NOT NULL ORDER BY x LIMIT 1, if it needs no sort. NULLs may lie at either end. */
function firstRow({ query, glob }: PlannerInfo, { name, args }: AggregateCall): Plan | undefined {
  const expression = args[0];
  if (!expression) return undefined;
  const notNull = negate(nullTest(expression));
  const { where } = query.from;
  const from = { ...query.from, where: includes(where, notNull) ? where : [notNull, ...where] };
  const root = new PlannerInfo(glob, plainQuery(from, [{ name, expression }]), true);
  const descending = DESCENDING.get(name)!;
  for (const nullsFirst of [descending, !descending]) {
    const keys = pathKeys(root, [{ expression, descending, nullsFirst }]);
    const { paths } = makeOneRel(beginJoinSearch(root, { preferred: keys, sets: [], mergeable: [] }, [expression]));
    const [best] = addPaths(paths, true)
      .filter(({ order }) => commonKeys(keys, order) === keys.length)
      .map((path) => limit(projected(root, path, [expression]).plan, 0, 1))
      .sort(compareTotals);
    if (best) return best;
  }
  return undefined;
}
