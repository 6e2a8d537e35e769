/** What a node computes for each row that it returns. */
import { operands, type Expression } from "../../expression/expression";
import { walker } from "../../expression/tree";
import { charge, qualCost } from "../cost";
import { includes, unique } from "../expressions";
import { Level } from "../level";
import { withWidth, type Path } from "../path";
import { expressionsOf } from "../pathkeys";
import { windowsOf } from "../query/query";

/** Paths compete bare. Only then do they get the cost and width of what they produce. `given` is already computed. */
export function projected(level: Level, path: Path, targets: Expression[], given: Expression[] = []): Path {
  const { plan } = path;
  // An empty scan has no width, unless it has to compute something.
  if (plan.type === "Result" && plan.empty && targets.every(({ kind }) => kind === "column")) return withWidth(path, 0);
  const computes = targets.filter((target) => target.kind !== "column" && !includes(given, target));
  const node = { ...charge(plan, qualCost(computes, level.settings)), widthBytes: level.widthBytes(targets) };
  return { ...path, plan: computes.length > 0 ? { ...node, computes: [...(plan.computes ?? []), ...computes] } : node };
}

/** make_group_input_target and its kin: the keys, and the bare parts of everything else. */
export function inputFor(targets: readonly Expression[], keys: Expression[], keepsAggregates: boolean): Expression[] {
  const parts = walker<Expression[]>((expression, walk) => {
    if (includes(keys, expression)) return [];
    if (expression.kind === "column" || (keepsAggregates && expression.kind === "aggregate")) return [expression];
    const filter = expression.kind === "aggregate" && expression.filter ? [expression.filter] : [];
    return unique([...operands(expression), ...filter].flatMap(walk));
  });
  return unique([...keys, ...targets.flatMap(parts)]);
}

/** More operators than this, and a target is worth computing only for the rows that a LIMIT keeps. */
const COSTLY_OPERATORS = 10;

/** make_sort_input_target */
export function postponed({ query, settings }: Level): Expression[] {
  const { orderBy, targets, distinct, limit, grouped } = query;
  if (orderBy.length === 0 || distinct.length > 0 || limit === Infinity || grouped || windowsOf(query).length > 0)
    return [];
  const isCostly = (target: Expression): boolean =>
    qualCost([target], settings).perRow > COSTLY_OPERATORS * settings.cpu_operator_cost;
  return targets.filter((target) => !includes(expressionsOf(orderBy), target) && isCostly(target));
}
