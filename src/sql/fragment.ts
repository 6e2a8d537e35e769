/** SQL that stands outside a statement: a lone expression, a backslash command, a hint. */
import { runGrammar } from "./grammar";
import { bodiesOf, bodyOf } from "./tree/nodes";
import { readStatement } from "./tree/statements";
import type { Statement, Term } from "./syntax";
import { tokens } from "./text/tokens";
import { Unsupported } from "../common/unsupported";

/** Throws Unsupported unless the text is exactly one expression. */
export function parseTerm(text: string): Term {
  const parsed = runGrammar(`SELECT ${text}`);
  if ("message" in parsed) throw new Unsupported(parsed.message);
  const raw = bodyOf("SelectStmt", parsed.root) ?? {};
  const [target, ...others] = bodiesOf("ResTarget", raw.targetList);
  const hasClauses = Object.keys(raw).some((key) => !["targetList", "limitOption", "op"].includes(key));
  const hasSemicolon = Array.from(tokens(text)).some(({ start }) => text[start] === ";");
  const statement = readStatement(parsed);
  if (
    !target ||
    target.name !== undefined ||
    others.length > 0 ||
    hasClauses ||
    hasSemicolon ||
    statement.kind !== "select"
  ) {
    throw new Unsupported(`"${text}" is not a single expression`);
  }
  return statement.select.targets[0]!.term;
}

/** Of psql's and pgbench's commands, only `\set`, `\if`, `\i` and `\copy` bear on a prediction. */
export function readCommand(text: string): Statement {
  if (/^\\if\s/.test(text)) return { kind: "conditional" };
  const [, name, value] = /^\\set\s+(\S+)(.*)$/s.exec(text.replace(/\\\r?\n/g, "\n")) ?? [];
  if (name !== undefined) return { kind: "variable", name: parameterName(name), value: variableValue(value!.trim()) };
  const [, relative, quoted, bare] =
    /^\\(?:i|include|(ir|include_relative))\s+(?:'((?:[^']|'')+)'|([^\s;]+))/.exec(text) ?? [];
  const path = quoted?.replaceAll("''", "'") ?? bare;
  if (path !== undefined) return { kind: "include", path, relative: relative !== undefined };
  const [, table, inline] = /^\\copy\s+([^(\s].*?)\sfrom\s+(stdin\b.*)?/is.exec(text) ?? [];
  const parsed = table !== undefined && runGrammar(`COPY ${table} FROM ${inline ?? "'file'"}`);
  return parsed && "root" in parsed ? readStatement(parsed) : { kind: "ignored" };
}

/** `1` and `$1` name one parameter, and so do `id`, `:id` and `@id`. */
export function parameterName(written: string): string {
  return written.replace(/^[:@]/, "").replace(/^\d+$/, "$$$&");
}

/** To pgbench the value is an expression and to psql it is text, so bare words and dates are taken for text. */
export function variableValue(text: string): Term {
  if (/^\d{4}-\d\d-\d\d/.test(text)) return { kind: "string", text };
  try {
    const term = parseTerm(text);
    // psql drops one pair of quotes, so '''a''' is the literal 'a'.
    if (term.kind === "string" && /^'.*'$/s.test(term.text)) return parseTerm(term.text);
    if (!namesColumn(term)) return term;
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
  }
  return { kind: "string", text };
}

function namesColumn(term: Term): boolean {
  return term.kind === "name" || (term.kind === "operator" && term.args.some(namesColumn));
}

/** As sqlc, yesql and aiosql write it, as HugSQL does, and as PgTyped does. */
const QUERY_NAME = /^[\s*]*(?:name:|:name|@name)\s+([\w./-]+)/;

export function readHint(comment: string): Statement | undefined {
  const body = comment.slice(2, comment.startsWith("/*") ? -2 : undefined);
  const name = QUERY_NAME.exec(body)?.[1];
  if (name !== undefined) return { kind: "annotation", name };
  const prefix = /^\s*scanlens(?:\s+v(\d+))?:/i.exec(body);
  if (!prefix) return undefined;
  const text = body.slice(prefix[0].length).trim();
  // A table may be called "excuse" too, and then its hint has options.
  if (/^excuse\b(?!\.|\s+\w+=)/i.test(text)) return { kind: "annotation", excused: true };
  if (/^(calls|max-[\w-]+)\s*=/i.test(text))
    return { kind: "annotation", options: text.replace(/\s*=\s*/g, "=").split(/[\s,]+(?=[\w-]+=)/) };
  return { kind: "hint", version: Number(prefix[1] ?? 1), text };
}
