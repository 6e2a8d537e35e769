/**
 * Finds the SQL that a selection in a program's source stands for. However much of a string is selected, the whole
 * string is taken. Languages with no grammar here are read only if the string has no escapes or variables.
 */
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { tokens } from "../sql/text/tokens";
import type { Parsers } from "./parsers";
import { Unreadable } from "./escapes";
import { descendantsOf, LANGUAGES, type Language } from "./languages";
import { checkFinished, piecesOf, wholeOf } from "./pieces";
import { sqlOf } from "./sql";

const PROSE = ["plaintext", "markdown", "log"];
const SQL_WORD = /\b(select|with|insert|update|delete|merge|table|explain)\b/i;
const STARTS_AS_SQL =
  /^[\s(]*(--|\/\*|(select|with|insert|update|delete|merge|table|explain|set|begin|create|prepare)\b)/i;

interface Place {
  start: number;
  end: number;
}

/** The SQL that a selection stands for, and the statements before it in the same string. */
export type Selected = { before: string; sql: string } | { reason: string };

export async function readSelection(
  parsers: Parsers,
  text: string,
  languageId: string,
  place: Place,
): Promise<Selected> {
  const language = LANGUAGES[languageId];
  try {
    if (!language) return { before: "", sql: asWritten(text, place, PROSE.includes(languageId)) };
    const found = await parsers.withTree(text, language, (root) => inProgram(root, language, place));
    return found ?? { before: "", sql: text.slice(place.start, place.end) };
  } catch (error) {
    if (error instanceof Unreadable) return { reason: error.message };
    throw error;
  }
}

/** Undefined if the selection is in no string, as in a comment. */
function inProgram(root: TreeSitter.Node, language: Language, { start, end }: Place): Selected | undefined {
  const touched = descendantsOf(root, language.literals).filter(
    (node) => node.startIndex < end && start < node.endIndex,
  );
  const [first] = touched;
  if (!first) {
    if (root.descendantForIndex(start, end)?.type.endsWith("comment")) return undefined;
    throw new Unreadable("the selection holds no whole string. Select the string that has the query");
  }
  // A selected call may have other strings among its arguments.
  const queries = touched.filter(({ text }) => SQL_WORD.test(text));
  const whole = wholeOf(queries[0] ?? first);
  checkFinished(whole);
  if (queries.some((node) => wholeOf(node).startIndex >= whole.endIndex))
    throw new Unreadable("the selection holds several strings with SQL. Select one of them");
  const pieces = piecesOf(whole, language);
  const upTo = (offset: number): string =>
    pieces
      .map((piece) => (piece.kind === "text" ? piece.text.slice(0, Math.max(0, offset - piece.start)) : ""))
      .join("");
  // Such as a docstring with an example in it.
  if (!STARTS_AS_SQL.test(upTo(Infinity)) && pieces.every(({ kind }) => kind === "text") && whole.id === first.id)
    return { before: "", sql: upTo(end).slice(upTo(start).length) };
  return splitAt(sqlOf(pieces), semicolonsIn(upTo(start)).length);
}

function semicolonsIn(sql: string): number[] {
  return Array.from(tokens(sql)).flatMap(({ start, end }) => (sql[start] === ";" ? end : []));
}

function splitAt(sql: string, statementsBefore: number): Selected {
  const at = semicolonsIn(sql)[statementsBefore - 1] ?? 0;
  return { before: sql.slice(0, at), sql: sql.slice(at) };
}

/** Without a grammar, only a string that means just what it says is taken. */
function asWritten(text: string, { start, end }: Place, isProse: boolean): string {
  const selected = text.slice(start, end);
  const [, ownQuote, inside] = /^("""|'''|["'`])(.*)\1$/s.exec(selected.trim()) ?? [];
  const sql = inside ?? selected;
  if (isProse) return sql;
  const [before, after] = [text.slice(Math.max(0, start - 200), start), text.slice(end, end + 200)];
  const quote = ownQuote ?? /("""|'''|["'`])\s*$/.exec(before)?.[1] ?? "";
  const skipped = ownQuote ? "" : quote;
  const continues = new RegExp(String.raw`^\s*${skipped}\s*([+&\\]|\.\s|\.\.|<[<>]|\|\||${quote || "$^"})`);
  const isContinued = new RegExp(String.raw`([+&.\\]|[+.]=|<[<>]|\|\||${quote || "$^"})\s*[@$]*${skipped}\s*$`);
  const isJoined = quote !== "" && (sql.includes(quote) || continues.test(after) || isContinued.test(before));
  if (isJoined || /^\s*["']|\\|[#$]\{|'\$[a-z_]|'\{[a-z_]\w*\}'/i.test(sql))
    throw new Unreadable(
      "the string has escapes, variables or several pieces, which Scanlens reads only in JavaScript, TypeScript, Python, Go, Rust, Java, C# and Ruby. Copy the query into a SQL file",
    );
  return sql;
}
