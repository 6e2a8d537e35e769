/**
 * The database as a query sees it: what pg_class, pg_attribute, pg_index and pg_stats would hold, and a way to each
 * table's rows. A script, a dump and a snapshot all produce these same types.
 */
import type { DataType, Expression, Value } from "../expression/expression";
import type { RelationName, Select } from "../sql/syntax";
import type { Assumption } from "../common/assumption";
import type { HiddenValues } from "../data/hidden/values";
import type { Shape } from "../data/layout/shape";
import type { TableData } from "../data/table-data";
import type { Tablespaces } from "./tablespace";
import { attempt, Unsupported } from "../common/unsupported";

export interface Catalog {
  /** Throws Unsupported for a table that is unknown or not modelled. */
  table(name: RelationName): Table;
  /** A view's query, which the planner puts in the place of its name. */
  view(name: RelationName): { select: Select; columnNames: string[] } | undefined;
  enumType(name: string): DataType | undefined;
  userFunction(name: string): UserFunction | undefined;
}

export interface UserFunction {
  type: DataType;
  /** The columns that it gives in FROM, if it returns rows of a table or has OUT parameters. */
  columns: readonly { name: string; type: DataType }[];
  /** Its body names a table, or calls a function that does. */
  usesTables: boolean;
}

export interface Attribute {
  name: string;
  type: DataType;
  notNull: boolean;
  /** What a hint states of its values. */
  hint?: Shape;
}

/** A row of pg_stats. */
export interface ColumnStatistics {
  nullFraction: number;
  averageWidthBytes: number;
  /** As n_distinct: a count, or minus the share of the rows. */
  distinct: number;
  mostCommon: { value: Value; frequency: number }[];
  histogram: Value[];
  correlation: number;
  /** Set if the values above are a snapshot's stand-ins. */
  hidden?: HiddenValues;
}

/** What the planner knows of a table, which may differ from its real rows. */
export interface TableStatistics {
  pages: number;
  rows: number;
  allVisiblePages: number;
  /** For a column, or an expression that is an index key. */
  of(expression: Expression): ColumnStatistics | undefined;
  /** The least and greatest value now in the table, as the planner would find them in an index. */
  extremes(expression: Expression): [Value, Value] | undefined;
}

export interface IndexKey {
  expression: Expression;
  descending: boolean;
  nullsFirst: boolean;
  /** As written in CREATE INDEX: text_pattern_ops. */
  operatorClass?: string;
}

export interface IndexStatistics {
  pages: number;
  rows: number;
}

/** A row of pg_index. An access method adds what it needs of its own, such as a B-tree's pages. */
export interface Index {
  name: string;
  /** The access method's name: btree. */
  method: string;
  keys: IndexKey[];
  include: string[];
  unique: boolean;
  /** The conjuncts of a partial index's WHERE. */
  predicate: Expression[];
  readonly statistics: IndexStatistics;
}

/** A range runs from `from` up to, but not including, `to`. MINVALUE and MAXVALUE are -Infinity and Infinity. */
export type PartitionBound =
  | { kind: "range"; from: Value[]; to: Value[] }
  | { kind: "list"; values: Value[] }
  | { kind: "hash"; modulus: number; remainder: number }
  | { kind: "default" };

/** A partitioned table has statistics and columns over all its rows, but it is its partitions that are scanned. */
export interface Partitioning {
  strategy: "range" | "list" | "hash";
  keys: Expression[];
  /** In the order of their bounds, the default last. A partition may itself be partitioned. */
  partitions: { bound: PartitionBound; table: () => Table }[];
  /** The partition that holds these values of the keys, if any does. */
  partitionOf: (values: readonly Value[]) => number | undefined;
}

export interface ForeignKey {
  columns: string[];
  references: () => Table;
  referencedColumns: string[];
}

export interface Table {
  schema: string;
  name: string;
  /** The table itself or, for a partition, the one at the top. */
  whole: RelationName;
  attributes: Attribute[];
  /** Newest first, as the planner lists them. */
  indexes: Index[];
  /** Indexes of a kind that is not modelled, and the columns that each is on. */
  otherIndexes: { name: string; reason: string; columns: string[] }[];
  uniqueKeys: Expression[][];
  foreignKeys: ForeignKey[];
  partitioning?: Partitioning;
  tablespaces?: Tablespaces;
  statistics: TableStatistics;
  data: TableData;
  /** No source gave its number of rows, so a default is used. */
  sizeAssumed: boolean;
  /** What is assumed of the table, and of the columns named. */
  assumptions(columns: ReadonlySet<string>): Assumption[];
}

/** Undefined for a view, and for a table that is unknown or not modelled. */
export function findTable(catalog: Catalog, name: RelationName): Table | undefined {
  const table = attempt(() => catalog.table(name));
  return table instanceof Unsupported ? undefined : table;
}
