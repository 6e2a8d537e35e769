/** Text to statements. Half-typed SQL is normal input: it becomes a syntaxError, and the rest is still read. */
import { loadModule } from "libpg-query";
import { readCommand, readHint } from "./fragment";
import type { Failure, Tree } from "./grammar";
import { type Place, placeFinder } from "./lines";
import { statementAt } from "./split";
import { readStatement } from "./statements";
import type { Located, Statement } from "./syntax";
import { type Token, tokens } from "./tokens";

export { parseTerm } from "./fragment";

export function loadParser(): Promise<void> {
  return loadModule();
}

/** A span runs from a statement's first token to its last, without the semicolon. Needs `loadParser` first. */
export function parseScript(text: string): Located[] {
  const script: Located[] = [];
  const placeOf = placeFinder(text);
  const add = (statement: Statement | undefined, start: number, end: number): void => {
    if (statement)
      script.push({ statement, text: text.slice(start, end), span: { start, end, line: placeOf(start).line } });
  };
  const addHint = ({ start, end }: Token): void => add(readHint(text.slice(start, end)), start, end);

  for (let [token] = tokens(text); token;) {
    const { kind, start } = token;
    let { end } = token;
    if (kind === "comment") {
      addHint(token);
    } else if (kind === "command") {
      if (text[start + 1] !== ";")
        add(
          guarded(() => readCommand(text.slice(start, end)), { kind: "ignored" }),
          start,
          end,
        );
    } else if (text[start] !== ";") {
      const piece = statementAt(text, start);
      end = piece.end;
      piece.comments.forEach(addHint);
      add(
        statementOf(piece.parsed, text.slice(start, end), (offset) => placeOf(start + offset)),
        start,
        end,
      );
    }
    [token] = tokens(text, hasInlineData(text.slice(start, end)) ? inlineDataEnd(text, end) : end);
  }
  return script;
}

function statementOf(parsed: Tree | Failure, text: string, placeOf: (offset: number) => Place): Statement {
  const syntaxError = ({ message, offset }: Failure): Statement => ({
    kind: "syntaxError",
    message,
    ...placeOf(offset),
    looksLikeQuery: /^[\s(]*(select|with|table|explain)\b/i.test(text),
  });
  if ("message" in parsed) return syntaxError(parsed);
  return guarded(() => readStatement(parsed), syntaxError({ message: "stack depth limit exceeded", offset: 0 }));
}

/** The grammar accepts trees that are deeper than JavaScript's stack. */
function guarded(read: () => Statement, tooDeep: Statement): Statement {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) return tooDeep;
    throw error;
  }
}

function hasInlineData(statement: string): boolean {
  return /^\\?copy\b/i.test(statement) && /\bfrom\s+stdin\b/i.test(statement);
}

/** The rows of COPY FROM stdin end at a line that holds `\.`. Without one, the client is taken to supply them. */
function inlineDataEnd(text: string, start: number): number {
  const boundary = /^\\\.$|^\\?copy\b.*\bfrom stdin\b/gim;
  boundary.lastIndex = start;
  return boundary.exec(text)?.[0] === "\\." ? boundary.lastIndex : start;
}
