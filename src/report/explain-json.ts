/** A simulated plan with the keys of PostgreSQL 18's EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON), and 19's IO. */
import { deparse, deparseConjuncts } from "../expression/deparse";
import type { Expression } from "../expression/expression";
import { unqualified } from "../planner/expressions";
import type { SortKey } from "../planner/plan";
import { aliasesIn, inputsOf, isTableScan, type AnyPlan } from "../planner/plan-walk";
import type { Instrumentation } from "../executor/simulate";
import { shownMode } from "./plan-tree";
import type { ExplainNode } from "./prediction";

type Keys = Partial<ExplainNode>;

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals));
}

export function explainNode(root: Instrumentation): ExplainNode {
  const [alias = "", ...others] = aliasesIn(root.plan);
  // With one table, EXPLAIN leaves its name out.
  return nodeOf(root, {}, (expression) => (others.length === 0 ? unqualified(expression, alias) : expression));
}

type Spelling = (expression: Expression) => Expression;

function nodeOf(run: Instrumentation, relationship: Keys, spelled: Spelling): ExplainNode {
  const { plan, children } = run;
  const loops = Math.max(1, run.loops);
  const details = Object.entries(run.details).map(([key, value]): [string, string | number] => [
    key,
    typeof value === "string"
      ? value
      : rounded(key.startsWith("Rows Removed") ? value / loops : value, key.startsWith("Average") ? 3 : 0),
  ]);
  return {
    "Node Type": plan.type,
    ...(plan.type === "Aggregate" && { Strategy: plan.strategy, "Partial Mode": shownMode(plan) ?? "Simple" }),
    ...relationship,
    ...(plan.parallelAware && { "Parallel Aware": true }),
    ...target(plan),
    "Startup Cost": rounded(plan.startupCost, 2),
    "Total Cost": rounded(plan.totalCost, 2),
    "Plan Rows": plan.rows,
    "Plan Width": plan.widthBytes,
    "Actual Rows": rounded(run.rows / loops, 2),
    "Actual Loops": Math.round(run.loops),
    ...(isDisabled(plan) && { Disabled: true }),
    ...conditions(plan, spelled),
    ...Object.fromEntries(details),
    "Shared Hit Blocks": Math.round(run.hits),
    "Shared Read Blocks": Math.round(run.reads),
    ...(run.tempWritten + run.tempRead > 0 && {
      "Temp Read Blocks": Math.round(run.tempRead),
      "Temp Written Blocks": Math.round(run.tempWritten),
    }),
    "Shared I/O Read Time": rounded(run.ioTimeUs / 1000, 3),
    ...(children.length > 0 && {
      Plans: children.map((child) => nodeOf(child, relationshipOf(plan, child.plan), spelled)),
    }),
  };
}

function isDisabled(plan: AnyPlan): boolean {
  return plan.disabledNodes > inputsOf(plan).reduce((sum, input) => sum + input.disabledNodes, 0);
}

function relationshipOf(parent: AnyPlan, child: AnyPlan): Keys {
  const named = (relationship: string, name: string): Keys => ({
    "Parent Relationship": relationship,
    "Subplan Name": name,
  });
  const subPlan = parent.subPlans?.find(({ plan }) => plan === child);
  if (subPlan) return named(subPlan.name.startsWith("SubPlan") ? "SubPlan" : "InitPlan", subPlan.name);
  if (parent.type === "Result") return named("InitPlan", `InitPlan ${inputsOf(parent).indexOf(child) + 1}`);
  if (parent.type === "CTE Scan") return named("InitPlan", `CTE ${parent.cteName}`);
  if (parent.type === "Subquery Scan") return { "Parent Relationship": "Subquery" };
  const isInner = "inner" in parent && parent.inner === child;
  return { "Parent Relationship": "inputs" in parent ? "Member" : isInner ? "Inner" : "Outer" };
}

function target(plan: AnyPlan): Keys {
  return {
    ...("joinType" in plan && { "Join Type": plan.joinType, "Inner Unique": plan.innerUnique }),
    ...("modifies" in plan &&
      plan.modifies && { Operation: plan.modifies.operation, "Relation Name": plan.modifies.table }),
    ...("backward" in plan && { "Scan Direction": plan.backward ? "Backward" : "Forward" }),
    ...("index" in plan && { "Index Name": plan.index.name }),
    ...(isTableScan(plan) && { "Relation Name": plan.table.name }),
    ...(plan.type === "CTE Scan" && { "CTE Name": plan.cteName }),
    ...("alias" in plan && !("inputs" in plan) && { Alias: plan.alias }),
    ...("workers" in plan && { "Workers Planned": plan.workers }),
  };
}

function conditions(plan: AnyPlan, spelled: Spelling): Keys {
  const text = (expression: Expression): string => deparse(spelled(expression));
  const shown = (key: string, conjuncts: readonly Expression[] = []): Keys =>
    conjuncts.length > 0 ? { [key]: deparseConjuncts([...new Set(conjuncts)].map(spelled)) } : {};
  const listed = (key: string, items: string[]): Keys => (items.length > 0 ? { [key]: items } : {});
  const clausesOf = (keys: readonly { clause: Expression }[]): Expression[] => keys.map(({ clause }) => clause);
  return {
    ...shown("One-Time Filter", plan.oneTimeFilter),
    ...("scanKeys" in plan && shown(plan.type === "Tid Scan" ? "TID Cond" : "Index Cond", clausesOf(plan.scanKeys))),
    ...("recheck" in plan && shown("Recheck Cond", plan.recheck)),
    ...("joinType" in plan && shown(plan.type.replace("Join", "Cond"), clausesOf(plan.keys))),
    ...("joinFilter" in plan && shown("Join Filter", plan.joinFilter)),
    ...("filter" in plan && shown("Filter", plan.filter)),
    ...("keys" in plan &&
      !("joinType" in plan) &&
      listed(
        "Sort Key",
        plan.keys.map((key) => text(key.expression) + directionOf(key)),
      )),
    ...("presortedKeys" in plan &&
      listed(
        "Presorted Key",
        plan.keys.slice(0, plan.presortedKeys).map(({ expression }) => text(expression)),
      )),
    ...("groupKeys" in plan && plan.type !== "Unique" && listed("Group Key", plan.groupKeys.map(text))),
    ...("having" in plan && shown("Filter", plan.having)),
    ...(plan.type === "Memoize" && { "Cache Key": plan.cacheKeys.map(deparse).join(", ") }),
    ...(plan.type === "WindowAgg" && plan.runCondition && shown("Run Condition", [plan.runCondition.clause])),
    ...("empty" in plan && plan.empty && { "One-Time Filter": "false" }),
  };
}

function directionOf({ descending, nullsFirst }: SortKey): string {
  const nulls = nullsFirst === descending ? "" : nullsFirst ? " NULLS FIRST" : " NULLS LAST";
  return `${descending ? " DESC" : ""}${nulls}`;
}
