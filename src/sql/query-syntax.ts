/**
 * The syntax tree of queries, as the rest of Scanlens sees it. A Term is an expression as it was written. Names are
 * folded to lower case as PostgreSQL folds them, but nothing is resolved or typed yet.
 */

export interface RelationName {
  schema?: string;
  name: string;
}

/** `name` is the grammar's: int4, float8, bpchar, timestamptz, serial. */
export interface TypeName {
  name: string;
  modifiers: number[];
  array: boolean;
  /** The COLLATE of a column's definition. */
  collation?: string;
}

export type Term =
  | { kind: "number"; text: string }
  | { kind: "string"; text: string }
  | { kind: "boolean"; value: boolean }
  | { kind: "null" }
  | { kind: "default" }
  | { kind: "name"; relation?: string; name: string }
  | { kind: "star"; relation?: string }
  | { kind: "parameter"; name: string }
  | { kind: "cast"; type: TypeName; operand: Term }
  | { kind: "collate"; collation: string; operand: Term }
  | { kind: "operator"; name: string; args: Term[] }
  | {
      kind: "function";
      name: string;
      args: Term[];
      /** Of the last arguments, in `f(1, b => 2)`. */
      argumentNames?: string[];
      distinct?: boolean;
      filter?: Term;
      order?: SortBy[];
      window?: Window;
    }
  /** With an operand, each `when` is a value to compare it with. */
  | { kind: "case"; operand?: Term; branches: { when: Term; then: Term }[]; otherwise?: Term }
  | { kind: "row" | "array"; args: Term[] }
  | { kind: "subquery"; select: Select }
  | { kind: "unmodelled"; what: string };

export interface Window {
  partitionBy: Term[];
  orderBy: SortBy[];
  /** Where the frame ends, if not at the current row's last peer. */
  frameEnd?: "row" | "partition";
}

export interface SortBy {
  term: Term;
  descending: boolean;
  nullsFirst: boolean;
}

export interface Target {
  term: Term;
  /** The alias, or the name that PostgreSQL would give the column. */
  name: string;
}

export type From =
  | {
      kind: "table";
      table: RelationName;
      alias: string;
      columnAliases: string[];
      /** ONLY, which leaves out the tables that inherit from it. */
      only?: boolean;
      sample?: { method: string; size: Term };
    }
  | {
      kind: "function";
      /** Several in ROWS FROM, and in an unnest of several arrays. */
      calls: Term[];
      alias: string;
      columnAliases: string[];
      /** Of a column definition list. */
      columnTypes?: TypeName[];
      ordinality?: boolean;
    }
  | { kind: "subquery"; select: Select; alias: string; columnAliases: string[]; lateral?: boolean }
  | {
      kind: "join";
      type: "cross" | "inner" | "left" | "right" | "full";
      left: From;
      right: From;
      on?: Term;
      using?: string[] | "natural";
      alias?: string;
    }
  | { kind: "unmodelled"; what: string };

export interface WithQuery {
  name: string;
  columnAliases: string[];
  select: Select;
  /** It is computed once and kept: because it says so, writes, or is read more than once. */
  materialized?: boolean;
  /** It reads itself. */
  recursive?: boolean;
}

/** What a statement does with the rows that its Select yields. */
export interface Modification {
  operation: "Update" | "Delete" | "Insert" | "Merge";
  table: RelationName;
  alias?: string | undefined;
  set: { column: string; term: Term }[];
  returning: Target[];
  /** What becomes of a row that it finds, or that a new one conflicts with. Absent for a plain INSERT. */
  existing?: "Update" | "Delete" | "Nothing" | undefined;
  /** The columns that a new row is given. None means all. Without `values` it gets those of the Select. */
  inserts?: { columns: string[]; values?: Term[] | "copied" | undefined; conflictColumns?: string[] } | undefined;
}

export interface Select {
  with: WithQuery[];
  targets: Target[];
  /** The rows of a VALUES list, which has no targets. */
  values?: Term[][];
  /** The two sides of a set operation, which has no targets. */
  combines?: { operator: "UNION" | "INTERSECT" | "EXCEPT"; all: boolean; left: Select; right: Select };
  /** UPDATE, DELETE and MERGE have no targets, and their table is the first in `from`. */
  modifies?: Modification;
  from: From[];
  where?: Term;
  groupBy: Term[];
  /** GROUPING SETS, ROLLUP and CUBE, written out. Each set lists places in `groupBy`. */
  groupingSets?: number[][];
  having?: Term;
  distinct: boolean;
  distinctOn?: Term[];
  orderBy: SortBy[];
  limit?: Term;
  withTies?: boolean;
  offset?: Term;
  /** FOR UPDATE or one of its kin. */
  locks?: boolean;
  /** What this tree leaves out, in the user's words. */
  unmodelled: string[];
  /** Every table read anywhere in the statement, including the clauses left out. CTE names are not tables. */
  tables: RelationName[];
}
