/** Just enough of PostgreSQL's and psql's lexers to tell code from quoted text, in input that may be half typed. */

export interface Token {
  /** A body is dollar-quoted. An unclosed quote or comment runs to the end of the text. */
  kind: "comment" | "quoted" | "body" | "unclosed" | "placeholder" | "command" | "word" | "other";
  start: number;
  end: number;
}

export const NAME = String.raw`[a-z_\x80-\uffff][\w\x80-\uffff]*`;
const SPACE = /[\s\ufeff]*/y;
const DOLLAR_TAG = new RegExp(String.raw`\$(?:${NAME})?\$`, "iy");

/** A colon that touches an operand, or opens a subscript, belongs to a cast or a slice. */
const PLACEHOLDER = String.raw`:(?<![\w:)\]'"]:|[\w\])](?<!\barray)\[:)(?:${NAME}|'${NAME}')`;

const PATTERNS: [Token["kind"], RegExp][] = [
  ["word", /[a-z_\x80-\uffff][\w$\x80-\uffff]*/iy],
  ["comment", /--[^\r\n]*/y],
  ["placeholder", new RegExp(PLACEHOLDER, "iy")],
  // pgbench continues a command after a backslash at the end of a line.
  ["command", /\\(?:;|[^\r\n]*(?:(?<=\\)\r?\n[^\r\n]*)*)/y],
  ["other", /\d+|[^]/y],
];

export function* tokens(text: string, from = 0): Generator<Token> {
  for (let start = matchEnd(SPACE, text, from)!; start < text.length;) {
    const token = tokenAt(text, start);
    yield token;
    start = matchEnd(SPACE, text, token.end)!;
  }
}

function matchEnd(pattern: RegExp, text: string, start: number): number | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

function tokenAt(text: string, start: number): Token {
  const closed = (kind: Token["kind"], end: number | undefined): Token =>
    end === undefined ? { kind: "unclosed", start, end: text.length } : { kind, start, end };
  const first = text.charAt(start);
  if (first === "'" || first === '"') return closed("quoted", quoteEnd(text, start, false));
  if ("(),;".includes(first)) return { kind: "other", start, end: start + 1 };
  if ("eE".includes(first) && text[start + 1] === "'") return closed("quoted", quoteEnd(text, start + 1, true));
  if (text.startsWith("/*", start)) return closed("comment", commentEnd(text, start));
  const tagEnd = first === "$" ? matchEnd(DOLLAR_TAG, text, start) : undefined;
  if (tagEnd !== undefined) {
    const closing = text.indexOf(text.slice(start, tagEnd), tagEnd);
    return closed("body", closing < 0 ? undefined : closing + tagEnd - start);
  }
  for (const [kind, pattern] of PATTERNS) {
    const end = matchEnd(pattern, text, start);
    if (end !== undefined) return { kind, start, end };
  }
  throw new Error("the last pattern matches any character");
}

export function quoteEnd(text: string, start: number, escapes: boolean): number | undefined {
  const quote = text[start]!;
  for (let i = start + 1; i < text.length; i++) {
    if (!escapes && (i = text.indexOf(quote, i)) < 0) break;
    if (text[i] === "\\") i++;
    else if (text[i] === quote && text[++i] !== quote) return i;
  }
  return undefined;
}

function commentEnd(text: string, start: number): number | undefined {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}
