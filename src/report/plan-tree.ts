/** Walking plans, and naming their nodes as EXPLAIN does. */
import { quoteIdentifier } from "../expression/deparse";
import type { Bitmap, BitmapHeapScan, IndexScan, Plan, SeqScan } from "../planner/plan";
import type { Instrumentation } from "../simulator/simulate";

export type TableScan = SeqScan | IndexScan | BitmapHeapScan;
export type ScanRun = Instrumentation & { plan: TableScan };

export function inputsOf(plan: Plan | Bitmap): (Plan | Bitmap)[] {
  if ("input" in plan) return [plan.input];
  if ("bitmap" in plan) return [plan.bitmap];
  return "inputs" in plan ? plan.inputs : "initPlans" in plan ? plan.initPlans : [];
}

export function nodesOf(run: Instrumentation): Instrumentation[] {
  return [run, ...run.children.flatMap(nodesOf)];
}

/** The scan that touches the most blocks. */
export function mainScan(root: Instrumentation): ScanRun | undefined {
  const scans = nodesOf(root).filter((run): run is ScanRun => "table" in run.plan);
  return scans.toSorted((a, b) => b.reads + b.hits - a.reads - a.hits)[0];
}

const AGGREGATE_NAMES = { Plain: "Aggregate", Sorted: "GroupAggregate", Hashed: "HashAggregate" };

/** "Index Scan Backward" */
export function nodeName(plan: Plan | Bitmap): string {
  if (plan.type === "Aggregate") return AGGREGATE_NAMES[plan.strategy];
  return "backward" in plan && plan.backward ? `${plan.type} Backward` : plan.type;
}

/** "Index Scan Backward using idx on t" */
export function nodeLabel(plan: Plan | Bitmap): string {
  const index = "index" in plan ? quoteIdentifier(plan.index.name) : undefined;
  if (!("table" in plan)) return index === undefined ? nodeName(plan) : `${nodeName(plan)} on ${index}`;
  const names = [...new Set([plan.table.name, plan.alias])].map(quoteIdentifier).join(" ");
  return `${nodeName(plan)}${index === undefined ? "" : ` using ${index}`} on ${names}`;
}

export function indexNames(plan: Plan | Bitmap): string[] {
  return "index" in plan ? [plan.index.name] : [...new Set(inputsOf(plan).flatMap(indexNames))];
}

/** "Sort over Bitmap Heap Scan using idx" */
export function planLabel(plan: Plan | Bitmap): string {
  const indexes = indexNames(plan);
  if ("table" in plan) return nodeName(plan) + (indexes.length > 0 ? ` using ${indexes.join(", ")}` : "");
  const below = inputsOf(plan).map(planLabel).join(" and ");
  return below === "" ? nodeName(plan) : `${nodeName(plan)} over ${below}`;
}
