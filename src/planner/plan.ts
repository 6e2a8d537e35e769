/** The plan tree that the planner hands to the simulator. Node types are EXPLAIN's. */
import type { Assumption, Index, Table } from "../catalog/catalog";
import type { Expression, Value } from "../expression/expression";

export interface Estimate {
  startupCost: number;
  totalCost: number;
  rows: number;
  widthBytes: number;
  /** Nodes in this subtree that an enable_* setting has switched off. */
  disabledNodes: number;
}

export type Inequality = "<" | "<=" | ">" | ">=";

/** A condition on the index key numbered `key`, from 0. A row comparison covers that key and those after it. */
export type ScanKey = { key: number; clause: Expression } & (
  | { kind: "equal"; values: Value[] }
  | { kind: "bound"; operator: Inequality; value: Value }
  | { kind: "row"; operator: Inequality; values: Value[] }
  | { kind: "null"; negated: boolean }
);

export interface SortKey {
  expression: Expression;
  descending: boolean;
  nullsFirst: boolean;
}

interface Scan extends Estimate {
  table: Table;
  alias: string;
  /** Conjuncts that each fetched row must still pass. */
  filter: Expression[];
}

export interface SeqScan extends Scan {
  type: "Seq Scan";
}

export interface IndexScan extends Scan {
  type: "Index Scan" | "Index Only Scan";
  index: Index;
  backward: boolean;
  scanKeys: ScanKey[];
}

export interface BitmapHeapScan extends Scan {
  type: "Bitmap Heap Scan";
  bitmap: Bitmap;
  recheck: Expression[];
}

export interface BitmapIndexScan extends Estimate {
  type: "Bitmap Index Scan";
  index: Index;
  scanKeys: ScanKey[];
}

export interface BitmapCombination extends Estimate {
  type: "BitmapAnd" | "BitmapOr";
  inputs: Bitmap[];
}

export type Bitmap = BitmapIndexScan | BitmapCombination;

export interface Sort extends Estimate {
  type: "Sort" | "Incremental Sort";
  input: Plan;
  keys: SortKey[];
  /** How many leading keys the input is already sorted by. */
  presortedKeys: number;
  /** LIMIT + OFFSET, where the sort needs to keep no more. */
  bound?: number;
}

export interface Limit extends Estimate {
  type: "Limit";
  input: Plan;
  offset: number;
  /** Infinity for an OFFSET alone. */
  count: number;
}

/** Group and Unique are sorted grouping with no aggregate. */
export interface Aggregate extends Estimate {
  type: "Aggregate" | "Group" | "Unique";
  strategy: "Plain" | "Sorted" | "Hashed";
  input: Plan;
  groupKeys: Expression[];
  aggregates: Expression[];
  having: Expression[];
}

/** One row from min and max InitPlans, or none where the WHERE is known to be false. */
export interface Result extends Estimate {
  type: "Result";
  initPlans: Plan[];
  empty: boolean;
}

export type Plan = SeqScan | IndexScan | BitmapHeapScan | Sort | Limit | Aggregate | Result;

export interface PlannedQuery {
  plan: Plan;
  /** The best whole plan over each other way to scan the table, cheapest first. */
  rejected: Plan[];
  assumptions: Assumption[];
  /** The table's columns that the query's conditions, ordering and grouping use. */
  columns: ReadonlySet<string>;
}
