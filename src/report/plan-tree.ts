/** Finding nodes in a simulated plan, and naming them as EXPLAIN does. */
import { quoteIdentifier } from "../expression/identifier";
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
export function own(run: Instrumentation, figure: "reads" | "hits" | "timeUs"): number {
  return Math.max(
    0,
    run.children.reduce((left, child) => left - child[figure], run[figure]),
  );
}

/** The scan that takes the most time, with its bitmap but without its subplans. */
export function mainScan(root: Instrumentation): ScanRun | undefined {
  const timeUs = (scan: ScanRun): number =>
    own(scan, "timeUs") + ("bitmap" in scan.plan ? scan.children[0]!.timeUs : 0);
  return scansOf(root).sort((a, b) => timeUs(b) - timeUs(a))[0];
}

/** The main scan, unless it does not prefetch and one that reads more does: that one is quick because it prefetches. */
export function prefetchingScan(root: Instrumentation): ScanRun | undefined {
  const main = mainScan(root);
  const prefetches = ({ prefetching }: ScanRun): boolean => prefetching?.distance !== undefined;
  if (!main || prefetches(main)) return main;
  return scansOf(root).find((scan) => prefetches(scan) && scan.reads > main.reads) ?? main;
}

const AGGREGATE_NAMES = { Plain: "Aggregate", Sorted: "GroupAggregate", Hashed: "HashAggregate" };

/** "Index Scan Backward", "Hash Anti Join" */
export function nodeName(plan: AnyPlan): string {
  if (plan.type === "Aggregate") return [shownMode(plan), AGGREGATE_NAMES[plan.strategy]].join(" ").trim();
  if ("modifies" in plan && plan.modifies) return plan.modifies.operation;
  const type =
    "joinType" in plan && plan.joinType !== "Inner"
      ? `${plan.type.replace(" Join", "")} ${plan.joinType} Join`
      : plan.type;
  return `${plan.parallelAware ? "Parallel " : ""}${type}${"backward" in plan && plan.backward ? " Backward" : ""}`;
}

/** "Index Scan Backward using idx on t" */
export function nodeLabel(plan: AnyPlan): string {
  const using = isTableScan(plan) && "index" in plan ? ` using ${quoteIdentifier(plan.index.name)}` : "";
  const names = [...new Set(namesOf(plan))].map(quoteIdentifier).join(" ");
  return `${nodeName(plan)}${using}${names && ` on ${names}`}`;
}

function namesOf(plan: AnyPlan): string[] {
  if (isTableScan(plan)) return [plan.table.name, plan.alias];
  if ("index" in plan) return [plan.index.name];
  if ("modifies" in plan && plan.modifies) return [plan.modifies.table];
  if (!("alias" in plan) || "inputs" in plan) return [];
  return "cteName" in plan && plan.cteName !== undefined ? [plan.cteName, plan.alias] : [plan.alias];
}

export function indexNames(plan: AnyPlan): string[] {
  return "index" in plan ? [plan.index.name] : [...new Set(inputsOf(plan).flatMap(indexNames))];
}

/** "Sort over Bitmap Heap Scan using idx" */
export function planLabel(plan: AnyPlan, namesTables = plansIn(plan).filter(isTableScan).length > 1): string {
  if (isTableScan(plan)) {
    const indexes = indexNames(plan).join(", ");
    return nodeName(plan) + (indexes ? ` using ${indexes}` : namesTables ? ` on ${plan.table.name}` : "");
  }
  if (plan.type === "Append" || plan.type === "Merge Append") return `${nodeName(plan)} of ${plan.inputs.length}`;
  const below = inputsOf(plan).map((input) => planLabel(input, namesTables));
  if (plan.type === "Hash") return below[0]!;
  if (below.length === 0) return nodeName(plan);
  return `${nodeName(plan)} over ${below.length > 1 && "outer" in plan ? `(${below.join(", ")})` : below.join(" and ")}`;
}

/** The rows that a node looked at to return its own. A scan's are those of its table, dead ones included. */
export function visitedRows({ plan, rows, details, children }: Instrumentation): number {
  const discarded = Object.entries(details).filter(([key]) => /^(Rows Removed|Dead Rows)/.test(key));
  if (isTableScan(plan) || "joinType" in plan) return discarded.reduce((sum, [, count]) => sum + Number(count), rows);
  return Math.max(rows, "input" in plan ? (children[0]?.rows ?? 0) : 0);
}

export function shownMode({ partialMode }: Aggregate): "Partial" | "Finalize" | undefined {
  return partialMode === "Distinct" ? undefined : partialMode;
}
