/** A table as the script has left it so far. Statements replace definitions and never change them. */
import type { Attribute, ForeignKey, IndexKey, PartitionBound, Partitioning } from "../schema/catalog";
import { bind, type Scope } from "../expression/bind";
import type { DataType, Expression } from "../expression/expression";
import type {
  CheckConstraint,
  ColumnDefinition,
  Policy,
  RelationName,
  Select,
  StorageOptions,
  Term,
  Trigger,
} from "../sql/syntax";
import { Unsupported } from "../common/unsupported";
import type { Assumption } from "../common/assumption";
import type { Arguments, RelationSize } from "./dump/statistics";
import type { HeapSegment } from "../data/heap/heap";
import type { TableHints } from "./hints/hints";
import type { Column } from "../data/layout/column";
import type { Density } from "../data/heap/paging";
import type { Sample, ToastSize } from "./snapshot/observation";
import type { StoredIndex } from "./snapshot/sample-format";
import type { TableSample } from "./snapshot/sampled-table";
import type { Selection } from "../data/layout/selection";
import type { HeapLayout } from "./script/load/heap-layout";
import type { Tablespaces } from "../schema/tablespace";
import type { StoredSearch } from "./snapshot/search-format";

export interface TableDefinition {
  oid: number;
  schema: string;
  name: string;
  source: string;
  attributes: AttributeDefinition[];
  options: StorageOptions;
  /** Oldest first. */
  indexes: IndexDefinition[];
  clusteredOn?: string;
  /** The last CLUSTER, and the columns that a layout hint below it has rearranged. */
  clustering?: { index: IndexDefinition; source: string; rearranged: readonly string[] };
  foreignKeys: (Omit<ForeignKey, "references"> & { oid: number })[];
  triggers?: readonly Trigger[];
  isUnlogged?: boolean | undefined;
  partitionBy?: Pick<Partitioning, "strategy" | "keys">;
  /** In the order of their bounds. */
  partitions: { oid: number; bound: PartitionBound }[];
  parent?: number;
  /** The partitioned table at the top. */
  whole?: RelationName;
  /** For a partition that has no rows: how many to assume, and what its keys must be. */
  assumedRows?: number;
  within?: { column: string; bound: PartitionBound }[];
  /** Its first step is then the restoring of its statistics. */
  restored?: { size: RelationSize; toast?: ToastSize; sample?: TableSample; source: string };
  tablespaces?: Tablespaces;
  view?: { select: Select; columnNames: string[] };
  /** The tables that inherit from it. */
  heirs?: readonly number[];
  checks?: readonly CheckConstraint[];
  owner?: string;
  rowSecurity?: { enabled: boolean; forced: boolean };
  policies?: readonly Policy[];
  extendedStatistics?: readonly StatisticsDefinition[];
  /** The query of CREATE TABLE AS, or of a materialized view. */
  filledBy?: Select;
  /** What has happened to the rows. A step is a place in this list. */
  history: Change[];
  /** The UPDATEs and DELETEs among them. */
  writes?: number;
  vacuumedAtStep: number;
  analyzedAtStep: number;
  hints: TableHints;
  /** The step of the last all_visible hint, or 0, and then that of each VACUUM below it. */
  visibilitySteps?: readonly number[];
  /** Statements whose effect is not followed. */
  assumptions: Assumption[];
  /** Why no query on it can be predicted. */
  unmodelled?: string;
}

export interface AttributeDefinition extends Attribute, Pick<ColumnDefinition, "storage"> {
  statistics?: Arguments;
  sample?: Sample;
}

export interface StatisticsDefinition {
  name: string;
  kinds: string[];
  keys: Expression[];
  /** Whether ANALYZE has run since it was created. */
  analyzed: boolean;
}

export interface IndexDefinition {
  name: string;
  method: string;
  keys: IndexKey[];
  include: string[];
  unique: boolean;
  primary: boolean;
  constraint?: boolean;
  predicate: Expression[];
  options: StorageOptions;
  builtAtStep: number;
  /** When its pending list was last emptied, other than by VACUUM. */
  cleanedAtStep?: number;
  /** Whether ANALYZE has run since it was created. */
  analyzed: boolean;
  /** Restored, and good until it is rebuilt. */
  size?: RelationSize;
  leaves?: StoredIndex;
  search?: StoredSearch;
  keyStatistics?: ReadonlyMap<number, Arguments>;
  /** Why the planner is not shown it, and the columns that it is on. */
  unmodelled?: { reason: string; columns: string[] };
}

