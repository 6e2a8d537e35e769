/**
 * A simulated plan with the keys of ExplainNode() in explain.c: PostgreSQL 18's EXPLAIN (ANALYZE, BUFFERS, FORMAT
 * JSON), and 19's IO.
 */
import { deparse, deparseConjuncts } from "../expression/deparse";
import type { Expression } from "../expression/expression";
import { unqualified } from "../expression/lists";
import type { FunctionColumns, SortKey } from "../planner/plan";
import { aliasesIn, inputsOf, type AnyPlan } from "../planner/plan-walk";
import type { Instrumentation } from "../executor/simulate";
import { isInFunction, ROWS_REMOVED, shownMode } from "./plan-tree";
import type { ExplainNode } from "./prediction";

type Keys = Partial<ExplainNode>;

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals));
}

export function explainNode(root: Instrumentation): ExplainNode {
  const [alias = "", ...others] = aliasesIn(root.plan);
  // With one table, EXPLAIN leaves its name out.
  return keysOf(root, {}, (expression) => (others.length === 0 ? unqualified(expression, alias) : expression));
}

/** Leaves in or takes out the table names of an expression's columns. */
type Qualifier = (expression: Expression) => Expression;

function keysOf(run: Instrumentation, relationship: Keys, qualify: Qualifier): ExplainNode {
  const { plan, children } = run;
  const loops = Math.max(1, run.loops);
  const details = Object.entries(run.details).map(([key, value]): [string, string | number] => {
    if (typeof value === "string") return [key, value];
    return [key, rounded(ROWS_REMOVED.includes(key) ? value / loops : value, key.startsWith("Average") ? 3 : 0)];
  });
  const { target, conditions } = keysOfType(plan, qualify);
  const nested = (key: string, runs: Instrumentation[]): Keys =>
    runs.length > 0 ? { [key]: runs.map((child) => keysOf(child, relationshipOf(plan, child.plan), qualify)) } : {};
  return {
    "Node Type": plan.type,
    ...(plan.type === "Aggregate" && { Strategy: plan.strategy, "Partial Mode": shownMode(plan) ?? "Simple" }),
    ...relationship,
    ...(plan.parallelAware && { "Parallel Aware": true }),
    ...target,
    "Startup Cost": rounded(plan.startupCost, 2),
    "Total Cost": rounded(plan.totalCost, 2),
    "Plan Rows": plan.rows,
    "Plan Width": plan.widthBytes,
    "Actual Rows": rounded(run.rows / loops, 2),
    "Actual Loops": Math.round(run.loops),
    ...(isDisabled(plan) && { Disabled: true }),
    ...qualKeys("One-Time Filter", plan.oneTimeFilter ?? [], qualify),
    ...conditions,
    ...Object.fromEntries(details),
    "Shared Hit Blocks": Math.round(run.hits),
    "Shared Read Blocks": Math.round(run.reads),
    ...(run.dirtied + run.walBytes > 0 && {
      "Shared Dirtied Blocks": Math.round(run.dirtied),
      "WAL Bytes": Math.round(run.walBytes),
    }),
    ...(run.tempWritten + run.tempRead > 0 && {
      "Temp Read Blocks": Math.round(run.tempRead),
      "Temp Written Blocks": Math.round(run.tempWritten),
    }),
    "Shared I/O Read Time": rounded(run.ioTimeUs / 1000, 3),
    ...nested(
      "Plans",
      children.filter((child) => !isInFunction(plan, child.plan)),
    ),
    ...nested(
      "Function Plans",
      children.filter((child) => isInFunction(plan, child.plan)),
    ),
  };
}

/** A plan counts the disabled nodes in its whole subtree, as in plan_is_disabled(). */
function isDisabled(plan: AnyPlan): boolean {
  return plan.disabledNodes > inputsOf(plan).reduce((sum, input) => sum + input.disabledNodes, 0);
}

function relationshipOf(parent: AnyPlan, child: AnyPlan): Keys {
  const named = (relationship: string, name: string): Keys => ({
    "Parent Relationship": relationship,
    "Subplan Name": name,
  });
  const subPlan = parent.subPlans?.find(({ plan }) => plan === child);
  if (subPlan?.function !== undefined) return named("Function", subPlan.name);
  if (subPlan) return named(subPlan.name.startsWith("SubPlan") ? "SubPlan" : "InitPlan", subPlan.name);
  if (parent.type === "Function Scan") return named("Function", `Query of ${functionNameOf(parent)}()`);
  if (parent.type === "Result") return named("InitPlan", `InitPlan ${inputsOf(parent).indexOf(child) + 1}`);
  if (parent.type === "CTE Scan") return named("InitPlan", `CTE ${parent.cteName}`);
  if (parent.type === "Subquery Scan") return { "Parent Relationship": "Subquery" };
  if ("inputs" in parent) return { "Parent Relationship": "Member" };
  return { "Parent Relationship": "inner" in parent && parent.inner === child ? "Inner" : "Outer" };
}

