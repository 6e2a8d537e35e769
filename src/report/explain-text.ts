/** EXPLAIN's text format, as explain.c prints it, written from the JSON so that the two agree. */
import { quoteIdentifier } from "../expression/identifier";
import type { Instrumentation } from "../executor/simulate";
import { exclusive, isInFunction, nodeName, ROWS_REMOVED, visitedRows } from "./plan-tree";
import type { ExplainNode, PlanLine } from "./prediction";

/** Printed as "Key: value", in this order. A count of removed rows is left out when it is 0. */
const PROPERTIES = [
  "Disabled",
  "One-Time Filter",
  "Sort Key",
  "Presorted Key",
  "Group Key",
  "Workers Planned",
  "Workers Launched",
  "Cache Key",
  "Run Condition",
  "Hash Cond",
  "Merge Cond",
  "Join Filter",
  "Rows Removed by Join Filter",
  "Index Cond",
  "Order By",
  "TID Cond",
  "Recheck Cond",
  "Rows Removed by Index Recheck",
  "Filter",
  "Rows Removed by Filter",
  "Dead Rows Visited",
  "Dead Index Entries Skipped",
  "Heap Fetches",
  "Index Searches",
  "Searches Cut Short",
  "Tuples Inserted",
  "Tuples Updated",
  "HOT Updates",
  "Tuples Deleted",
  "New Blocks",
];

/** The plan as the rows of a table, for the report. */
export function planLines(run: Instrumentation, node: ExplainNode, depth = 0): PlanLine[] {
  const subplan = node["Subplan Name"];
  const line = {
    depth,
    label: (typeof subplan === "string" ? `${subplan}: ` : "") + labelOf(run, node),
    details: [...detailsOf(node), ...[temporaryOf(node)].filter((each) => each !== undefined)],
    startupCost: node["Startup Cost"],
    totalCost: node["Total Cost"],
    estimatedRows: node["Plan Rows"] * Math.max(1, run.loops),
    rows: run.rows,
    visitedRows: visitedRows(run),
    loops: run.loops,
    hits: node["Shared Hit Blocks"],
    reads: node["Shared Read Blocks"],
    ioTimeMs: node["Shared I/O Read Time"],
    own: { hits: exclusive(run, "hits"), reads: exclusive(run, "reads"), timeMs: exclusive(run, "timeUs") / 1000 },
  };
  return [line, ...childrenOf(run, node).flatMap(([child, below]) => planLines(child, below, depth + 1))];
}

function childrenOf({ plan, children }: Instrumentation, node: ExplainNode): [Instrumentation, ExplainNode][] {
  const [shown, inFunctions] = [[...(node.Plans ?? [])], [...(node["Function Plans"] ?? [])]];
  return children.map((child) => [child, (isInFunction(plan, child.plan) ? inFunctions : shown).shift()!]);
}

export function planText(run: Instrumentation, node: ExplainNode): string[] {
  const cost = `${node["Startup Cost"].toFixed(2)}..${node["Total Cost"].toFixed(2)}`;
  const estimate = `(cost=${cost} rows=${node["Plan Rows"]} width=${run.plan.widthBytes})`;
  const actual =
    run.loops === 0
      ? "(never executed)"
      : `(actual rows=${node["Actual Rows"].toFixed(2)} loops=${Math.round(run.loops)})`;
  const children = childrenOf(run, node).flatMap(([child, below]) => {
    const lines = planText(child, below).map((line, index) => (index === 0 ? "->  " : "    ") + line);
    const subplan = below["Subplan Name"];
    return typeof subplan === "string" ? [subplan, ...lines.map(indented)] : lines;
  });
  return [
    "steps" in run.plan ? labelOf(run, node) : `${labelOf(run, node)}  ${estimate} ${actual}`,
    ...[...detailsOf(node), ...buffersOf(node), ...children].map(indented),
  ];
}