/** The rows that one statement added, in heap order. */
export interface Load {
  step: number;
  rows: number;
  density: Density;
  columns: ReadonlyMap<string, Column>;
  /** A few literal rows, which say nothing of the table's real size. */
  starter: boolean;
  /** Rows that a dump suggests were deleted since the last VACUUM. They are not among `rows`. */
  deadRows?: number;
  /** Where it is known apart from the script's VACUUMs. */
  visibility?: Pick<HeapSegment, "allVisibleShare" | "visibleFirst">;
  /** Its pages zone by zone, where they are known. They hold only while their rows add up to the load's. */
  segments?: readonly HeapSegment[];
}

/** The rows of one load that one statement updated or deleted, as they were before it. */
export interface OldVersions {
  step: number;
  /** The load's number, and the load as it was. */
  load: number;
  source: Load;
  rows: Selection;
  blockOf: (row: number) => number;
  /** The columns that an UPDATE set. */
  changed?: ReadonlySet<string>;
  /** The new versions lie on the same pages, and have taken their places in the load. */
  isReplaced: boolean;
  /** The new versions have no index entries of their own. */
  isHot?: boolean;
  /** The VACUUM that removed them. `rows` then no longer numbers the load's rows. */
  removedAtStep?: number;
}

export interface Contents {
  loads: readonly Load[];
  assumptions: readonly Assumption[];
  /** The load that a rows hint lengthens or shortens, and by what factor. */
  resized?: { step: number; factor: number };
  /** Both are set by the first UPDATE or DELETE. Until then the loads lie end to end. */
  layout?: HeapLayout;
  oldVersions?: readonly OldVersions[];
  /** The rows that were ever offered for insertion, less the row versions that the loads hold. */
  rowsGone?: number;
  /** The column hints that are not yet applied to the loads. */
  pendingHints?: TableHints["columns"];
  /** The key that a column references, if it is a foreign key. */
  referenced?: (column: string) => (() => Column | undefined) | undefined;
}

export type Change = (before: Contents) => Contents;

/** Each later state of the table replays the change, so it remembers its result. */
export function changed(table: TableDefinition, change: Change, restored = table.restored): TableDefinition {
  const results = new WeakMap<Contents, Contents>();
  const once: Change = (before) => results.get(before) ?? results.set(before, change(before)).get(before)!;
  return { ...table, restored, history: [...table.history, once] };
}

/** Each text is mentioned once, however often its cause recurs. */
export function noted(table: TableDefinition, text: string, { source }: { source: string }): TableDefinition {
  if (table.assumptions.some((assumption) => assumption.text === text)) return table;
  return { ...table, assumptions: [...table.assumptions, { text, source }] };
}

export function withAttribute(
  table: TableDefinition,
  name: string,
  changes: Partial<AttributeDefinition>,
): TableDefinition {
  const old = attributeOf(table, name);
  return { ...table, attributes: table.attributes.map((each) => (each === old ? { ...each, ...changes } : each)) };
}

export function uniqueKeysOf({ indexes }: TableDefinition): Expression[][] {
  return indexes
    .filter(({ unique, predicate, keys }) => unique && predicate.length === 0 && keys.length > 0)
    .map(({ keys }) => keys.map(({ expression }) => expression));
}

export function bindOver(table: TableDefinition, term: Term, context: Omit<Scope, "column">): Expression {
  return bind(term, { ...context, column: (_, column) => columnReference(attributeOf(table, column)) });
}

export function rowsOf(loads: readonly { rows: number }[]): number {
  return loads.reduce((sum, { rows }) => sum + rows, 0);
}

/** The values that a sequence of the table's has given out. */
export function rowsInserted({ loads, rowsGone = 0 }: Contents): number {
  return rowsOf(loads) + rowsGone;
}

export function attributeOf(table: TableDefinition, name: string): AttributeDefinition {
  const attribute = table.attributes.find((each) => each.name === name);
  if (!attribute) throw new Unsupported(`column "${name}" of relation "${table.name}" does not exist`);
  return attribute;
}

export function columnReference({ name, type }: { name: string; type: DataType }): Expression {
  return { kind: "column", name, type };
}
