/**
 * Turns the chosen path into the plan that runs, after PostgreSQL 18's createplan.c and setrefs.c. A path here already
 * holds its plan nodes, so what remains is to attach the subplans and to resolve the columns of subqueries.
 */
import { inputsOf } from "./plan-walk";
import { memoize } from "../common/lazy";
import type { Expression } from "../expression/expression";
import { evaluatedParts, expressionKey, rewrite } from "../expression/tree";
import { resolveServer } from "../settings/settings";
import { charge, precomputed, sum } from "./cost";
import type { Plan, SubPlan } from "./plan";
import { ownExpressionsOf, plansIn, subPlanName, type AnyPlan } from "./plan-walk";
import type { Query } from "./query/query";
import type { PlannerGlobal } from "./planner-global";
import { withRunTimeConstants } from "../expression/nodes";

/** disable_cost, which servers before PostgreSQL 18 add for each node that an enable_* setting has switched off. */
const DISABLE_COST = 1e10;

/**
 * Attaches each subplan to the lowest node that uses it, and charges the InitPlans and CTEs to the top node. Replaces
 * the columns of subqueries with the expressions that define them, so that the executor sees only columns of scans.
 */
export function createPlan(glob: PlannerGlobal, query: Query, chosen: Plan): Plan {
  const initPlans = [...glob.subPlans.values()].filter(({ name }) => glob.initCosts.has(name));
  const attached = new Set<string>(initPlans.map(({ name }) => name));
  const defined = memoize((expression: Expression): Expression =>
    rewrite(expression, (part) => {
      const definition = part.kind === "column" ? glob.definitions.get(expressionKey(part)) : undefined;
      return definition && precomputed(defined(definition));
    }),
  );
  const resolved = memoize((expression: Expression) => withRunTimeConstants(defined(expression)));
  const finishedSubPlan = (subPlan: SubPlan): SubPlan => ({
    ...subPlan,
    plan: visit(subPlan.plan),
    output: subPlan.output && resolved(subPlan.output),
  });
  const penalty = resolveServer(glob.settings).countsDisabledNodes ? 0 : DISABLE_COST;

  function visit<P extends AnyPlan>(plan: P): P {
    const mapped = mapParts(plan, visit, resolved);
    // A bitmap's nodes cannot run a subplan, so the scan above them does.
    const own = "table" in plan || !plan.type.startsWith("Bitmap") ? ownExpressionsOf(plan) : [];
    const names = new Set(own.flatMap(evaluatedParts).flatMap((part) => subPlanName(part) ?? []));
    // What an input has computed is only passed on.
    const below = names.size > 0 ? inputsOf(mapped).flatMap(plansIn) : [];
    for (const { name } of below.flatMap((each) => each.subPlans ?? [])) names.delete(name);
    const subPlans = [...names].filter((name) => !attached.has(name)).map((name) => glob.subPlans.get(name)!);
    for (const { name, runs } of subPlans) if (runs === "once") attached.add(name);
    const extra = penalty * plan.disabledNodes;
    return {
      ...mapped,
      ...(subPlans.length > 0 && { subPlans: subPlans.map(finishedSubPlan) }),
      ...(extra > 0 && { startupCost: plan.startupCost + extra, totalCost: plan.totalCost + extra, disabledNodes: 0 }),
    };
  }

  const returnedColumns = query.modifies
    ? []
    : query.outputs.map(({ expression }) => expression).filter(({ kind }) => kind === "column");
  const top = visit(chosen);
  const subPlans = [...initPlans.map(finishedSubPlan), ...(top.subPlans ?? [])];
  const computes = [...(top.computes ?? []), ...returnedColumns.map(resolved).filter(({ kind }) => kind === "column")];
  return {
    ...charge(top, { startup: sum([...glob.initCosts.values()]), perRow: 0 }),
    computes,
    ...(subPlans.length > 0 && { subPlans }),
  };
}

/** A copy of a node, with each of its inputs and expressions replaced. */
function mapParts<P extends AnyPlan>(
  plan: P,
  onPlan: (input: AnyPlan) => AnyPlan,
  onExpression: (each: Expression) => Expression,
): P {
  const mapped = (part: unknown): unknown => {
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(mapped);
    if (part instanceof Map) return new Map([...part].map(([key, value]) => [key, mapped(value)]));
    if ("totalCost" in part) return onPlan(part as AnyPlan);
    return "kind" in part && "type" in part ? onExpression(part as Expression) : fieldsOf(part);
  };
  const fieldsOf = (part: object): object =>
    Object.fromEntries(
      Object.entries(part).map(([key, value]) => [key, key === "table" || key === "index" ? value : mapped(value)]),
    );
  return fieldsOf(plan) as P;
}
