/** min and max as the first row of an index: PostgreSQL 18's planagg.c. */
import { nullTest } from "../../expression/comparison";
import { conjuncts, negate } from "../../expression/logic";
import { isVolatile } from "../../expression/tree";
import { charge, qualCost, sum } from "../cost";
import { includes } from "../expressions";
import { compareTotals, type Path, survivors } from "../path";
import { commonKeys, pathKeys } from "../pathkeys";
import type { Plan, Result } from "../plan";
import type { AggregateCall, Query } from "../query";
import { buildRelation, type Relation, widthBytes } from "../relation";
import { project, scanPaths } from "../scan/paths";
import { limit } from "./limit";

const DESCENDING = new Map(Object.entries({ min: false, bool_and: false, every: false, max: true, bool_or: true }));

/** One path if every aggregate can be had in this way, and otherwise none. */
export function minMaxPaths(query: Query, relation: Relation): Path[] {
  const { aggregates, targets, having } = query;
  if (aggregates.length === 0 || query.groupBy.length > 0 || query.hasCtes) return [];
  if (aggregates.some((call) => !DESCENDING.has(call.name) || call.filter || isVolatile(call))) return [];
  const initPlans = aggregates.map((call) => firstRow(query, relation, call));
  if (!initPlans.every((plan) => plan !== undefined)) return [];
  const startupCost = sum(initPlans.map(({ totalCost }) => totalCost));
  const result: Result = {
    type: "Result",
    initPlans,
    empty: false,
    startupCost,
    totalCost: startupCost + relation.settings.cpu_tuple_cost,
    rows: 1,
    widthBytes: widthBytes(relation, targets),
    disabledNodes: sum(initPlans.map(({ disabledNodes }) => disabledNodes)),
  };
  return [{ plan: charge(result, qualCost([...targets, ...having], relation.settings)), order: [] }];
}

/** SELECT x WHERE x IS NOT NULL ORDER BY x LIMIT 1, if it needs no sort. NULLs may lie at either end. */
function firstRow(query: Query, { settings }: Relation, { name, args }: AggregateCall): Plan | undefined {
  const expression = args[0];
  if (!expression) return undefined;
  const notNull = negate(nullTest(expression));
  const where = includes(query.where.flatMap(conjuncts), notNull) ? query.where : [notNull, ...query.where];
  const relation = buildRelation({ ...query, where }, [expression], settings);
  const descending = DESCENDING.get(name)!;
  for (const nullsFirst of [descending, !descending]) {
    const keys = pathKeys(relation, [{ expression, descending, nullsFirst }]);
    const [best] = survivors(scanPaths(relation, { preferred: keys, sets: [] }), true)
      .filter(({ order }) => commonKeys(keys, order) === keys.length)
      .map((path) => limit(project(relation, path).plan, 0, 1))
      .sort(compareTotals);
    if (best) return best;
  }
  return undefined;
}
