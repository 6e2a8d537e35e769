/** A simulated plan with the keys of PostgreSQL 18's EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON), and 19's IO. */
import { deparse, deparseConjuncts } from "../expression/deparse";
import type { Expression } from "../expression/expression";
import type { Bitmap, Plan, SortKey } from "../planner/plan";
import type { Instrumentation } from "../simulator/simulate";
import { inputsOf } from "./plan-tree";
import type { ExplainNode } from "./prediction";

type Keys = Partial<ExplainNode>;

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals));
}

export function explainNode(run: Instrumentation, relationship: Keys = {}): ExplainNode {
  const { plan, children } = run;
  const details = Object.entries(run.details).map(([key, value]): [string, string | number] => [
    key,
    typeof value === "string" ? value : rounded(value, key.startsWith("Average") ? 3 : 0),
  ]);
  return {
    "Node Type": plan.type,
    ...(plan.type === "Aggregate" && { Strategy: plan.strategy, "Partial Mode": "Simple" }),
    ...relationship,
    ...target(plan),
    "Startup Cost": rounded(plan.startupCost, 2),
    "Total Cost": rounded(plan.totalCost, 2),
    "Plan Rows": plan.rows,
    "Plan Width": plan.widthBytes,
    "Actual Rows": rounded(run.rows, 2),
    "Actual Loops": run.loops,
    ...(isDisabled(plan) && { Disabled: true }),
    ...conditions(plan),
    ...Object.fromEntries(details),
    "Shared Hit Blocks": Math.round(run.hits),
    "Shared Read Blocks": Math.round(run.reads),
    "Shared I/O Read Time": rounded(run.ioTimeUs / 1000, 3),
    ...(children.length > 0 && { Plans: children.map((child, at) => explainNode(child, relationshipOf(plan, at))) }),
  };
}

function isDisabled(plan: Plan | Bitmap): boolean {
  return plan.disabledNodes > inputsOf(plan).reduce((sum, input) => sum + input.disabledNodes, 0);
}

function relationshipOf(parent: Plan | Bitmap, at: number): Keys {
  if (parent.type === "Result") return { "Parent Relationship": "InitPlan", "Subplan Name": `InitPlan ${at + 1}` };
  return { "Parent Relationship": "inputs" in parent ? "Member" : "Outer" };
}

function target(plan: Plan | Bitmap): Keys {
  return {
    ...("backward" in plan && { "Scan Direction": plan.backward ? "Backward" : "Forward" }),
    ...("index" in plan && { "Index Name": plan.index.name }),
    ...("table" in plan && { "Relation Name": plan.table.name, Alias: plan.alias }),
  };
}

function conditions(plan: Plan | Bitmap): Keys {
  const shown = (key: string, conjuncts: readonly Expression[]): Keys =>
    conjuncts.length > 0 ? { [key]: deparseConjuncts([...new Set(conjuncts)]) } : {};
  const listed = (key: string, items: string[]): Keys => (items.length > 0 ? { [key]: items } : {});
  return {
    ...("scanKeys" in plan &&
      shown(
        "Index Cond",
        plan.scanKeys.map(({ clause }) => clause),
      )),
    ...("recheck" in plan && shown("Recheck Cond", plan.recheck)),
    ...("filter" in plan && shown("Filter", plan.filter)),
    ...("keys" in plan && listed("Sort Key", plan.keys.map(sortKey))),
    ...("keys" in plan &&
      listed(
        "Presorted Key",
        plan.keys.slice(0, plan.presortedKeys).map(({ expression }) => deparse(expression)),
      )),
    ...("groupKeys" in plan && plan.type !== "Unique" && listed("Group Key", plan.groupKeys.map(deparse))),
    ...("having" in plan && shown("Filter", plan.having)),
    ...("empty" in plan && plan.empty && { "One-Time Filter": "false" }),
  };
}

function sortKey({ expression, descending, nullsFirst }: SortKey): string {
  const nulls = nullsFirst === descending ? "" : nullsFirst ? " NULLS FIRST" : " NULLS LAST";
  return `${deparse(expression)}${descending ? " DESC" : ""}${nulls}`;
}
