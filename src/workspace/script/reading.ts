/** Decides whether a statement gets a prediction, by whether it reads any table. */
import { usesTables } from "../../sources/script/ddl/functions";
import type { Namespace } from "../../sources/namespace";
import { queryOf } from "../../sql/parse";
import type { From, RelationName, Select, Statement, Step, Term } from "../../sql/syntax";
import { NO_QUERY } from "./changes";
import { partsOf } from "../parameters/uses";

export type Reading =
  /** `command` is set where the statement's text is not the query's. */
  | { kind: "query"; select: Select; command?: string }
  /** An application's statement that reads no table. */
  | { kind: "nothing"; reason: string }
  /** It sets the scene: DDL, a load or a setting. */
  | { kind: "setup" };

const SETUP: Reading = { kind: "setup" };

/** `isUnbound` tells a placeholder that no `\set` has given a value. */
export function readingOf(
  statement: Statement,
  namespace: Namespace,
  isUnbound: (name: string) => boolean,
  isApplication: boolean,
): Reading {
  switch (statement.kind) {
    case "opaque":
      return unmodelled(statement.what, "CALL");
    case "do":
      return readsInBlock(statement, namespace) ? unmodelled("a query inside a DO block", "DO") : SETUP;
    case "refresh": {
      const select = statement.withData ? namespace.find(statement.view)?.filledBy : undefined;
      return select && readsTables(select, namespace)
        ? { kind: "query", select, command: "REFRESH MATERIALIZED VIEW" }
        : SETUP;
    }
    case "insert":
      // A dump may have megabytes of literal rows, which need no closer look.
      if (
        !isApplication &&
        statement.select.values &&
        statement.query.tables.length + statement.parameters.length === 0
      )
        return SETUP;
      break;
    default:
  }
  const select = queryOf(statement);
  if (!select) return isApplication ? { kind: "nothing", reason: "it is no query" } : SETUP;
  if (readsTables(select, namespace))
    return { kind: "query", select, ...(statement.kind === "createTableAs" && { command: "CREATE TABLE AS" }) };
  if (!isApplication && !termsIn(select).some((term) => term.kind === "parameter" && isUnbound(term.name)))
    return SETUP;
  return {
    kind: "nothing",
    reason: select.modifies ? "it scans no table; --writes predicts it" : "it reads no table",
  };
}

function termsIn(select: Select): (Term | From)[] {
  return partsOf(select) as (Term | From)[];
}

function readsTables(
  select: Select,
  namespace: Namespace,
  counts: (table: RelationName) => boolean = () => true,
): boolean {
  return (
    select.tables.some(counts) ||
    termsIn(select).some((term) => term.kind === "function" && "name" in term && usesTables(namespace, term.name))
  );
}

/** A look at the system catalogs is a migration's guard, and no query. */
function readsInBlock({ body, queries }: Extract<Statement, { kind: "do" }>, namespace: Namespace): boolean {
  const isUsers = ({ schema, name }: RelationName): boolean =>
    schema !== "information_schema" && !(schema ?? name).startsWith("pg_");
  const reads = (statement: Statement): boolean => {
    const select = queryOf(statement);
    return select ? readsTables(select, namespace, isUsers) : statement.kind === "opaque";
  };
  const hidesQuery = (step: Step): boolean => {
    switch (step.kind) {
      case "sql":
        return reads(step.statement);
      case "if":
        return [...step.then, ...step.otherwise].some(hidesQuery);
      case "block":
      case "loop":
        return step.body.some(hidesQuery);
      default:
        return step.kind === "computed" && !step.isDdl;
    }
  };
  return queries.some(reads) || body.some(hidesQuery);
}

function unmodelled(what: string, command: string): Reading {
  return { kind: "query", select: { ...NO_QUERY, unmodelled: [what] }, command };
}
