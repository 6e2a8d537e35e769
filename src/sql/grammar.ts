/**
 * Runs PostgreSQL's own parser (libpg-query) on one statement. Placeholders such as `:id` are first rewritten to a form
 * that it accepts, and an error's position is mapped back to the text as it was written.
 */
import { hasSqlDetails, type Node, parseSync } from "libpg-query";
import { beyondLimit, MAX_STATEMENT_BYTES } from "./limits";
import { placeholdersIn, STAND_IN, type Replacement } from "./text/placeholders";

export interface Tree {
  root: Node | undefined;
  /** The names of placeholders other than `$1`, by the location that their nodes have. */
  placeholders: ReadonlyMap<number, string>;
}

export interface Failure {
  message: string;
  offset: number;
}

export const TOO_DEEP: Failure = { message: "the statement is nested too deeply", offset: 0 };

export function runGrammar(text: string): Tree | Failure {
  if (text.length > MAX_STATEMENT_BYTES) return { message: beyondLimit("statement", MAX_STATEMENT_BYTES), offset: 0 };
  const nul = text.indexOf("\0");
  if (nul >= 0) return { message: "invalid NUL character", offset: nul };
  const replacements = placeholdersIn(text);
  const { sql, placeholders } = respelled(text, replacements);
  try {
    return { root: parseSync(sql).stmts?.[0]?.stmt, placeholders };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    if (/^(memory exhausted|stack depth|maximum call stack)/i.test(message)) return TOO_DEEP;
    const cursor = utf16Offset(sql, hasSqlDetails(error) ? (error.sqlDetails?.cursorPosition ?? 0) : 0);
    const { start, end } = writtenAt(cursor, replacements);
    return { message: abridged(message.replace(STAND_IN, () => text.slice(start, end) || STAND_IN)), offset: start };
  }
}

const encoder = new TextEncoder();

function respelled(text: string, replacements: readonly Replacement[]): Pick<Tree, "placeholders"> & { sql: string } {
  const placeholders = new Map<number, string>();
  let [sql, bytes, reached] = ["", 0, 0];
  for (const { start, end, name, sql: spelling } of replacements) {
    const piece = text.slice(reached, start) + spelling;
    bytes += encoder.encode(piece).length;
    if (name !== undefined) placeholders.set(bytes - spelling.length + spelling.indexOf(STAND_IN), name);
    [sql, reached] = [sql + piece, end];
  }
  return { sql: sql + text.slice(reached), placeholders };
}

/** From an offset in the respelled text to the placeholder that was written there, or else to an empty span. */
function writtenAt(offset: number, replacements: readonly Replacement[]): { start: number; end: number } {
  for (const { start, end, sql } of replacements) {
    if (offset < start) break;
    if (offset < start + sql.length) return { start, end };
    offset += end - start - sql.length;
  }
  return { start: offset, end: offset };
}

function utf16Offset(text: string, codePoints: number): number {
  let offset = 0;
  for (let i = 0; i < codePoints && offset < text.length; i++) offset += text.codePointAt(offset)! > 0xffff ? 2 : 1;
  return offset;
}

/** The message quotes the offending token, and an unclosed string is as long as the file. */
function abridged(message: string): string {
  const head = /^.{0,120}/u.exec(message)![0];
  return head === message ? message : `${head}..."`;
}
