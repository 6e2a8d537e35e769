/** Whether a prepared statement gets a plan for its values or a generic one: choose_custom_plan() in plancache.c. */
import type { Query } from "./script/query";
import type { Context } from "../planner/planner";
import type { Select } from "../sql/syntax";
import { CUSTOM_PLANS } from "./parameters/prepared";
import { Variables } from "./parameters/variables";
import type { Plan } from "../planner/plan";
import { planQuery } from "../planner/planner";
import { attempt, Unsupported } from "../common/unsupported";
import { aliasesIn } from "../planner/plan-walk";
import { sum } from "../planner/cost";
import { usesIn } from "./parameters/uses";
import { planLabel } from "../report/plan-tree";

export function planningContext({ catalog, settings, nowUs, timeZone, unmodelled }: Query): Context {
  return { catalog, settings, nowUs, timeZone, session: new Map(unmodelled) };
}

export function usesGenericPlan(query: Query, select: Select): boolean {
  const { settings, earlierExecutions = [] } = query;
  if (settings.plan_cache_mode !== "auto") return settings.plan_cache_mode === "force_generic_plan";
  const generic = earlierExecutions.length >= CUSTOM_PLANS ? genericPlan(query, select) : undefined;
  return generic !== undefined && isPreferred(generic, earlierPlans(query, select), query);
}

function planFor(query: Query, select: Select, variables: Variables, isGeneric: boolean): Plan {
  const { parameter } = variables.draw(0, 1, query.nowUs, query.catalog);
  return planQuery(select, { ...planningContext(query), parameter, isGeneric }).plan;
}

function genericPlan(query: Query, select: Select): Plan | undefined {
  const plan = attempt(() => planFor(query, select, query.variables, true));
  return plan instanceof Unsupported ? undefined : plan;
}

function earlierPlans(query: Query, select: Select): Plan[] {
  return (query.earlierExecutions ?? []).map((variables) => planFor(query, select, variables, false));
}

/** Whether the generic plan is cheaper than the mean of the custom ones, with their planning. */
function isPreferred(generic: Plan, customs: readonly Plan[], { settings }: Query): boolean {
  const costs = customs.map(
    (plan) => plan.totalCost + PLANNING_OPERATORS * settings.cpu_operator_cost * (aliasesIn(plan).size + 1),
  );
  return generic.totalCost < sum(costs) / costs.length;
}

/** cached_plan_cost() charges so many operators for each relation that is planned. */
const PLANNING_OPERATORS = 1000;

/** Whether a statement that stays prepared would, after its first runs, go over to a plan other than `custom`. */
export function switchesPlan(query: Query, select: Select, custom: Plan): boolean {
  const { settings, earlierExecutions = [] } = query;
  const hasPlaceholders = [...usesIn(select).keys()].some((name) => name.startsWith("$"));
  if (settings.plan_cache_mode !== "auto" || !hasPlaceholders || earlierExecutions.length >= CUSTOM_PLANS) return false;
  const generic = genericPlan(query, select);
  if (!generic || planLabel(generic) === planLabel(custom)) return false;
  return isPreferred(generic, [...earlierPlans(query, select), custom], query);
}