/** "Index Scan Backward using idx on t", like ExplainTargetRel(). An alias is shown only if it differs from the name. */
function labelOf({ plan }: Instrumentation, node: ExplainNode): string {
  const [relation, index, cte, called, alias] = [
    "Relation Name",
    "Index Name",
    "CTE Name",
    "Function Name",
    "Alias",
  ].map((key) => {
    const name = node[key];
    return typeof name === "string" ? quoteIdentifier(name) : undefined;
  });
  const using = relation && index ? ` using ${index}` : "";
  const names = [...new Set([relation ?? cte ?? called ?? index, alias])].filter(Boolean).join(" ");
  return `${nodeName(plan)}${using}${names && ` on ${names}`}`;
}

function indented(line: string): string {
  return `  ${line}`;
}

function detailsOf(node: ExplainNode): string[] {
  const show = (key: string): string => [node[key] as string | number | string[]].flat().join(", ");
  const mean = (key: string): string => Number(node[key]).toFixed(2);
  const isShown = (key: string): boolean => node[key] !== undefined && !(ROWS_REMOVED.includes(key) && node[key] === 0);
  return [
    node["Sampling Method"] && `Sampling: ${show("Sampling Method")} (${show("Sampling Parameters")})`,
    ...PROPERTIES.filter(isShown).map((key) => `${key}: ${show(key)}`),
    node["Sort Method"] &&
      `Sort Method: ${show("Sort Method")}  ${show("Sort Space Type")}: ${show("Sort Space Used")}kB`,
    node["Hash Buckets"] &&
      `Buckets: ${show("Hash Buckets")}  Batches: ${show("Hash Batches")}  Memory Usage: ${show("Peak Memory Usage")}kB`,
    node["Cache Misses"] &&
      `Hits: ${show("Cache Hits")}  Misses: ${show("Cache Misses")}  Evictions: ${show("Cache Evictions")}  Memory Usage: ${show("Peak Memory Usage")}kB`,
    node["Disk Usage"] && `Disk Usage: ${show("Disk Usage")}kB`,
    counts("Heap Blocks:", { exact: node["Exact Heap Blocks"], lossy: node["Lossy Heap Blocks"] }),
    node["Max Prefetch Distance"] &&
      `Prefetch: avg=${mean("Average Prefetch Distance")} max=${show("Max Prefetch Distance")} capacity=${show("Prefetch Capacity")}`,
    node["I/O Count"] &&
      `I/O: count=${show("I/O Count")} waits=${show("I/O Waits")} size=${mean("Average I/O Size")} in-progress=${mean("Average I/Os In Progress")}`,
  ].filter((line) => typeof line === "string");
}

function buffersOf(node: ExplainNode): string[] {
  const timeMs = node["Shared I/O Read Time"];
  const kinds = [
    counts("shared", {
      hit: node["Shared Hit Blocks"],
      read: node["Shared Read Blocks"],
      dirtied: node["Shared Dirtied Blocks"],
    }),
    temporaryOf(node),
  ];
  return [
    kinds.some(Boolean) && `Buffers: ${kinds.filter(Boolean).join(", ")}`,
    timeMs > 0 && `I/O Timings: shared read=${timeMs.toFixed(3)}`,
    counts("WAL:", { bytes: node["WAL Bytes"] }),
  ].filter((line) => typeof line === "string");
}

function temporaryOf(node: ExplainNode): string | undefined {
  return counts("temp", { read: node["Temp Read Blocks"], written: node["Temp Written Blocks"] });
}

/** "shared hit=3 read=5". Counts of 0 are left out, and if all are 0 the result is undefined. */
function counts(label: string, values: Record<string, ExplainNode[string]>): string | undefined {
  const shown = Object.entries(values).filter(([, value]) => Number(value) > 0);
  return shown.length > 0 ? [label, ...shown.map(([name, value]) => `${name}=${Number(value)}`)].join(" ") : undefined;
}