/** The keys that depend on the node's type: what it works on, which comes before the costs, and its conditions. */
function keysOfType(plan: AnyPlan, qualify: Qualifier): { target?: Keys; conditions?: Keys } {
  const text = (expression: Expression): string => deparse(qualify(expression));
  const qual = (key: string, conjuncts: readonly Expression[]): Keys => qualKeys(key, conjuncts, qualify);
  const clauses = (key: string, keys: readonly { clause: Expression }[]): Keys =>
    qual(
      key,
      keys.map(({ clause }) => clause),
    );
  const list = (key: string, items: string[]): Keys => (items.length > 0 ? { [key]: items } : {});
  const sortKeys = (keys: readonly SortKey[]): Keys =>
    list(
      "Sort Key",
      keys.map((key) => text(key.expression) + directionOf(key)),
    );
  const filter = qual("Filter", "filter" in plan ? plan.filter : []);
  const table = "table" in plan ? { "Relation Name": plan.table.name, Alias: plan.alias } : {};

  switch (plan.type) {
    case "Seq Scan":
      return { target: table, conditions: filter };
    case "Index Scan":
    case "Index Only Scan":
      return {
        target: { "Scan Direction": plan.backward ? "Backward" : "Forward", "Index Name": plan.index.name, ...table },
        conditions: { ...clauses("Index Cond", plan.scanKeys), ...qual("Order By", plan.orderBy ?? []), ...filter },
      };
    case "Bitmap Index Scan":
      return { target: { "Index Name": plan.index.name }, conditions: clauses("Index Cond", plan.scanKeys) };
    case "Bitmap Heap Scan":
      return { target: table, conditions: { ...qual("Recheck Cond", plan.recheck), ...filter } };
    case "Sample Scan": {
      const { method, size } = plan.sample;
      return {
        target: table,
        conditions: { "Sampling Method": method, "Sampling Parameters": [`'${size}'::real`], ...filter },
      };
    }
    case "Tid Scan":
    case "Tid Range Scan":
      return { target: table, conditions: { ...clauses("TID Cond", plan.scanKeys), ...filter } };
    case "Subquery Scan":
    case "Values Scan":
      return { target: { Alias: plan.alias }, conditions: filter };
    case "Function Scan":
      return { target: { "Function Name": functionNameOf(plan), Alias: plan.alias }, conditions: filter };
    case "SetOp":
      return { target: { Strategy: plan.strategy, Command: plan.command } };
    case "WorkTable Scan":
    case "CTE Scan":
      return { target: { "CTE Name": plan.cteName, Alias: plan.alias }, conditions: filter };
    case "Nested Loop":
    case "Hash Join":
    case "Merge Join":
      return {
        target: { "Join Type": plan.joinType, "Inner Unique": plan.innerUnique },
        conditions: {
          ...clauses(plan.type === "Hash Join" ? "Hash Cond" : "Merge Cond", plan.keys),
          ...qual("Join Filter", plan.joinFilter),
          ...filter,
        },
      };
    case "Append":
    case "Merge Append":
      return { conditions: sortKeys(plan.keys) };
    case "Sort":
    case "Incremental Sort": {
      const presorted = plan.keys.slice(0, plan.presortedKeys).map(({ expression }) => text(expression));
      return { conditions: { ...sortKeys(plan.keys), ...list("Presorted Key", presorted) } };
    }
    case "Aggregate":
    case "Group": {
      const sets = plan.groupingSets?.map((keys) => `(${keys.map(text).join(", ")})`);
      return { conditions: { ...list("Group Key", sets ?? plan.groupKeys.map(text)), ...qual("Filter", plan.having) } };
    }
    case "Unique":
      return { conditions: qual("Filter", plan.having) };
    case "WindowAgg":
      return { conditions: clauses("Run Condition", plan.runCondition ? [plan.runCondition] : []) };
    case "Memoize":
      return { conditions: { "Cache Key": plan.cacheKeys.map(deparse).join(", ") } };
    case "Gather":
    case "Gather Merge":
      return { target: { "Workers Planned": plan.workers } };
    case "ModifyTable":
      return { target: { Operation: plan.modifies.operation, "Relation Name": plan.modifies.table.name } };
    case "Maintenance":
      return {
        target: {
          "Index Name": "index" in plan.work ? plan.work.index.name : undefined,
          "Relation Name": plan.work.table.name,
        },
      };
    case "Result":
      return plan.empty ? { conditions: { "One-Time Filter": "false" } } : {};
    case "BitmapAnd":
    case "BitmapOr":
    case "Hash":
    case "Limit":
    case "LockRows":
    case "Materialize":
    case "ProjectSet":
    case "Recursive Union":
    case "Utility":
      return {};
  }
}

/** EXPLAIN names the function only where there is one. */
function functionNameOf({ calls = [] }: { calls?: FunctionColumns[] }): string | undefined {
  const [only, another] = calls;
  return only?.call.kind === "call" && !another ? only.call.name : undefined;
}

function qualKeys(key: string, conjuncts: readonly Expression[], qualify: Qualifier): Keys {
  return conjuncts.length > 0 ? { [key]: deparseConjuncts([...new Set(conjuncts)].map(qualify)) } : {};
}

/** As in show_sortorder_options(), the place of NULLs is shown only where it is not the direction's default. */
function directionOf({ descending, nullsFirst }: SortKey): string {
  const direction = descending ? " DESC" : "";
  if (nullsFirst === descending) return direction;
  return `${direction} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
}
