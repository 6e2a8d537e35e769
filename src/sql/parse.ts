/** Text to statements. Half-typed SQL is normal input: it becomes a syntaxError, and the rest is still read. */
import { contextOf, queryOf, readStatement } from "./tree/statements";
import { loadModule } from "libpg-query";
import { END_OF_DATA } from "./text/copy-data";
import { readCommand, readHint } from "./fragment";
import { runGrammar, TOO_DEEP, type Failure } from "./grammar";
import { placeFinder, type Place } from "./text/lines";
import { bodyOf } from "./tree/nodes";
import { readDoBlock, readFunctionBody } from "./tree/plpgsql";
import { statementAt } from "./text/split";
import { statisticsAt } from "./text/statistics";
import type { CopyData, Located, Select, Statement, Step } from "./syntax";
import { tokens, type Token } from "./text/tokens";
import { sourceOf, sqlSteps } from "./tree/functions";
import type { UtilityCommand } from "./utility-syntax";
import { readUtility } from "./tree/utility";
import { Unsupported } from "../common/unsupported";

export { parseTerm } from "./fragment";
export { queryOf } from "./tree/statements";

export type Parsed = Pick<Located, "statement" | "utility"> | Failure;

export function loadParser(): Promise<void> {
  return loadModule();
}

/** The comments with which goose, sql-migrate, dbmate, tern, MyBatis and Play part a migration from its undoing. */
const DOWN = /^--\s*(\+(goose|migrate)\s+down|migrate:down|-- create above \/ drop below|\/\/\s*@undo|!downs)\b/i;
const UP = /^--\s*(\+(goose|migrate)\s+up|migrate:up|!ups)\b/gim;

/**
 * A span runs from a statement's first token to its last, without the semicolon. Needs `loadParser` first. `parse` may
 * remember what `parseStatement` gave.
 */
export function parseScript(text: string, parse = parseStatement): Located[] {
  const script: Located[] = [];
  const placeOf = placeFinder(text);
  const add = (statement: Statement | undefined, start: number, end: number, utility?: UtilityCommand): void => {
    const span = { start, end, line: placeOf(start).line };
    if (statement) script.push({ statement, text: text.slice(start, end), span, ...(utility && { utility }) });
  };
  const addHint = ({ start, end }: Token): void => add(readHint(text.slice(start, end)), start, end);
  /** Gives the place to go on from. */
  const addWithData = (statement: Statement, start: number, end: number): number => {
    const { data, next } = statement.kind === "copy" ? inlineData(text, end) : { data: undefined, next: end };
    add(data === undefined ? statement : ({ ...statement, data } as Statement), start, end);
    return next;
  };

  const readFrom = (token: Token): number => {
    const { kind, start, end } = token;
    const written = text.slice(start, end);
    if (written === ";" || written === "\\;") return end;
    if (kind === "comment") {
      addHint(token);
      UP.lastIndex = end;
      return DOWN.test(written) ? (UP.exec(text)?.index ?? text.length) : end;
    }
    if (kind === "command")
      return addWithData(withinStack(() => readCommand(written)) ?? { kind: "ignored" }, start, end);
    const statistics = statisticsAt(text, start);
    if (statistics) return addWithData(statistics.statement, start, statistics.end);
    const piece = statementAt(text, start, parse);
    piece.comments.forEach(addHint);
    const { parsed } = piece;
    const statement =
      "statement" in parsed
        ? parsed.statement
        : syntaxError(parsed.message, placeOf(start + parsed.offset), text.slice(start, piece.end));
    if (!("utility" in parsed)) return addWithData(statement, start, piece.end);
    add(statement, start, piece.end, parsed.utility);
    return piece.end;
  };

  for (let [token] = tokens(text); token;) [token] = tokens(text, readFrom(token));
  return script;
}

export function parseStatement(text: string): Parsed {
  const tree = runGrammar(text);
  if ("message" in tree) return tree;
  const read = (): Statement => {
    if (bodyOf("DoStmt", tree.root)) return readDoBlock(text, parseInBlock);
    const statement = readStatement(tree);
    if (statement.kind !== "createFunction" || statement.body) return statement;
    return {
      ...statement,
      body: quotedBody(statement.language, sourceOf(bodyOf("CreateFunctionStmt", tree.root)!), text),
    };
  };
  const withUtility = (): Parsed => {
    const utility = readUtility(tree.root, contextOf(tree));
    return { statement: read(), ...(utility && { utility }) };
  };
  return withinStack(withUtility) ?? TOO_DEEP;
}

/** `source` is the text in the quotes, and `whole` the CREATE FUNCTION around it. */
function quotedBody(language: string, source: string, whole: string): Step[] | undefined {
  if (language === "plpgsql") return readFunctionBody(whole, parseInBlock);
  if (language !== "sql") return undefined;
  return sqlSteps(parseScript(source).flatMap(({ statement }) => (statement.kind === "hint" ? [] : statement)));
}

function parseInBlock(text: string): Statement {
  const parsed = parseStatement(text);
  return "statement" in parsed ? parsed.statement : syntaxError(parsed.message, { line: 1, column: 1 }, text);
}

const QUERY = /^[\s(]*(select|with|table|explain|insert|update|delete|merge|prepare|execute|declare|call|do)\b/i;
const NO_QUERY = /^(create|alter|drop|grant|revoke|comment|copy|set)\b/i;

/** A statement whose first word is mistyped still shows by its FROM that it reads a table. */
function syntaxError(message: string, place: Place, text: string): Statement {
  const looksLikeQuery = QUERY.test(text) || (!NO_QUERY.test(text) && /\bfrom\b/i.test(text));
  return { kind: "syntaxError", message, ...place, looksLikeQuery };
}

/** Undefined if the stack overflows. The grammar accepts trees that are too deep for our recursive readers. */
function withinStack<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The rows of COPY FROM stdin end at a line that holds `\.`. Without one, the client is taken to supply them. */
function inlineData(text: string, start: number): { data?: CopyData; next: number } {
  const boundary = new RegExp(String.raw`\n(?:(${END_OF_DATA})|\\?copy\b.*\bfrom stdin\b)`, "gi");
  boundary.lastIndex = start;
  const found = boundary.exec(text);
  if (!found?.[1]) return { next: start };
  const lines = text.slice(text.indexOf("\n", start) + 1, found.index + 1);
  return { data: { lines, rowsLeftOut: Number(found[2] ?? 0) }, next: boundary.lastIndex };
}

/** For a query that we have put together ourselves. */
export function parseQuery(text: string): Select {
  const parsed = parseStatement(text);
  if ("message" in parsed) throw new Unsupported(parsed.message);
  return queryOf(parsed.statement)!;
}
