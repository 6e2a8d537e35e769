/**
 * The plan tree that the planner hands to the simulator. Node types are EXPLAIN's.
 *
 * Nodes pass on no values. Each scan has a current row, and an expression anywhere above it names that row's columns by
 * the scan's alias. In a scan's own conditions its own columns have no alias, and one with an alias is a parameter.
 */
import type { Inequality, ScanKey } from "../access/scan-key";
import type { Assumption } from "../common/assumption";
import type { Index, Table } from "../schema/catalog";
import type { ColumnReference, Expression, Value } from "../expression/expression";
import type { LockMode } from "../sql/utility-syntax";

export interface Estimate {
  startupCost: number;
  totalCost: number;
  rows: number;
  widthBytes: number;
  /** Nodes in this subtree that an enable_* setting has switched off. */
  disabledNodes: number;
  /** The subqueries that this node is the lowest to use, and on top of a query its InitPlans. Names are unique. */
  subPlans?: SubPlan[];
  /** What the node computes for each row that it returns. The top node also lists the bare columns of the select list. */
  computes?: Expression[];
  /** Under a Gather, the processes share this node's work instead of each repeating it. */
  parallelAware?: boolean;
  /** Tested at each start. Unless all of these hold, the node does not run. */
  oneTimeFilter?: Expression[];
}

/**
 * A subquery in an expression, where it stands as a call named SUBPLAN. The arguments are its `name` as a constant, the
 * operand of an ANY, and then the outer columns that it uses.
 */
export interface SubPlan {
  /** "InitPlan 1", "SubPlan 2" */
  name: string;
  /** It is a statement of this function's body, which EXPLAIN does not show. */
  function?: string;
  /** The trigger, or the foreign key, that runs it. */
  trigger?: string | undefined;
  plan: Plan;
  /** What a scalar subquery returns, or what ANY compares the call's other argument with for equality. */
  output?: Expression;
  test: "scalar" | "exists" | "any" | "array";
  /** Of an ANY or ALL that does not test for equality. */
  operator?: string;
  /** An InitPlan and a hashed SubPlan run once. Any other runs for each evaluation. */
  runs: "once" | "each";
}

export const SUBPLAN = "subplan";

/** The column of a Recursive Union that its work table depends on. */
export const ITERATION_COLUMN = "iteration number";

export type { Inequality, ScanKey };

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
  /** The distances that a nearest-neighbour scan returns its rows by. */
  orderBy?: Expression[];
  /** An approximate search ends after this many rows, before its filter. */
  mostRows?: number;
  scanKeys: ScanKey[];
}

export interface TidScan extends Scan {
  type: "Tid Scan";
  /** An equality on ctid. */
  scanKeys: ScanKey[];
}

export interface TidRangeScan extends Scan {
  type: "Tid Range Scan";
  /** Bounds on ctid. */
  scanKeys: ScanKey[];
}

export interface SampleScan extends Scan {
  type: "Sample Scan";
  sample: TableSample;
}

/** SYSTEM takes whole blocks, and BERNOULLI single rows of every block. */
export interface TableSample {
  method: string;
  size: number;
  readsEveryBlock: boolean;
  share: number;
  /** Whether a row is in the sample. */
  condition: Expression;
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
  /** For WITH TIES, the order in which rows may tie. */
  ties?: SortKey[];
}

/** Group and Unique are sorted grouping with no aggregate. */
export interface Aggregate extends Estimate {
  type: "Aggregate" | "Group" | "Unique";
  strategy: "Plain" | "Sorted" | "Hashed" | "Mixed";
  /** "Distinct" is a parallel worker's share of DISTINCT, which EXPLAIN does not mark. */
  partialMode?: "Partial" | "Finalize" | "Distinct";
  input: Plan;
  groupKeys: Expression[];
  /** The keys of each grouping set. `groupKeys` then has them all. */
  groupingSets?: Expression[][];
  aggregates: Expression[];
  having: Expression[];
}

/** One row from min and max InitPlans, or none where the WHERE is known to be false. */
export interface Result extends Estimate {
  type: "Result";
  initPlans: Plan[];
  empty: boolean;
}

export type JoinType = "Inner" | "Left" | "Full" | "Right" | "Semi" | "Anti" | "Right Semi" | "Right Anti";

export interface Join extends Estimate {
  type: "Nested Loop" | "Hash Join" | "Merge Join";
  joinType: JoinType;
  outer: Plan;
  /** A Hash, under a hash join. */
  inner: Plan;
  innerUnique: boolean;
  /** The hash or merge clauses, each an equality. None for a nested loop. */
  keys: { outer: Expression; inner: Expression; clause: Expression }[];
  /** Decides whether two rows match. */
  joinFilter: Expression[];
  /** Applies to the result, NULL-extended rows included. */
  filter: Expression[];
}

/** A node that stores its input's rows: in a hash table, in a tuplestore, or for each value of the `cacheKeys`. */
export interface MaterializingPlan extends Estimate {
  type: "Hash" | "Materialize" | "Memoize";
  input: Plan;
  cacheKeys: Expression[];
}

/** Partitions or the arms of a UNION. Above it, its own alias names the row of whichever input is current. */
export interface Append extends Estimate {
  type: "Append" | "Merge Append";
  inputs: Plan[];
  alias: string;
  /** For each column, its expression in each input. */
  columns: ReadonlyMap<string, Expression[]>;
  /** A Merge Append's order, in terms of its own alias. */
  keys: SortKey[];
  /** For pruning at each rescan: an input is left out unless its partition holds these values of the keys. */
  pruning?: { table: Table; values: Expression[]; partitions: number[] };
}

