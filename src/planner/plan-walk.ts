/** Functions that walk a plan tree: its nodes, their expressions, and the aliases that those refer to. */
import { operands, type Expression } from "../expression/expression";
import { subexpressions } from "../expression/tree";
import { countWork } from "../common/work";
import {
  SUBPLAN,
  type Aggregate,
  type Bitmap,
  type BitmapHeapScan,
  type IndexScan,
  type Plan,
  type SampleScan,
  type SeqScan,
  type TidRangeScan,
  type TidScan,
} from "./plan";

export type AnyPlan = Plan | Bitmap;
export type TableScan = SeqScan | IndexScan | TidScan | TidRangeScan | SampleScan | BitmapHeapScan;

export function isTableScan(plan: AnyPlan): plan is TableScan {
  return "table" in plan;
}

export function inputsOf(plan: AnyPlan): AnyPlan[] {
  if ("input" in plan) return [plan.input];
  if ("outer" in plan) return [plan.outer, plan.inner];
  if ("bitmap" in plan) return [plan.bitmap];
  if ("inputs" in plan) return plan.inputs;
  if ("steps" in plan) return plan.steps;
  return "initPlans" in plan ? plan.initPlans : [];
}

/** The planner's own work for one node, in the units of countWork. */
const PLAN_WORK = 20;

/** The plan and all under it, subplans included. */
export function plansIn(plan: AnyPlan): AnyPlan[] {
  const found: AnyPlan[] = [];
  const visit = (each: AnyPlan): void => {
    countWork(PLAN_WORK);
    found.push(each);
    inputsOf(each).forEach(visit);
    for (const subPlan of each.subPlans ?? []) visit(subPlan.plan);
  };
  visit(plan);
  return found;
}

/** The relation that a column with no alias belongs to, in this node's expressions. */
export function scopeOf(plan: AnyPlan): string {
  if ("alias" in plan && !("input" in plan)) return plan.alias;
  const [first] = inputsOf(plan);
  return first ? scopeOf(first) : "";
}

export function aliasesIn(plan: AnyPlan): Set<string> {
  return new Set(plansIn(plan).flatMap((each) => ("alias" in each ? [each.alias] : [])));
}

/** The aliases that an expression names. A column with none counts as `scope`. */
export function aliasesOf(expression: Expression, scope: string): Set<string> {
  return new Set(
    subexpressions(expression).flatMap((part) => (part.kind === "column" ? [part.relation ?? scope] : [])),
  );
}

/** The name of the subplan that a call stands for. */
export function subPlanName(expression: Expression): string | undefined {
  const [name] = expression.kind === "call" && expression.name === SUBPLAN ? operands(expression) : [];
  return name?.kind === "constant" ? String(name.value) : undefined;
}

/** The aliases that a plan takes parameters from. */
export function outerAliasesOf(plan: AnyPlan): ReadonlySet<string> {
  const own = aliasesIn(plan);
  const named = plansIn(plan).flatMap((each) =>
    ownExpressionsOf(each).flatMap((part) => [...aliasesOf(part, scopeOf(each))]),
  );
  return new Set(named.filter((alias) => alias !== "" && !own.has(alias)));
}

/** The expressions of this node alone, without those of its inputs. */
export function ownExpressionsOf(plan: AnyPlan): Expression[] {
  return [
    plan.computes ?? [],
    plan.oneTimeFilter ?? [],
    (plan.subPlans ?? []).flatMap(({ output }) => output ?? []),
    "filter" in plan ? plan.filter : [],
    "scanKeys" in plan ? plan.scanKeys.map(({ clause }) => clause) : [],
    "recheck" in plan ? plan.recheck : [],
    "orderBy" in plan && "index" in plan ? (plan.orderBy ?? []) : [],
    "calls" in plan ? (plan.calls ?? []).map(({ call }) => call) : [],
    "iteration" in plan ? [plan.iteration ?? []].flat() : [],
    "outputs" in plan ? plan.outputs.flatMap(({ outer, inner }) => [outer, inner]) : [],
    "joinFilter" in plan ? [...plan.joinFilter, ...plan.keys.map(({ clause }) => clause)] : [],
    "presortedKeys" in plan ? plan.keys.map(({ expression }) => expression) : [],
    "having" in plan ? [...plan.having, ...plan.groupKeys, ...plan.aggregates] : [],
    "functions" in plan ? plan.functions : [],
    "modifies" in plan ? [...plan.modifies.rowTriggers, ...plan.modifies.statementTriggers] : [],
    "columns" in plan ? [...plan.columns.values(), plan.pruning?.values ?? []].flat() : [],
  ].flat();
}

/** Each process makes groups of its own, which a node above the Gather merges. */
export function isPerWorker({ partialMode }: Aggregate): boolean {
  return partialMode === "Partial" || partialMode === "Distinct";
}
