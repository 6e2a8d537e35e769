/**
 * Joins the pieces of a program's string into SQL. A hole that the program fills in becomes a placeholder, if only a
 * value can stand there. Any other hole could change the query's structure, so the string is refused.
 */
import { tokens } from "../sql/text/tokens";
import { Unreadable } from "./escapes";
import type { Piece } from "./pieces";

const BEFORE_VALUE = /([=<>]|\b(limit|offset|i?like|between|between\s+\S+\s+and|(any|all)\s*\())\s*$/i;
/** After these, only a bound parameter is sure to be a value. Pasted text might be a list or a column. */
const BEFORE_BOUND_VALUE =
  /(\b(in|values|then|else)|\b(in|values)\s*\(([^()]|\([^()]*\))*|\w\(([^()]*,)?|[-+*/]|\|\|)\s*$/i;

export function sqlOf(pieces: readonly Piece[]): string {
  const names = new Map<string, string>();
  let sql = "";
  let closesQuote = false;
  for (const [at, piece] of pieces.entries()) {
    if (piece.kind === "text") {
      sql += closesQuote ? piece.text.slice(1) : piece.text;
      closesQuote &&= piece.text === "";
      continue;
    }
    const next = pieces.slice(at + 1).find((each) => each.kind === "hole" || each.text !== "");
    const after = next?.kind === "hole" ? "x" : (next?.text ?? "");
    const last = Array.from(tokens(sql)).at(-1);
    // '${name}' is a whole literal.
    closesQuote = last?.kind === "unclosed" && sql.slice(last.start) === "'" && /^'(?!')/.test(after);
    if (closesQuote) sql = sql.slice(0, -1);
    else if (!isValue(sql, after, piece.isBound) || last?.kind === "unclosed" || last?.kind === "comment")
      throw new Unreadable(
        `the query depends on ${piece.code.replace(/\s+/g, " ")}, which is known only when the program runs`,
      );
    if (!names.has(piece.code)) names.set(piece.code, nameFor(piece.code, [...names.values()]));
    sql += `${/[\s(]$/.test(sql) ? "" : " "}:${names.get(piece.code)!}`;
  }
  return sql;
}

function isValue(before: string, after: string, isBound: boolean): boolean {
  // A few words are enough, and keep the patterns quick on a long query.
  const end = before.slice(-200);
  return !/^[\w.(]/.test(after) && (BEFORE_VALUE.test(end) || (isBound && BEFORE_BOUND_VALUE.test(end)));
}

/** `id` for order.id, and with a number if that is taken. */
function nameFor(code: string, taken: readonly string[]): string {
  const base = /[a-z_]\w*(?=\)*$)/i.exec(code)?.[0] ?? "value";
  let name = base;
  for (let count = 2; taken.includes(name); count++) name = `${base}${count}`;
  return name;
}
