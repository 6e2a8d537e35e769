/** Statements as the rest of Scanlens sees them. Names are folded as PostgreSQL folds them; nothing is typed yet. */
import type { RelationName, Select, SortBy, Term, TypeName } from "./query-syntax";
import type { UtilityCommand } from "./utility-syntax";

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
  /** Of DDL and maintenance. */
  utility?: UtilityCommand | undefined;
  /** Why a program's query cannot be known. */
  unknowable?: string | undefined;
}

/** A string of a program that holds a query. With a `reason`, only a part of its text is known. */
export interface EmbeddedSql {
  span: Span;
  sql: string;
  reason?: string;
  /** Those above it that begin with "scanlens:". */
  comments: string[];
}

export interface ColumnDefinition {
  name: string;
  type: TypeName;
  notNull: boolean;
  default?: Term;
  identity?: { start: number; increment: number };
  /** GENERATED ALWAYS AS. A virtual column takes no space. */
  generated?: { term: Term; stored: boolean };
  storage?: string;
}

export interface ForeignKeyConstraint {
  name?: string;
  columns: string[];
  references: RelationName;
  /** None means the primary key. */
  referencedColumns: string[];
  /** Absent for NO ACTION and RESTRICT, which only look for a row that would be left behind. */
  onDelete?: ReferentialAction | undefined;
  onUpdate?: ReferentialAction | undefined;
  notValid?: boolean | undefined;
}

export type ReferentialAction = "cascade" | "setNull" | "setDefault";

export interface CheckConstraint {
  name?: string;
  condition: Term;
  notValid?: boolean | undefined;
}

/** A row of pg_trigger. */
export interface Trigger {
  name: string;
  function: string;
  isBefore: boolean;
  forEachRow: boolean;
  events: ("Insert" | "Update" | "Delete")[];
  /** Of UPDATE OF. */
  columns: string[];
  when?: Term | undefined;
  isDisabled?: boolean;
}

export interface PartitionKey {
  strategy: "range" | "list" | "hash";
  keys: Term[];
}

/** FOR VALUES. */
export type BoundSpecification =
  | { kind: "range"; from: Term[]; to: Term[] }
  | { kind: "list"; values: Term[] }
  | { kind: "hash"; modulus: number; remainder: number }
  | { kind: "default" };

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
  foreignKeys: ForeignKeyConstraint[];
  options: StorageOptions;
  like?: { table: RelationName; defaults: boolean; indexes: boolean };
  inherits: RelationName[];
  checks: CheckConstraint[];
  exclusions: CreateIndex[];
  /** UNLOGGED or TEMPORARY. */
  isUnlogged?: boolean;
  partitionBy?: PartitionKey;
  partitionOf?: { parent: RelationName; bound: BoundSpecification };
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
  /** ON ONLY, which leaves the partitions alone. */
  only: boolean;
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
  /** ADD PRIMARY KEY or UNIQUE, USING INDEX. */
  | { kind: "adoptIndex"; index: string; name?: string; primary: boolean }
  | { kind: "addForeignKey"; key: ForeignKeyConstraint }
  | { kind: "dropConstraint"; name: string }
  | { kind: "renameConstraint"; name: string; to: string }
  | { kind: "attach"; partition: RelationName; bound: BoundSpecification }
  | { kind: "detach"; partition: RelationName }
  | { kind: "inherit" | "disinherit"; parent: RelationName }
  | { kind: "addExclusion"; index: CreateIndex }
  | { kind: "addCheck"; check: CheckConstraint }
  | { kind: "setRowSecurity"; enabled?: boolean; forced?: boolean }
  | { kind: "validate"; name: string }
  | { kind: "setLogged"; isLogged: boolean }
  /** Without a name it means all of them. */
  | { kind: "enableTrigger"; name: string | undefined; isEnabled: boolean }
  | { kind: "setOwner"; role: string }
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
  /** The whole statement, as a query. */
  query: Select;
  onConflict?: "nothing" | "update";
  /** The names of its placeholders. */
  parameters: string[];
}

/** UPDATE, DELETE, MERGE, and COPY from a file. */
export interface Write {
  kind: "write";
  table: RelationName;
  command: string;
  /** The scan inside it, as a query. */
  select?: Select;
  /** The names of its placeholders. */
  parameters: string[];
  /** What it does to the rows, where no other table has a say. A DELETE has no assignments. */
  effect?: { where?: Term; assignments: { column: string; term: Term }[] };
}

