/** A plan that was run, or simulated, in the one form that both of EXPLAIN's formats are read into. */
import { quoteIdentifier } from "../../expression/identifier";
import type { Assignments } from "../../settings/settings";

/** A plan or a query that cannot be used. The message is for the user. */
export class MeasureError extends Error {}

export interface Accesses {
  hits: number;
  reads: number;
  ioTimeMs: number;
}

/** As in EXPLAIN: rows are for one loop, and the rest are totals that include the children's. */
export interface Figures extends Accesses {
  estimatedRows?: number;
  rows: number;
  loops: number;
  prefetchDistance?: number;
}

export interface PlanNode extends Figures {
  depth: number;
  /** As the text format has it: "Parallel Index Scan Backward", "Hash Left Join". */
  name: string;
  relation?: string;
  alias?: string;
  index?: string;
  /** It is no input of its parent, but the top of a CTE, or of an InitPlan or SubPlan of an expression. */
  subPlan?: "CTE" | "expression";
}

export const CONDITION_KEYS = [
  "Index Cond",
  "Recheck Cond",
  "TID Cond",
  "Hash Cond",
  "Merge Cond",
  "Join Filter",
  "Filter",
  "Order By",
  "Sort Key",
  "Group Key",
] as const;

export interface Condition {
  key: (typeof CONDITION_KEYS)[number];
  text: string;
}

export interface Trigger {
  /** As the text format has it: "Trigger for constraint orders_user_fkey". */
  label: string;
  timeMs?: number;
  calls: number;
}

export interface MeasuredPlan {
  /** In EXPLAIN's order. */
  nodes: PlanNode[];
  /** Those of all its nodes. */
  conditions: Condition[];
  /** Fetching out-of-line values for the client, which no node counts. Only SERIALIZE does it. */
  serialization?: Accesses;
  /** The execution time includes theirs. */
  triggers: Trigger[];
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

export function hasIoTime(plan: MeasuredPlan): boolean {
  return totalOf(plan).ioTimeMs > 0;
}

export function totalOf({ nodes: [root], serialization }: MeasuredPlan): Accesses {
  const sum = (key: keyof Accesses): number => root![key] + (serialization?.[key] ?? 0);
  return { hits: sum("hits"), reads: sum("reads"), ioTimeMs: sum("ioTimeMs") };
}

export function labelOf({ name, relation, alias, index }: PlanNode): string {
  const target = [...new Set([relation, alias])].flatMap((each) => (each === undefined ? [] : quoteIdentifier(each)));
  const using = index === undefined ? "" : ` ${target.length > 0 ? "using" : "on"} ${quoteIdentifier(index)}`;
  return `${name}${using}${target.length > 0 ? ` on ${target.join(" ")}` : ""}`;
}

export function notAnalyzed(): MeasureError {
  return new MeasureError("the plan has no measurements: run the query under EXPLAIN (ANALYZE, BUFFERS)");
}

export function cutShort(sign: string): MeasureError {
  return new MeasureError(`the plan is cut short: ${sign}. Copy all of EXPLAIN's output, with whole lines`);
}

/** Reads a count or a time from EXPLAIN's output. Undefined for anything else. */
export function figure(value: unknown): number | undefined {
  const number = typeof value === "string" && value !== "" ? Number(value) : value;
  return typeof number === "number" && number >= 0 && number < 1e300 ? number : undefined;
}