/** A subquery, a CTE or a function's query that is planned apart. Expressions above it refer straight to the scans in its `input`. */
export interface SubqueryScan extends Estimate {
  type: "Subquery Scan" | "CTE Scan" | "Function Scan";
  alias: string;
  /** The function whose rows `input` gives. */
  calls?: FunctionColumns[];
  /** Scans of one CTE have copies of its plan with aliases of their own. Only the first to run reads anything. */
  cteName?: string;
  input: Plan;
  filter: Expression[];
}

/** Window functions stand in expressions as calls named after them, with no arguments. */
export interface WindowAgg extends Estimate {
  type: "WindowAgg";
  input: Plan;
  partitionBy: Expression[];
  orderBy: SortKey[];
  functions: Expression[];
  readsWholePartition: boolean;
  /** A bound on row_number or rank, beyond which a partition's rows are dropped. */
  runCondition?: { clause: Expression; rows: number };
}

export interface Gather extends Estimate {
  type: "Gather" | "Gather Merge";
  input: Plan;
  workers: number;
}

export interface LockRows extends Estimate {
  type: "LockRows";
  input: Plan;
  /** The scans whose rows it locks. */
  aliases: string[];
}

export interface ModifyTable extends Estimate {
  type: "ModifyTable";
  input: Plan;
  modifies: Modifies;
}

/** A new row version's values, by column. One that keeps its old value is left out. */
export type Assignments = ReadonlyMap<string, Expression>;

export interface Modifies {
  operation: "Update" | "Delete" | "Insert" | "Merge";
  table: Table;
  /** The scan that finds the rows. An INSERT has none. */
  alias?: string | undefined;
  /** What becomes of a row that is found, or that a new one conflicts with. */
  existing?: { action: "Update" | "Delete" | "Nothing"; values: Assignments } | undefined;
  inserted?: { values: Assignments; isCopied: boolean; conflictColumns: string[] } | undefined;
  /** The calls of its triggers, those of foreign keys included. */
  rowTriggers: Expression[];
  statementTriggers: Expression[];
}

/** DDL or maintenance, which PostgreSQL does not plan. Its `steps` run in turn. */
export interface Utility extends Estimate {
  type: "Utility";
  /** "CREATE INDEX" */
  tag: string;
  steps: Plan[];
  locks: { relation: string; mode: LockMode }[];
  /** The system catalogs that get a row. */
  catalogs: string[];
}

/** One piece of a Utility's work, done after its own `steps`, which find the rows. */
export interface Maintenance extends Estimate {
  type: "Maintenance";
  steps: Plan[];
  work: MaintenanceWork;
}

export type MaintenanceWork =
  | { kind: "Build"; table: Table; index: Index; workers: number }
  /** `table` has the new heap. Rows are inserted one by one, or else whole pages are written past shared buffers. */
  | { kind: "Rewrite" | "Fill"; table: Table; old?: Table; isByRow: boolean; isSorted?: boolean; tupleBytes: number }
  | { kind: "Copy" | "Vacuum" | "Analyze"; table: Table };

/** A function in FROM, and the names of its columns. */
export interface FunctionColumns {
  call: Expression;
  names: string[];
}

/** Rows that come from no table. */
export interface ListScan extends Estimate {
  type: "Values Scan" | "Function Scan" | "WorkTable Scan";
  alias: string;
  /** Before the filter, as the planner estimates them. */
  listRows: number;
  /** The columns of VALUES that are constants. */
  values: ReadonlyMap<string, (row: number) => Value>;
  calls?: FunctionColumns[];
  /** The name of the column that WITH ORDINALITY adds. */
  ordinality?: string;
  /** A work table has the rows that its Recursive Union made last. This column of that node numbers the iterations. */
  iteration?: ColumnReference;
  cteName?: string;
  filter: Expression[];
}

/** The set-returning functions of a select list. */
export interface ProjectSet extends Estimate {
  type: "ProjectSet";
  input: Plan;
  functions: Expression[];
}

/** INTERSECT and EXCEPT. The rows returned are those of `outer`. */
export interface SetOp extends Estimate {
  type: "SetOp";
  command: "Intersect" | "Intersect All" | "Except" | "Except All";
  strategy: "Sorted" | "Hashed";
  outer: Plan;
  inner: Plan;
  outputs: SetColumn[];
}

/** Runs `inner` on the rows of `outer`, and then on its own rows until there are no more. */
export interface RecursiveUnion extends Estimate {
  type: "Recursive Union";
  alias: string;
  all: boolean;
  outer: Plan;
  inner: Plan;
  outputs: SetColumn[];
}

/** A column of a set operation, and its expression on each side. */
export interface SetColumn {
  name: string;
  outer: Expression;
  inner: Expression;
}

export type Plan =
  | SeqScan
  | IndexScan
  | TidScan
  | TidRangeScan
  | SampleScan
  | ProjectSet
  | SetOp
  | RecursiveUnion
  | BitmapHeapScan
  | ListScan
  | SubqueryScan
  | Join
  | MaterializingPlan
  | Append
  | Sort
  | Limit
  | Aggregate
  | WindowAgg
  | Gather
  | LockRows
  | ModifyTable
  | Utility
  | Maintenance
  | Result;

export interface PlannedQuery {
  plan: Plan;
  /** The best whole plan over each other way to scan and join, cheapest first. */
  rejected: () => Plan[];
  assumptions: Assumption[];
  /** What is not modelled, and so is missing from the plan. */
  partial?: string;
}