/** COPY FROM stdin. `data` is the lines that follow it, if the file has them. */
export interface Copy {
  kind: "copy";
  table: RelationName;
  columns: string[];
  format: { csv: boolean; delimiter: string; nullText: string; header: boolean };
  data?: CopyData;
}

export interface CopyData {
  lines: string;
  /** By the reader of the file, which kept only a sample. */
  rowsLeftOut: number;
}

/** pg_restore_relation_stats or pg_restore_attribute_stats, with its arguments as text. */
export interface RestoreStatistics {
  kind: "statistics";
  of: "relation" | "attribute";
  relation: RelationName;
  values: ReadonlyMap<string, string>;
}

export type TypeAlteration =
  | { kind: "addLabel"; label: string; neighbour?: string; after: boolean }
  | { kind: "renameLabel"; label: string; to: string }
  | { kind: "rename"; to: string };

export type TransactionControl =
  | { kind: "begin" }
  /** With `chain`, the next transaction begins at once. */
  | { kind: "commit" | "rollback"; chain: boolean }
  | { kind: "savepoint" | "release" | "rollbackTo"; name: string };

/** A statement of a function's body, or of a DO block. */
export type Step =
  /** `into` names the variables, or the one record, that get its first row. */
  | { kind: "sql"; statement: Statement; into?: Into }
  | { kind: "assign"; variable: string; type?: TypeName; term: Term }
  | { kind: "if"; condition: Term; then: Step[]; otherwise: Step[] }
  /** `handler` is the first of its EXCEPTION clause. */
  | { kind: "block"; body: Step[]; handler?: Step[] }
  /** A FOR runs `over` the rows of a query. Any other loop has none. */
  | { kind: "loop"; body: Step[]; over?: { statement: Statement; into: Into } }
  /** EXECUTE of a string that is put together as the block runs, or the use of a cursor. */
  | { kind: "computed"; isDdl: boolean }
  | { kind: "return"; term?: Term }
  /** RETURN QUERY, or the last statement of an SQL function. */
  | { kind: "returnQuery"; statement: Statement }
  | { kind: "raise" | "exit" };

export type Into = { variables: string[] } | { record: string };

/** The columns of pg_proc that ALTER FUNCTION can change. */
export interface FunctionProperties {
  volatility: "immutable" | "stable" | "volatile";
  strict: boolean;
  securityDefiner: boolean;
  leakproof: boolean;
  parallelSafe: boolean;
  /** It has a SET clause. */
  hasSettings: boolean;
  /** In units of cpu_operator_cost. */
  cost: number;
  rows: number;
}

/** CREATE FUNCTION and CREATE PROCEDURE. */
export interface CreateFunction extends FunctionProperties {
  kind: "createFunction";
  name: string;
  language: string;
  parameters: { name?: string; type: TypeName; default?: Term }[];
  returns?: TypeName;
  returnsSet: boolean;
  /** Its OUT parameters, or the columns of RETURNS TABLE. */
  outputs: { name: string; type: TypeName }[];
  /** Absent unless it is in SQL or PL/pgSQL, and can be parsed. */
  body?: Step[];
  /** The names in its body, among which are the tables and functions that it uses. */
  mentions: string[];
}

/** Without `types`, it means every function of the name. */
export interface FunctionName {
  name: string;
  types?: TypeName[];
}

/** A row of pg_policy. WITH CHECK is left out, since it does not restrict a scan. */
export interface Policy {
  name: string;
  permissive: boolean;
  command: "all" | "select" | "insert" | "update" | "delete";
  /** "public" stands for every role. */
  roles: string[];
  using?: Term;
  /** The statement that gave it that condition. */
  sql?: string;
}

export interface CreateStatistics {
  kind: "createStatistics";
  name?: string;
  table: RelationName;
  /** Of ndistinct, dependencies and mcv. */
  kinds: string[];
  keys: Term[];
}

