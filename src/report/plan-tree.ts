/** Finding nodes in a simulated plan, and naming them as EXPLAIN does. */
import type { Aggregate } from "../planner/plan";
import { inputsOf, isTableScan, plansIn, type AnyPlan, type TableScan } from "../planner/plan-walk";
import type { Instrumentation } from "../executor/nodes/node";

export type ScanRun = Instrumentation & { plan: TableScan };

export function nodesOf(run: Instrumentation): Instrumentation[] {
  return [run, ...run.children.flatMap(nodesOf)];
}

export function scansOf(root: Instrumentation): ScanRun[] {
  return nodesOf(root).filter((run): run is ScanRun => isTableScan(run.plan));
}

/** A node's figure without its children's. */
export function exclusive(run: Instrumentation, figure: "reads" | "hits" | "timeUs"): number {
  return Math.max(
    0,
    run.children.reduce((left, child) => left - child[figure], run[figure]),
  );
}

/** The scan that takes the most time, with its bitmap but without its subplans. */
export function mainScan(root: Instrumentation): ScanRun | undefined {
  const timeUs = (scan: ScanRun): number =>
    exclusive(scan, "timeUs") + ("bitmap" in scan.plan ? scan.children[0]!.timeUs : 0);
  return scansOf(root).sort((a, b) => timeUs(b) - timeUs(a))[0];
}

/**
 * The scan whose prefetching the report describes. It is the main scan, unless that does not prefetch and another one,
 * which reads more, does.
 */
export function prefetchingScan(root: Instrumentation): ScanRun | undefined {
  const main = mainScan(root);
  const prefetches = ({ prefetching }: ScanRun): boolean => prefetching?.distance !== undefined;
  if (!main || prefetches(main)) return main;
  return scansOf(root).find((scan) => prefetches(scan) && scan.reads > main.reads) ?? main;
}

const AGGREGATE_NAMES = {
  Plain: "Aggregate",
  Sorted: "GroupAggregate",
  Hashed: "HashAggregate",
  Mixed: "MixedAggregate",
};
const JOIN_METHODS = { "Nested Loop": "Nested Loop", "Hash Join": "Hash", "Merge Join": "Merge" };

/** The name that ExplainNode() in explain.c prints: "Index Scan Backward", "Hash Anti Join". */
export function nodeName(plan: AnyPlan): string {
  const parallel = plan.parallelAware ? "Parallel " : "";
  switch (plan.type) {
    case "Aggregate":
      return [shownMode(plan), AGGREGATE_NAMES[plan.strategy]].join(" ").trim();
    case "SetOp":
      return `${plan.strategy === "Hashed" ? "Hash" : ""}SetOp ${plan.command}`;
    case "ModifyTable":
      return plan.modifies.operation;
    case "Utility":
      return plan.tag;
    case "Maintenance":
      return plan.work.kind;
    case "Nested Loop":
    case "Hash Join":
    case "Merge Join":
      return parallel + (plan.joinType === "Inner" ? plan.type : `${JOIN_METHODS[plan.type]} ${plan.joinType} Join`);
    case "Index Scan":
    case "Index Only Scan":
      return parallel + plan.type + (plan.backward ? " Backward" : "");
    default:
      return parallel + plan.type;
  }
}

export function indexNames(plan: AnyPlan): string[] {
  return "index" in plan ? [plan.index.name] : [...new Set(inputsOf(plan).flatMap(indexNames))];
}

/** A whole plan in a few words: "Sort over Bitmap Heap Scan using idx". */
export function planLabel(plan: AnyPlan, namesTables = plansIn(plan).filter(isTableScan).length > 1): string {
  if (isTableScan(plan)) {
    const indexes = indexNames(plan).join(", ");
    if (indexes) return `${nodeName(plan)} using ${indexes}`;
    return namesTables ? `${nodeName(plan)} on ${plan.table.name}` : nodeName(plan);
  }
  if (plan.type === "Append" || plan.type === "Merge Append") return `${nodeName(plan)} of ${plan.inputs.length}`;
  const below = inputsOf(plan).map((input) => planLabel(input, namesTables));
  if (plan.type === "Hash") return below[0]!;
  if (below.length === 0) return nodeName(plan);
  return `${nodeName(plan)} over ${"outer" in plan ? `(${below.join(", ")})` : below.join(" and ")}`;
}

/** The keys under which EXPLAIN counts rows that failed a condition. It shows them for one loop. */
export const ROWS_REMOVED = ["Rows Removed by Index Recheck", "Rows Removed by Join Filter", "Rows Removed by Filter"];

/** The rows that a node looked at to return its own. A scan's are those of its table, dead ones included. */
export function visitedRows({ plan, rows, details, children }: Instrumentation): number {
  if (isTableScan(plan) || "joinType" in plan)
    return [...ROWS_REMOVED, "Dead Rows Visited"].reduce((sum, key) => sum + Number(details[key] ?? 0), rows);
  return Math.max(rows, "input" in plan ? (children[0]?.rows ?? 0) : 0);
}

/** EXPLAIN does not mark a parallel worker's share of DISTINCT as partial. */
export function shownMode({ partialMode }: Aggregate): "Partial" | "Finalize" | undefined {
  return partialMode === "Distinct" ? undefined : partialMode;
}

/** Whether the child is a query inside a function, which EXPLAIN does not show. */
export function isInFunction(parent: AnyPlan, child: AnyPlan): boolean {
  const subPlan = parent.subPlans?.find(({ plan }) => plan === child);
  return subPlan ? subPlan.function !== undefined : parent.type === "Function Scan";
}
