/** What is sent to a server to measure a query, and what comes back. Both are plain data. */
import { quoteIdentifier } from "../../expression/identifier";
import { isSetting, SETTINGS, type Assignments } from "../../settings/settings";
import { runGrammar } from "../../sql/grammar";
import { placeholdersIn, STAND_IN } from "../../sql/text/placeholders";
import type { Term } from "../../sql/syntax";
import { tokens } from "../../sql/text/tokens";
import { literalOf, withTypicalValues } from "../parameters/typical";
import type { Options } from "../predict";
import type { Query } from "../script/query";
import { compareOwnPlan, type MeasuredComparison } from "./comparison";
import { readPlans } from "./pasted";
import { MeasureError } from "./plan";
import { findTable } from "../../schema/catalog";

export interface Measurable {
  /** One SELECT, with its parameters' values written in. */
  sql: string;
  /** Those of the query's settings that a session may change. */
  settings: Assignments;
  /** The SETs above it that decide what its names and literals mean, and which rows its policies show. */
  context: Assignments;
  /** The context and the SELECT, to show when asking for confirmation. */
  script: string;
}

export interface ServerRun {
  /** EXPLAIN's JSON. */
  explain: string;
  /** "18.6" */
  version: string;
  /** The settings that it ran under. */
  assignments: Assignments;
  /** Those that the plan scans. */
  tables: { schema: string; name: string; hasToast: boolean }[];
  notes: string[];
}

/** A name with a dot is an application's or an extension's own. */
const CONTEXT = /^(search_path|role|timezone|datestyle|intervalstyle|default_text_search_config|.+\..+)$/;

/** Throws MeasureError for anything but a SELECT that only reads. */
export function measurable(query: Query): Measurable {
  const { statement, text, body = text, assignments } = query;
  if (statement.kind === "syntaxError") throw new MeasureError(`${statement.message} (line ${statement.line})`);
  const sql = withValues(withoutExplain(body), { ...query, ...withTypicalValues(query, statement.select) });
  const parsed = runGrammar(sql);
  const tree = "root" in parsed ? JSON.stringify(parsed.root) : "";
  if (
    !tree.startsWith('{"SelectStmt"') ||
    /[{,]"((Insert|Update|Delete|Merge)Stmt|intoClause|lockingClause)":/.test(tree)
  )
    throw new MeasureError("only a SELECT that writes and locks nothing can be measured");
  const context = contextOf(query);
  return {
    sql,
    settings: [...new Map(assignments)].filter(([name]) => isSetting(name) && SETTINGS[name].effect === "session"),
    context,
    script: scriptOf(context, sql),
  };
}

function contextOf({ unmodelled }: Query): Assignments {
  return unmodelled.flatMap(([name, value]): Assignments => {
    if (name !== "search_path") return CONTEXT.test(name) ? [[name, value]] : [];
    const schemas = value.split(",").flatMap((schema) => schema.trim().replace(/^"|"$/g, "") || []);
    // A dump empties the path for its own statements, and the prediction then looks in every schema.
    return schemas.length > 0 ? [[name, schemas.map(quoteIdentifier).join(", ")]] : [];
  });
}

function scriptOf(context: Assignments, sql: string): string {
  const shown = (name: string, value: string): string =>
    name === "search_path" ? value : `'${value.replaceAll("'", "''")}'`;
  return [...context.map(([name, value]) => `SET ${name} = ${shown(name, value)};`), `${sql};`].join("\n");
}

export function compareRun(query: Query, run: ServerRun, options: Options = {}): MeasuredComparison {
  const comparison = compareOwnPlan(query, { ...readPlans(run.explain)[0]!, settings: run.assignments }, options);
  return { ...comparison, notes: [...otherSchemas(query, run), ...run.notes, ...comparison.notes] };
}

/** The role's own search_path is not in the files, so a bare name may mean another table there. */
function otherSchemas({ statement, catalog }: Query, { tables }: ServerRun): string[] {
  const names = statement.kind === "select" ? statement.select.tables : [];
  const notes = names.flatMap((written) => {
    const ours = findTable(catalog, written);
    const theirs = tables.filter(({ name }) => name === written.name).map(({ schema }) => schema);
    if (!ours || theirs.length === 0 || theirs.includes(ours.schema)) return [];
    return `The server read ${theirs[0]!}.${ours.name}, but the prediction is for ${ours.schema}.${ours.name}. If they differ, SET search_path above the query.`;
  });
  return [...new Set(notes)];
}

/** Drops a leading EXPLAIN and its options. */
function withoutExplain(text: string): string {
  return text.replace(
    /^explain\s*(?:\((?!\s*(?:select|with|table|values|\())[^()]*\)|(?:\s*(?:analy[sz]e|verbose)\b)*)\s*/i,
    "",
  );
}

function withValues(text: string, { variables, nowUs }: Pick<Query, "variables" | "nowUs">): string {
  const { parameter } = variables.draw(0, 1, nowUs);
  const numbered = Array.from(tokens(text)).flatMap(({ kind, start }) => {
    const name = kind === "other" && text[start] === "$" ? /^\$\d+/.exec(text.slice(start, start + 8))?.[0] : undefined;
    return name === undefined ? [] : { start, end: start + name.length, name, sql: STAND_IN };
  });
  return [...placeholdersIn(text), ...numbered]
    .sort((a, b) => b.start - a.start)
    .reduce((sql, { start, end, name, sql: pattern }) => {
      const value = name === undefined ? "" : valueOf(name, parameter(name));
      return sql.slice(0, start) + pattern.replace(STAND_IN, () => value) + sql.slice(end);
    }, text);
}

function valueOf(name: string, term: Term | undefined): string {
  const literal = term && literalOf(term);
  if (literal !== undefined) return literal.startsWith("-") ? `(${literal})` : literal;
  throw new MeasureError(
    `to measure the query, give ${name} a number or a quoted value with \\set, or write one in its place`,
  );
}
