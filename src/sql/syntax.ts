/** Statements as the rest of Scanlens sees them. Names are folded as PostgreSQL folds them; nothing is typed yet. */
import type { RelationName, Select, SortBy, Term, TypeName } from "./query-syntax";

export type * from "./query-syntax";

/** UTF-16 offsets into the text, and the line (from 1) on which the statement's first token stands. */
export interface Span {
  start: number;
  end: number;
  line: number;
}

export interface Located {
  statement: Statement;
  text: string;
  span: Span;
}

export interface ColumnDefinition {
  name: string;
  type: TypeName;
  notNull: boolean;
  default?: Term;
  identity?: { start: number; increment: number };
  /** GENERATED ALWAYS AS. A virtual column takes no space. */
  generated?: { term: Term; stored: boolean };
}

/** PRIMARY KEY or UNIQUE, whether written on a column or on the table. */
export interface KeyConstraint {
  name?: string;
  primary: boolean;
  columns: string[];
  include: string[];
  options: StorageOptions;
}

/** WITH (...), with values as text. A bare name is "true". */
export type StorageOptions = ReadonlyMap<string, string>;

export interface CreateTable {
  kind: "createTable";
  table: RelationName;
  ifNotExists: boolean;
  columns: ColumnDefinition[];
  keys: KeyConstraint[];
  options: StorageOptions;
  like?: { table: RelationName; defaults: boolean; indexes: boolean };
}

/** CREATE TABLE AS, SELECT INTO and CREATE MATERIALIZED VIEW. */
export interface CreateTableAs {
  kind: "createTableAs";
  table: RelationName;
  ifNotExists: boolean;
  columnNames: string[];
  options: StorageOptions;
  select: Select;
  withData: boolean;
}

export interface CreateIndex {
  kind: "createIndex";
  name?: string;
  table: RelationName;
  ifNotExists: boolean;
  method: string;
  unique: boolean;
  /** `name` is what the key adds to a default index name: the column, the function, or "expr". */
  keys: (SortBy & { name: string; operatorClass?: string })[];
  include: string[];
  where?: Term;
  options: StorageOptions;
}

export type Alteration =
  | { kind: "addColumn"; column: ColumnDefinition; ifNotExists: boolean }
  | { kind: "dropColumn"; column: string; ifExists: boolean }
  | { kind: "renameColumn"; column: string; to: string }
  | { kind: "setType"; column: string; type: TypeName; using?: Term }
  | { kind: "setDefault"; column: string; default?: Term }
  | { kind: "setNotNull"; column: string; notNull: boolean }
  | { kind: "addIdentity"; column: string; start: number; increment: number }
  | { kind: "setStorage"; column: string; storage: string }
  | { kind: "addKey"; key: KeyConstraint }
  | { kind: "dropConstraint"; name: string }
  | { kind: "setOptions"; options: StorageOptions }
  | { kind: "resetOptions"; names: string[] }
  | { kind: "clusterOn"; index: string }
  | { kind: "rename"; to: string }
  | { kind: "setSchema"; schema: string };

export interface Insert {
  kind: "insert";
  table: RelationName;
  columns: string[];
  /** A WITH in front of the INSERT is moved here. DEFAULT VALUES is one empty row of VALUES. */
  select: Select;
}

export type Statement =
  | { kind: "select"; select: Select }
  | CreateTable
  | CreateTableAs
  | CreateIndex
  | Insert
  /** ALTER TABLE and ALTER INDEX. Actions with no bearing on a scan (owner, CHECK, foreign keys) are left out. */
  | { kind: "alter"; relation: RelationName; ifExists: boolean; alterations: Alteration[] }
  | { kind: "drop"; relations: RelationName[]; ifExists: boolean }
  | { kind: "dropSchema"; schemas: string[] }
  | { kind: "truncate"; tables: RelationName[]; restartIdentity: boolean }
  | { kind: "createEnum"; name: string; labels: string[] }
  | { kind: "cluster"; table?: RelationName; index?: string }
  | { kind: "reindex"; relation: RelationName }
  /** VACUUM and ANALYZE. No tables means all of them. */
  | { kind: "vacuum"; tables: RelationName[]; vacuum: boolean; full: boolean; analyze: boolean }
  /** SET and RESET, which has no value. RESET ALL has the name "all". A list is joined by commas. */
  | { kind: "set"; name: string; value?: string }
  /** `\set name value`, of pgbench or psql. */
  | { kind: "variable"; name: string; value: Term }
  /** A comment that starts with `scanlens:` or `scanlens vN:`; `text` is what follows the colon. */
  | { kind: "hint"; version: number; text: string }
  /** UPDATE, DELETE, MERGE and COPY FROM: they change a table's rows in a way that is not followed. */
  | { kind: "write"; table: RelationName; command: string }
  /** DDL that makes a relation into something not modelled: a view, a partitioned, inherited or foreign table. */
  | { kind: "unmodelled"; relation: RelationName; what: string }
  /** Valid, and of no consequence to a scan. */
  | { kind: "ignored" }
  /** `line` and `column` (from 1) are the error's place. `looksLikeQuery` goes by the first word. */
  | { kind: "syntaxError"; message: string; line: number; column: number; looksLikeQuery: boolean };
