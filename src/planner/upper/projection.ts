/** Target lists: what each node computes for the rows that it returns. After PostgreSQL 18's planner.c. */
import { writtenOperands, type Expression } from "../../expression/expression";
import { walker } from "../../expression/tree";
import { charge, qualCost } from "../cost";
import { includes, unique } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import { withWidth, type Path } from "../path";
import { expressionsOf } from "../pathkeys";
import { windowsOf } from "../query/query";

/**
 * apply_projection_to_path: adds the cost and width of a target list. `given` has been computed by the input already.
 */
export function projected(root: PlannerInfo, path: Path, targets: Expression[], given: Expression[] = []): Path {
  const { plan } = path;
  // An empty scan has no width, unless it has to compute something.
  if (plan.type === "Result" && plan.empty && targets.every(({ kind }) => kind === "column")) return withWidth(path, 0);
  const computes = targets.filter((target) => target.kind !== "column" && !includes(given, target));
  const node = { ...charge(plan, qualCost(computes, root.settings)), widthBytes: root.widthBytes(targets) };
  return { ...path, plan: computes.length > 0 ? { ...node, computes: [...(plan.computes ?? []), ...computes] } : node };
}

/** make_group_input_target and make_window_input_target: the keys, and the columns that the other targets need. */
export function inputFor(targets: readonly Expression[], keys: Expression[], keepsAggregates: boolean): Expression[] {
  const parts = walker<Expression[]>((expression, walk) => {
    if (includes(keys, expression)) return [];
    if (expression.kind === "column" || (keepsAggregates && expression.kind === "aggregate")) return [expression];
    const filter = expression.kind === "aggregate" && expression.filter ? [expression.filter] : [];
    return unique([...writtenOperands(expression), ...filter].flatMap(walk));
  });
  return unique([...keys, ...targets.flatMap(parts)]);
}

/** More operators than this, and a target is worth computing only for the rows that a LIMIT keeps. */
const COSTLY_OPERATORS = 10;

/** make_sort_input_target: the targets that are computed only after the sort. */
export function postponed({ query, settings }: PlannerInfo): Expression[] {
  const { orderBy, targets, distinct, limit, grouped } = query;
  if (orderBy.length === 0 || distinct.length > 0 || limit === Infinity || grouped || windowsOf(query).length > 0)
    return [];
  const isCostly = (target: Expression): boolean =>
    qualCost([target], settings).perRow > COSTLY_OPERATORS * settings.cpu_operator_cost;
  return targets.filter((target) => !includes(expressionsOf(orderBy), target) && isCostly(target));
}
