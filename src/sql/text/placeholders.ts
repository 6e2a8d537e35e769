/**
 * The placeholders of psql, pgbench, JDBC, psycopg, sqlc and templates, respelled so that PostgreSQL's grammar accepts them.
 * `?`, `%` and `@` are operators too: they begin a placeholder only where an operand is due.
 */
import { NAME, tokens, type Token } from "./tokens";

export const STAND_IN = "$0";

export interface Replacement {
  start: number;
  end: number;
  sql: string;
  /** Of the parameter for which `sql` has a stand-in. */
  name?: string;
}

const BEFORE_OPERAND = new Set(
  `select distinct where having on and or not in like ilike to escape between symmetric from zone case when then else
  by limit offset first next for returning`.split(/\s+/),
);
/** A driver that pastes literals into the text can write `interval %s`, and pg_stat_statements shows `interval $1`. */
const TYPED_LITERAL = /^(interval|date|timestamp|timestamptz)$/;
/** Only these take parameters. In any other statement the same signs are operators' names. */
const TAKES_PARAMETERS =
  /^[\s(]*(select|with|values|insert|update|delete|merge|explain|prepare|execute|copy|call|declare)\b/i;

const POSITIONAL = /\?(\d*)|%[sbt]\b/y;
const NAMED = new RegExp(String.raw`%\((${NAME})\)[sbt]\b|(?<![<@^])@(${NAME})`, "iy");
/** Metabase, Redash and Jinja; Grafana and JavaScript; MyBatis. */
const TEMPLATE = new RegExp(String.raw`\{\{\s*(${NAME})(::\w+(?:\[\])?)?\s*\}\}|[$#]\{\s*(${NAME})\s*\}`, "iy");
const NUMBERED = /\$\d+/y;
const SQLC = new RegExp(String.raw`sqlc\s*\.\s*(n?arg|slice|embed)\s*\(\s*(?:'([^']*)'|("[^"]*"|${NAME}))\s*\)`, "iy");

export function placeholdersIn(text: string): Replacement[] {
  if (!/[:?%@{]|sqlc|(interval|date|timestamp(tz)?)\s*\$/i.test(text)) return [];
  const takesParameters = TAKES_PARAMETERS.test(text);
  const found: Replacement[] = [];
  let positions = 0;
  let previous: Token | undefined;
  for (const token of tokens(text)) {
    if (token.kind === "comment" || token.start < (previous?.end ?? 0)) continue;
    const word = previous?.kind === "word" ? text.slice(previous.start, previous.end).toLowerCase() : "";
    let next: Replacement | undefined;
    if (token.kind === "placeholder")
      next = parameter(token, text.slice(token.start + 1, token.end).replaceAll("'", ""));
    else if (!takesParameters) next = undefined;
    else if (token.kind === "word") next = sqlcCall(text, token);
    else if ("{$#".includes(text[token.start]!))
      next = templateParameter(text, token) ?? numberedLiteral(text, token, word);
    else if (awaitsOperand(text, previous, word, token)) next = driverParameter(text, token, () => ++positions);
    else next = doubledOperator(text, token);

    if (next?.name !== undefined && word === "in") next = { ...next, sql: `(${STAND_IN})` };
    if (next?.name !== undefined && TYPED_LITERAL.test(word))
      next = { ...next, start: previous!.start, sql: ` ${STAND_IN}::${word} ` };
    if (next) found.push(next);
    previous = next ? { ...token, kind: /^[?%]$/.test(next.sql) ? "other" : "placeholder", end: next.end } : token;
  }
  return found;
}

function parameter({ start, end }: Pick<Token, "start" | "end">, name: string): Replacement {
  return { start, end, name, sql: ` ${STAND_IN} ` };
}

function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

function awaitsOperand(text: string, previous: Token | undefined, word: string, { start }: Token): boolean {
  if (previous?.kind !== "other")
    return BEFORE_OPERAND.has(word) || (TYPED_LITERAL.test(word) && isPasted(text, start));
  return !/[\d)\].]/.test(text[previous.start]!) && !text.startsWith("@?", start - 1);
}

/** A column may be called `date`, and stand before an operator. */
function isPasted(text: string, start: number): boolean {
  return /^%[s(]/.test(text.slice(start, start + 2));
}

function driverParameter(text: string, { start }: Token, nextPosition: () => number): Replacement | undefined {
  const named = matchAt(NAMED, text, start);
  if (named) return parameter({ start, end: start + named[0].length }, named[1] ?? named[2]!);
  const [written, number] = matchAt(POSITIONAL, text, start) ?? [];
  if (written === undefined) return undefined;
  return parameter({ start, end: start + written.length }, `$${Number(number) || nextPosition()}`);
}

function templateParameter(text: string, { start }: Token): Replacement | undefined {
  const found = matchAt(TEMPLATE, text, start);
  if (!found) return undefined;
  const [written, name, cast = "", other] = found;
  return { start, end: start + written.length, name: name ?? other!, sql: ` ${STAND_IN}${cast} ` };
}

/** The grammar knows `$1`, but not after the name of a type. */
function numberedLiteral(text: string, { start }: Token, word: string): Replacement | undefined {
  const found = TYPED_LITERAL.test(word) ? matchAt(NUMBERED, text, start) : null;
  return found ? parameter({ start, end: start + found[0].length }, found[0]) : undefined;
}

/** JDBC writes jsonb's `?` as `??`, and psycopg writes `%` as `%%`. */
function doubledOperator(text: string, { start }: Token): Replacement | undefined {
  const pair = text.slice(start, start + 2);
  return pair === "??" || pair === "%%" ? { start, end: start + 2, sql: pair[0]! } : undefined;
}

function sqlcCall(text: string, { start }: Token): Replacement | undefined {
  const [written, macro = "", quoted, bare] = matchAt(SQLC, text, start) ?? [];
  if (written === undefined) return undefined;
  const end = start + written.length;
  const name = quoted ?? bare!;
  return macro.toLowerCase() === "embed"
    ? { start, end, sql: `${name}.*` }
    : parameter({ start, end }, name.replaceAll('"', ""));
}
