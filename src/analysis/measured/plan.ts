/** A plan that was run, or simulated, in the one form that both of EXPLAIN's formats are read into. */
import { quoteIdentifier } from "../../expression/identifier";
import type { Assignments } from "../../settings/settings";

/** A plan or a query that cannot be used. The message is for the user. */
export class MeasureError extends Error {}

/** As in EXPLAIN: rows are for one loop, and the rest are totals that include the children's. */
export interface Figures {
  estimatedRows?: number;
  rows: number;
  loops: number;
  hits: number;
  reads: number;
  ioTimeMs: number;
  prefetchDistance?: number;
}

export interface PlanNode extends Figures {
  depth: number;
  /** As the text format has it: "Parallel Index Scan Backward", "Hash Left Join". */
  name: string;
  relation?: string;
  alias?: string;
  index?: string;
}

export interface MeasuredPlan {
  /** In EXPLAIN's order. */
  nodes: PlanNode[];
  timeMs?: number;
  /** auto_explain logs it. */
  query?: string;
  /** What is known of the server's settings. */
  settings: Assignments;
}

/** Without BUFFERS, and without track_io_timing, the figures are all 0. */
export function hasBuffers({ nodes: [root] }: MeasuredPlan): boolean {
  return root!.hits + root!.reads > 0;
}

export function hasIoTime({ nodes: [root] }: MeasuredPlan): boolean {
  return root!.ioTimeMs > 0;
}

export function labelOf({ name, relation, alias, index }: PlanNode): string {
  const target = [...new Set([relation, alias])].flatMap((each) => (each === undefined ? [] : quoteIdentifier(each)));
  const using = index === undefined ? "" : ` ${target.length > 0 ? "using" : "on"} ${quoteIdentifier(index)}`;
  return `${name}${using}${target.length > 0 ? ` on ${target.join(" ")}` : ""}`;
}

export function notAnalyzed(): MeasureError {
  return new MeasureError("the plan has no measurements: run the query under EXPLAIN (ANALYZE, BUFFERS)");
}

/** Undefined for anything but a count or a time. */
export function figure(value: unknown): number | undefined {
  const number = typeof value === "string" && value !== "" ? Number(value) : value;
  return typeof number === "number" && number >= 0 && number < 1e300 ? number : undefined;
}
