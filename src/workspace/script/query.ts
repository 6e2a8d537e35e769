/** What goes into the reading of a script, and the queries that come out. */
import type { Catalog } from "../../schema/catalog";
import type { Budget } from "../../settings/budget";
import type { Assignments } from "../../settings/settings";
import type { EmbeddedSql, Located, Of, Span } from "../../sql/syntax";
import type { Variables } from "../parameters/variables";
import type { Annotations } from "./annotations";
import type { ScriptCache } from "./cache";
import type { Imported, Origin } from "./session";
import type { Configuration, Warning } from "./session-settings";

export interface Source {
  name: string;
  text: string;
  /** Of a program: its strings that hold a query. */
  embedded?: readonly EmbeddedSql[];
  /** It holds an application's queries, which are not run one after another, and so leave the tables as they are. */
  isApplication?: boolean;
  /** Its `embedded` queries are those that a server has run. */
  isLog?: boolean;
  /** Multiplies the calls of its queries, as pgbench's `@weight` does. */
  weight?: number;
}

export interface Environment {
  /** The editor's settings, which a SET overrides. */
  settings?: Assignments;
  /** The command line's, which override a SET. */
  overrides?: Assignments;
  /** Read before the sources, for their tables alone. A source that is among them sees only those before it. */
  schema?: readonly Source[];
  /** Values that the user has given a query's placeholders. They override `\set`. */
  parameters?: (query: string) => Assignments;
  budget?: Budget;
  nowMs: number;
  readFile: (path: string) => string;
}

/** All that a script was read from, so that it can be read again with an edit. */
export interface Input {
  sources: readonly Source[];
  environment: Environment;
  cache: ScriptCache;
}

export interface Message extends Warning {
  severity: "error" | "warning";
  topic: "syntax" | "schema" | "hint" | "setting" | "file";
  source: string;
  span: Span;
}

/** A statement that reads a table, or a broken one that was meant to. */
export interface Query extends Located, Configuration, Annotations {
  statement: Of<"select" | "syntaxError">;
  /** For PREPARE and EXECUTE, the text of the statement that was prepared. */
  body?: string;
  /** For an EXECUTE, its PREPARE. */
  preparedAt?: Origin;
  /** For an EXECUTE, the values of the ones before it, as far as they count in the choice of a generic plan. */
  earlierExecutions?: readonly Variables[];
  /** Set where the text is not that of the query that is planned: "CREATE TABLE AS", "DO". */
  command?: string;
  /** The offset of the BEGIN, if the query is in a transaction that began in its own source. */
  transactionStart?: number;
  /** The statements of its transaction, itself included. */
  transaction?: readonly Query[];
  /** For DDL and maintenance, the catalog once it has run. */
  after?: Catalog | undefined;
  /** It only loads rows that are written out, as a seed file or a dump does. */
  isLoad?: boolean;
  /** Its place among the queries and changes. */
  ordinal: number;
  input: Input;
  source: string;
  catalog: Catalog;
  variables: Variables;
  /** As it stands before a look at the query's conditions. See clockOf. */
  nowUs: number;
  imported?: Imported | undefined;
}

/** An application's statement with nothing to predict. */
export interface PassedOver extends Origin {
  reason: string;
}

/** Every statement is a query, is passed over, or is counted in `setupStatements`. */
export interface Script {
  queries: Query[];
  /** Of the others, those that write to a table or lock it, unless the same file has made that table. */
  changes: Query[];
  passedOver: PassedOver[];
  setupStatements: number;
  messages: Message[];
  imported?: Imported | undefined;
}

/** The queries and some of the changes, in the order in which they were read. */
export function inOrder(queries: readonly Query[], changes: readonly Query[]): Query[] {
  return [...queries, ...changes].sort((a, b) => a.ordinal - b.ordinal);
}
