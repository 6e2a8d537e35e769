/** Finds the strings of a program that hold a query. */
import type { Node } from "@vscode/tree-sitter-wasm";
import type { EmbeddedSql } from "../sql/syntax";
import { Unreadable } from "./escapes";
import { descendantsOf, type Language } from "./languages";
import type { Parsers } from "./parsers";
import { checkFinished, isFragment, piecesOf, wholeOf, type Piece } from "./pieces";
import { sqlOf } from "./sql";

/** Most files fail this, and are then not parsed. */
const MAY_HAVE_QUERY = /\b(select[\s\\]|(insert|merge)\s+into|delete\s+from|update\s[^]{0,200}?\bset\s)/i;
const SQL_WORD = /\b(select|insert|update|delete|merge|from|where|order by|limit|returning)\b/i;
const LEADING_COMMENTS = /^(\s|\(|--.*\n|\/\*[^]*?\*\/)*/;
const QUERY =
  /^(select\s[^]*(\bfrom\s|\w\()|insert\s+into\s|merge\s+into\s|delete\s+from\s|update\s+(only\s+)?\S+\s+((as\s+)?\w+\s+)?set\s|with\s+(recursive\s+)?[\w"]+\s*(\([^)]*\)\s*)?as\s*((not\s+)?materialized\s*)?\()/i;
/** "Select an order from the list" has an article, and none of SQL's signs. */
const SENTENCE = /^[A-Za-z][a-z]+\b(?![^]*[*=_$])[^]*\b(an?|the|your|this|that)\s+(?!from\b|where\b)[a-z]/;

export async function queriesIn(parsers: Parsers, text: string, language: Language): Promise<EmbeddedSql[]> {
  return MAY_HAVE_QUERY.test(text) ? parsers.withTree(text, language, (root) => inTree(root, language)) : [];
}

function inTree(root: Node, language: Language): EmbeddedSql[] {
  const followed = new Set<string>();
  const literals = descendantsOf(root, language.literals).filter(({ text }) => SQL_WORD.test(text));
  const wholes = new Map(literals.map((literal) => [wholeOf(literal).id, literal]).reverse() as [number, Node][]);
  const found = [...wholes.values()].reverse().flatMap((literal) => {
    const whole = wholeOf(literal);
    const pieces = reasonOr(() => piecesOf(whole, language, (name) => followed.add(name)));
    const written = "reason" in pieces ? literal.text.replace(/^\W*(?=\w)/, "") : textOf(pieces);
    const start = written.replace(LEADING_COMMENTS, "");
    if (!QUERY.test(start) || SENTENCE.test(start)) return [];
    const sql = "reason" in pieces ? pieces : reasonOr(() => (checkFinished(whole), { sql: sqlOf(pieces) }));
    const span = {
      start: literal.startIndex,
      end: Math.max(literal.endIndex, whole.endIndex),
      line: whole.startPosition.row + 1,
    };
    return { whole, embedded: { span, comments: commentsAbove(whole), sql: written, ...sql } };
  });
  return found
    .filter(({ whole }) => !isFragment(whole, followed))
    .map(({ embedded }) => embedded)
    .sort((a, b) => a.span.start - b.span.start);
}

function textOf(pieces: readonly Piece[]): string {
  return pieces.map((piece) => (piece.kind === "text" ? piece.text : `\${${piece.code.replace(/\s+/g, "")}}`)).join("");
}

function reasonOr<Result>(read: () => Result): Result | { reason: string } {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return { reason: error.message };
    throw error;
  }
}

const BODY = /^(program|module|source_file|\w*block|\w+_body|body_statement|statement_list|declaration_list)$/;

/** Those for Scanlens that stand just above the string, or above its statement. */
function commentsAbove(whole: Node): string[] {
  const found: string[] = [];
  for (let node = whole; node.parent; node = node.parent) {
    for (let above = node.previousNamedSibling; above?.type.endsWith("comment"); above = above.previousNamedSibling)
      found.push(...(/\bscanlens:.*?(?=\*\/|$)/m.exec(above.text) ?? []));
    // A comment above the first statement of a body may be parsed as standing before that body.
    const { parent } = node;
    if (BODY.test(node.type) || (BODY.test(parent.type) && parent.startIndex < node.startIndex)) break;
  }
  return found;
}