export type Statement =
  | { kind: "select"; select: Select }
  | { kind: "prepare"; name: string; types: TypeName[]; statement: Statement }
  | { kind: "execute"; name: string; args: Term[] }
  | CreateTable
  | CreateTableAs
  | CreateIndex
  | { kind: "createView"; view: RelationName; columnNames: string[]; select: Select; options: StorageOptions }
  | Insert
  | Copy
  | Write
  | RestoreStatistics
  | Measurements
  | CreateFunction
  | { kind: "alterFunction"; function: FunctionName; changes: Partial<FunctionProperties> }
  | { kind: "dropFunction"; functions: FunctionName[] }
  | { kind: "createTrigger"; table: RelationName; trigger: Trigger }
  | { kind: "dropTrigger"; table: RelationName; name: string }
  | { kind: "createPolicy"; table: RelationName; policy: Policy }
  | { kind: "alterPolicy"; table: RelationName; name: string; changes: Partial<Policy> }
  | { kind: "dropPolicy"; table: RelationName; name: string }
  /** CREATE ROLE, ALTER ROLE, and a GRANT of roles. Only what bears on row-level security is kept. */
  | { kind: "role"; names: string[]; bypassesPolicies?: boolean; joins: string[] }
  | CreateStatistics
  | { kind: "dropStatistics"; names: string[] }
  | { kind: "refresh"; view: RelationName; withData: boolean }
  | { kind: "transaction"; control: TransactionControl }
  /** `queries` is every statement and expression in the block, whether or not it runs. */
  | { kind: "do"; body: Step[]; queries: Statement[] }
  /** It may read and change anything, in ways that are not followed. */
  | { kind: "opaque"; what: string }
  /** A comment about the next query: its name, an excuse, or options such as `calls=50`. */
  | { kind: "annotation"; name?: string; excused?: boolean; options?: string[] }
  /** ALTER TABLE and ALTER INDEX. Actions with no bearing on a scan are left out. */
  | { kind: "alter"; relation: RelationName; only: boolean; ifExists: boolean; alterations: Alteration[] }
  | { kind: "drop"; relations: RelationName[]; ifExists: boolean }
  | { kind: "dropSchema"; schemas: string[] }
  | { kind: "truncate"; tables: RelationName[]; restartIdentity: boolean }
  | { kind: "createEnum"; name: string; labels: string[] }
  | { kind: "createDomain"; name: string; type: TypeName }
  | { kind: "alterType"; name: string; alteration: TypeAlteration }
  | { kind: "renameSchema"; schema: string; to: string }
  | { kind: "cluster"; table?: RelationName; index?: string }
  | { kind: "cleanPendingList"; index: RelationName }
  | { kind: "reindex"; relation: RelationName }
  /** VACUUM and ANALYZE. No tables means all of them. */
  | { kind: "vacuum"; tables: RelationName[]; vacuum: boolean; full: boolean; analyze: boolean }
  /** SET, ALTER SYSTEM and RESET, which has no value. RESET ALL has the name "all". A list is joined by commas. */
  | { kind: "set"; name: string; value?: string; scope?: "system" | "local" }
  /** `\i`, or `\ir`, whose path can only be relative to its own file. */
  | { kind: "include"; path: string; relative: boolean }
  /** `\if`, of psql or pgbench. */
  | { kind: "conditional" }
  /** `\set name value`, of pgbench or psql. */
  | { kind: "variable"; name: string; value: Term }
  /** A comment that starts with `scanlens:` or `scanlens vN:`; `text` is what follows the colon. */
  | { kind: "hint"; version: number; text: string }
  /** DDL that makes a relation into something not modelled: a foreign or typed table. */
  | { kind: "unmodelled"; relation: RelationName; what: string }
  /** Valid, and of no consequence to a scan. */
  | { kind: "ignored" }
  /** `line` and `column` (from 1) are the error's place. `looksLikeQuery` goes by its keywords. */
  | { kind: "syntaxError"; message: string; line: number; column: number; looksLikeQuery: boolean };

export type Of<Kind extends Statement["kind"]> = Extract<Statement, { kind: Kind }>;

/** A run of a snapshot's statistics and observations. `source` is the place of each: "snapshot.sql:120". */
export interface Measurements {
  kind: "measurements";
  /** Of the whole file, which tells one snapshot's from another's. */
  text: string;
  parts: { relation: RelationName; statement: Statement; source: string }[];
}
