/** What a query sees of the database. Every source of facts fills this same description. */
import type { DataType, Expression, Value } from "../expression/expression";
import type { RelationName } from "../sql/syntax";
import type { Heap } from "./heap";
import type { Btree } from "./btree/btree";
import type { Column } from "./layout/column";

export interface Catalog {
  /** Throws Unsupported for a table that is unknown or not modelled. */
  table(name: RelationName): Table;
  enumType(name: string): DataType | undefined;
}

/** Something taken to be true, and where it came from. */
export interface Assumption {
  text: string;
  source: string;
}

export interface Attribute {
  name: string;
  type: DataType;
  notNull: boolean;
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
}

/** What the planner believes. */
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
  /** The leaf level counts. */
  levels: number;
}

export interface Index {
  name: string;
  keys: IndexKey[];
  include: string[];
  unique: boolean;
  /** The conjuncts of a partial index's WHERE. */
  predicate: Expression[];
  readonly statistics: IndexStatistics;
  readonly btree: Btree;
}

export interface Table {
  name: string;
  attributes: Attribute[];
  /** Newest first, as the planner lists them. */
  indexes: Index[];
  statistics: TableStatistics;
  heap: Heap;
  /** What the simulator believes of a column, or of an expression that is an index key. */
  column(expression: Expression): Column | undefined;
  sizeAssumed: boolean;
  /** What is assumed of the table, and of the columns named. */
  assumptions(columns: ReadonlySet<string>): Assumption[];
}
