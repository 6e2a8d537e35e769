/** Runs PostgreSQL's grammar on one statement, with psql's placeholders and with offsets in UTF-16. */
import { hasSqlDetails, type Node, parseSync } from "libpg-query";
import { tokens } from "./tokens";

export interface Tree {
  root: Node | undefined;
  /** The names of `:name` placeholders, by the location that their nodes have. */
  placeholders: ReadonlyMap<number, string>;
}

export interface Failure {
  message: string;
  offset: number;
}

export function runGrammar(text: string): Tree | Failure {
  const nul = text.indexOf("\0");
  if (nul >= 0) return { message: "invalid NUL character", offset: nul };
  const { sql, placeholders } = withoutPlaceholders(text);
  try {
    return { root: parseSync(sql).stmts?.[0]?.stmt, placeholders };
  } catch (error) {
    const offset = utf16Offset(sql, hasSqlDetails(error) ? (error.sqlDetails?.cursorPosition ?? 0) : 0);
    const written = /^:\S[\w']*/.exec(text.slice(offset))?.[0] ?? STAND_IN;
    const message = (error instanceof Error ? error.message : String(error)).replace(STAND_IN, () => written);
    return { message: abridged(message), offset };
  }
}

const STAND_IN = "$0";
const encoder = new TextEncoder();

/** Each placeholder becomes a parameter of the same length, so that nothing moves. */
function withoutPlaceholders(text: string): { sql: string; placeholders: Map<number, string> } {
  const placeholders = new Map<number, string>();
  let sql = "";
  let bytes = 0;
  for (const { kind, start, end } of text.includes(":") ? tokens(text) : []) {
    if (kind !== "placeholder") continue;
    const before = text.slice(sql.length, start);
    bytes += encoder.encode(before).length;
    placeholders.set(bytes, text.slice(start + 1, end).replaceAll("'", ""));
    sql += before + STAND_IN.padEnd(end - start);
    bytes += end - start;
  }
  return { sql: sql + text.slice(sql.length), placeholders };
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
