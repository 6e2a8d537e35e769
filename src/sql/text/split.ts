/** Finds where a statement ends: at its semicolon, or where the next one begins if it is broken or has none. */
import type { Failure } from "../grammar";
import { tokens, type Token } from "./tokens";

export interface Piece<T> {
  end: number;
  /** The comments inside it. */
  comments: Token[];
  parsed: T | Failure;
}

/** A line that starts with a command's keyword, and so may start a statement. */
interface Opening {
  start: number;
  keyword: string;
  inQuotes: boolean;
}

interface Extent {
  end: number;
  comments: Token[];
  openings: Opening[];
  /** It stopped at its limit of openings, not at a semicolon. */
  partial: boolean;
}

const COMMANDS = `select with insert update delete merge create alter drop truncate explain set reset vacuum analyze
  cluster reindex copy begin commit rollback grant revoke prepare execute`.split(/\s+/);
const OPENING = new RegExp(String.raw`(?<=\n[ \t]{0,80})\b(?:${COMMANDS.join("|")})\b`, "gi");

/** `start` is the statement's first token. */
export function statementAt<T extends object>(
  text: string,
  start: number,
  parse: (sql: string) => T | Failure,
): Piece<T> {
  // A file without semicolons would be read to its end for each statement, so look only as far as it takes.
  for (let limit = 4; ; limit *= 4) {
    const { end, comments, openings, partial } = scanToSemicolon(text, start, limit);
    const parsed = parse(text.slice(start, end));
    const errorAt = "message" in parsed ? start + parsed.offset : undefined;
    if (partial && (errorAt ?? end) >= end) continue;
    const next = errorAt === undefined ? undefined : openings.find((at) => startsAnother(text, start, at, errorAt));
    if (next) {
      const before = scanToSemicolon(text.slice(0, next.start), start, Infinity);
      return { end: before.end, comments: before.comments, parsed: parse(text.slice(start, before.end)) };
    }
    if (!partial) return { end, comments, parsed };
  }
}

/**
 * Reads tokens up to the statement's semicolon, or until it has passed `limit` lines that might start another
 * statement.
 */
function scanToSemicolon(text: string, start: number, limit: number): Extent {
  const comments: Token[] = [];
  const openings: Opening[] = [];
  const endsStatement = semicolonRule(text.slice(start, start + 40));
  const margin = indentation(text, start);
  let end = start;
  let partial = false;
  for (const token of tokens(text, start)) {
    if (token.kind === "comment") {
      comments.push(token);
      continue;
    }
    if (token.kind === "command" || endsStatement(text.slice(token.start, token.end))) break;
    partial = openings.length >= limit;
    if (partial) break;
    if (token.start > start || token.kind !== "word") {
      for (const opening of openingsIn(text, token)) {
        if (indentation(text, opening.start) <= margin) openings.push(opening);
      }
    }
    end = token.kind === "unclosed" ? text.trimEnd().length : token.end;
  }
  return { end, comments: comments.filter((comment) => comment.start < end), openings, partial };
}

/** Only the body of a BEGIN ATOMIC and the actions of a rule hold semicolons. An unclosed parenthesis holds none. */
function semicolonRule(head: string): (token: string) => boolean {
  if (!/^create\s+(or\s+replace\s+)?(rule|function|procedure)\b/i.test(head)) return (token) => token === ";";
  const isRule = /^create\s+(or\s+replace\s+)?rule/i.test(head);
  const [opens, closes] = isRule ? [/^\($/, /^\)$/] : [/^(atomic|case)$/i, /^end$/i];
  let depth = 0;
  return (token) => {
    depth += Number(opens.test(token)) - Number(closes.test(token));
    return token === ";" && depth <= 0;
  };
}

function indentation(text: string, offset: number): number {
  let start = offset;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return offset - start;
}

/** Quoted text is searched too: a quote left open pairs up with the next one in the file. */
function openingsIn(text: string, { kind, start, end }: Token): Opening[] {
  if (kind !== "word" && kind !== "quoted" && kind !== "unclosed") return [];
  const from = kind === "word" ? Math.max(0, start - indentation(text, start) - 1) : start;
  if (kind === "word" && text[from] !== "\n") return [];
  return Array.from(text.slice(from, end).matchAll(OPENING), (match) => ({
    start: from + match.index,
    keyword: match[0].toLowerCase(),
    inQuotes: kind !== "word",
  }));
}

/**
 * In a statement that has a syntax error, whether this line begins the next statement. It does if the error is right
 * there, if a blank line comes before it, or if its keyword cannot continue what came before.
 */
function startsAnother(text: string, start: number, opening: Opening, errorAt: number): boolean {
  if (opening.inQuotes || opening.start === errorAt) return true;
  const before = text.slice(start, opening.start);
  const gap = before.slice(before.trimEnd().length);
  if (gap.split("\n").length > 2 || before.trimEnd().endsWith(";")) return true;
  const errorIsOnLaterLine = errorAt > opening.start && text.slice(opening.start, errorAt).includes("\n");
  return (
    !continues(before.trimEnd(), opening.keyword) && (!errorIsOnLaterLine || /^(select|create)$/.test(opening.keyword))
  );
}

/** Whether the keyword could be a clause of the statement so far, as SELECT is of INSERT and SET is of UPDATE. */
function continues(before: string, keyword: string): boolean {
  if (/(\(|\b(as|union|intersect|except|all|then|for))$/i.test(before.slice(-12))) return true;
  if (/^(with|explain|merge|prepare)\b/i.test(before)) return keyword !== "create";
  if (/^insert\b/i.test(before)) return /^(select|with|set|update)$/.test(keyword);
  if (/^(alter|update)\b/i.test(before)) return /^(set|reset|alter|drop|cluster)$/.test(keyword);
  return /^create\b/i.test(before) && /^(with|set|begin)$/.test(keyword);
}
