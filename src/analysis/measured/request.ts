/** What is sent to a server to measure a query, and what comes back. Both are plain data. */
import { isSetting, SETTINGS, type Assignments } from "../../settings/settings";
import { runGrammar } from "../../sql/grammar";
import { placeholdersIn, STAND_IN } from "../../sql/placeholders";
import type { Term } from "../../sql/syntax";
import { tokens } from "../../sql/tokens";
import { literalOf, withTypicalValues } from "../parameters/typical";
import type { Query } from "../script";
import { compareMeasured, type MeasuredComparison, type MeasuredOptions } from "./comparison";
import { readPlans } from "./pasted";
import { MeasureError } from "./plan";

export interface Measurable {
  /** One SELECT, with its parameters' values written in. Show it when asking for confirmation. */
  sql: string;
  /** Those of the query's settings that a session may change. */
  settings: Assignments;
}

export interface ServerRun {
  /** EXPLAIN's JSON. */
  explain: string;
  /** "18.6" */
  version: string;
  /** The settings that it ran under. */
  assignments: Assignments;
  notes: string[];
}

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
  return {
    sql,
    settings: [...new Map(assignments)].filter(([name]) => isSetting(name) && SETTINGS[name].effect === "session"),
  };
}

export function compareRun(query: Query, run: ServerRun, options: MeasuredOptions = {}): MeasuredComparison {
  const comparison = compareMeasured(query, { ...readPlans(run.explain)[0]!, settings: run.assignments }, options);
  return { ...comparison, notes: [...run.notes, ...comparison.notes] };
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
