/**
 * The database as a query sees it: what pg_class, pg_attribute, pg_index and pg_stats would hold, and a way to each
 * table's rows. A script, a dump and a snapshot all produce these same types.
 */
import type { DataType, Expression, Value } from "../expression/expression";
import type {
  CheckConstraint,
  ColumnDefinition,
  ForeignKeyConstraint,
  Policy,
  RelationName,
  Select,
  Trigger,
} from "../sql/syntax";
import type { Assumption } from "../common/assumption";
import type { HiddenValues } from "../data/hidden/values";
import type { Shape } from "../data/layout/shape";
import type { TableData } from "../data/table-data";
import type { Tablespaces } from "./tablespace";
import { attempt, Unsupported } from "../common/unsupported";
import type { UserFunction } from "../expression/user-function";
import type { Growth } from "../settings/growth";

export interface Catalog {
  /** Throws Unsupported for a table that is unknown or not modelled. `only` leaves out those that inherit from it. */
  table(name: RelationName, only?: boolean): Table;
  /** A view's query, which the planner puts in the place of its name. */
  view(name: RelationName): View | undefined;
  /** Undefined unless row-level security is enabled on the table. */
  rowSecurity(name: RelationName): RowSecurity | undefined;
  /** What a write to the table sets off, and what it must satisfy. */
  constraints(name: RelationName): Constraints;
  /** The table that has an index of this name, if one does. */
  tableOfIndex(name: RelationName): RelationName | undefined;
  /** The same database with more rows. It starts from the rows as described, and not from an earlier growth. */
  grown(growth: Growth): Catalog;
  /** The names in a growth that no table has. */
  unknownIn(growth: Growth): string[];
  /** The same database after some DDL. Throws Unsupported. */
  after(sql: string): Catalog;
  role(name: string): Role;
  enumType(name: string): DataType | undefined;
  /** All the overloads. */
  userFunctions(name: string): UserFunction[];
}

export interface View {
  select: Select;
  columnNames: string[];
  securityBarrier: boolean;
  securityInvoker: boolean;
  owner?: string;
}

export interface Constraints {
  /** The foreign keys that point at it, each with the table that has it. */
  referencedBy: { from: RelationName; key: Omit<ForeignKey, "references"> }[];
  triggers: readonly Trigger[];
  checks: readonly CheckConstraint[];
}

export interface RowSecurity {
  policies: readonly Policy[];
  /** The policies bind the table's owner too. */
  forced: boolean;
  owner?: string;
}

export interface Role {
  name: string;
  /** It is a superuser, or has BYPASSRLS. */
  bypassesPolicies: boolean;
  /** Itself, and the roles that it is a member of, directly or not. */
  memberOf: ReadonlySet<string>;
}

export interface Attribute extends Pick<ColumnDefinition, "default" | "identity" | "generated"> {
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
  /** most_common_elems, of an array or a tsvector: the share of the rows that have one, and the least such share. */
  elements?:
    { frequencyOf(key: string): number | undefined; leastFrequency: number; keys: readonly string[] } | undefined;
  /** Set if the values above are a snapshot's stand-ins. */
  hidden?: HiddenValues;
}

/** A row of pg_stats_ext, from CREATE STATISTICS. Each member is present if that kind was asked for. */
export interface ExtendedStatistics {
  keys: Expression[];
  /** The distinct combinations of two or more of the keys. */
  distinct?: (keys: readonly Expression[]) => number;
  /** The share of the rows in which the keys `from` determine the key `to`. */
  dependency?: (from: readonly Expression[], to: Expression) => number;
  /**
   * Sums over the most common combinations: the frequencies of those that pass, the frequencies that these would have
   * if the keys were independent, and the frequencies of all.
   */
  mostCommon?: (clauses: readonly Expression[]) => { passing: number; independent: number; all: number };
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
  extended?: ExtendedStatistics[];
  /** The share of the rows that a search finds, where the server can tell that from values which are not kept here. */
  searchedShare?(condition: Expression): number | undefined;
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

export interface ForeignKey extends Pick<ForeignKeyConstraint, "onDelete" | "onUpdate" | "notValid"> {
  name: string;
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
  /** For a table that others inherit from: its own rows first, and then theirs, with their CHECK constraints. */
  members?: { table: () => Table; checks: Expression[] }[];
  tablespaces?: Tablespaces;
  fillfactor: number;
  isUnlogged: boolean;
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
