/**
 * Groups one table's rows before they are joined: setup_eager_aggregation and create_rel_agg_info in PostgreSQL 19. Here
 * each such way is a query of its own, which is planned beside the one that was written. Omitted: grouping after some of
 * the joins, and in subqueries.
 */
import type { Expression } from "../../expression/expression";
import {
  ascending,
  conditionsIn,
  fromList,
  lateralColumnsOf,
  plainQuery,
  preservedRanges,
  rangesOf,
  type FromList,
  type JoinTree,
  type Query,
  type RangeTblEntry,
} from "./query";
import { PlannerGlobal } from "../planner-global";
import { hasSetting } from "../../settings/settings";
import { isVolatile, rewrite } from "../../expression/tree";
import { collect, equal, hasColumns } from "../../expression/lists";
import { expressionsOf } from "../pathkeys";
import { cheapest } from "../path";
import { subqueryRange } from "./range";
import { inputFor } from "../upper/projection";

/** By aggregate, the one that combines its partial results. A mean of means is near enough to count rows by. */
const COMBINED_BY: Partial<Record<string, string>> = {
  count: "sum",
  sum: "sum",
  avg: "avg",
  min: "min",
  max: "max",
  bool_and: "bool_and",
  bool_or: "bool_or",
};

export function eagerVariants(query: Query, glob: PlannerGlobal): Query[] {
  const { settings } = glob;
  const isOn = hasSetting(settings, "enable_eager_aggregate") && settings.enable_eager_aggregate;
  const canCombine = query.aggregates.every(
    (call) => COMBINED_BY[call.name] && !call.distinct && !call.order?.length && !isVolatile(call),
  );
  if (!isOn || !canCombine || query.groupBy.length === 0 || query.groupingSets || rangesOf(query.from).length < 2)
    return [];
  return preservedRanges(query.from).flatMap((range) =>
    range.kind === "table" ? (groupedFirst(query, range, glob) ?? []) : [],
  );
}

function groupedFirst(query: Query, range: RangeTblEntry, glob: PlannerGlobal): Query | undefined {
  const isOwn = (expression: Expression): boolean =>
    collect("column", [expression]).every(({ relation }) => relation === range.alias);
  const isLateral = rangesOf(query.from).flatMap(lateralColumnsOf).some(isOwn);
  if (isLateral || !query.aggregates.every(isOwn)) return undefined;
  const restrictions = query.from.where.filter(isOwn);
  const from = { ...query.from, where: query.from.where.filter((each) => !restrictions.includes(each)) };
  const keys = collect("column", [...expressionsOf(query.groupBy), ...conditionsIn(from)]).filter(isOwn);
  const parts = [...keys, ...query.aggregates];
  const outputs = parts.map((expression, at) => ({ name: `partial${at}`, expression }));
  const partial = {
    ...plainQuery(fromList([range], restrictions), outputs),
    grouped: true,
    groupBy: keys.map(ascending),
    aggregates: query.aggregates,
  };
  const rowsOf = (each: Query): number => cheapest(glob.plan(each, false)).plan.rows;
  const groupRows = rowsOf(plainQuery(partial.from, [])) / rowsOf(partial);
  if (keys.length === 0 || groupRows < glob.settings.min_eager_agg_group_size) return undefined;

  const { tree, names } = subqueryRange(partial, `${range.alias}_partial`, glob);
  const above = (expression: Expression): Expression =>
    rewrite(expression, (part) => {
      const column = names.outputs[parts.findIndex((each) => equal(each, part))]?.expression;
      return column && part.kind === "aggregate"
        ? { ...part, name: COMBINED_BY[part.name]!, args: [column], filter: undefined }
        : column;
    });
  const inTree = (node: JoinTree): JoinTree => {
    if (node.kind === "from") return fromList(node.items.map(inTree), node.where.map(above));
    if (node.kind === "join")
      return { ...node, left: inTree(node.left), right: inTree(node.right), on: node.on.map(above) };
    return node === range ? tree : node;
  };
  const inEach = <Item extends { expression: Expression }>(items: Item[]): Item[] =>
    items.map((item) => ({ ...item, expression: above(item.expression) }));
  const [targets, having] = [query.targets.map(above), query.having.map(above)];
  // A column that a key makes unique may be selected without being grouped by.
  if (inputFor([...targets, ...having], [], false).some((each) => hasColumns(each) && isOwn(each))) return undefined;
  return {
    ...query,
    from: inTree(from) as FromList,
    targets,
    having,
    aggregates: collect("aggregate", [...targets, ...having]),
    outputs: inEach(query.outputs),
    groupBy: inEach(query.groupBy),
    distinct: inEach(query.distinct),
    orderBy: inEach(query.orderBy),
  };
}
