/**
 * The calls with which pg_dump 18 restores statistics. They are most of a dump's text and have one plain form, so they
 * are read without the grammar, which would take ten times as long.
 */
import type { RestoreStatistics } from "../syntax";
import { quoteEnd } from "./tokens";

const CALL = /select\s+(?:\*\s*from\s+)?(?:pg_catalog\.)?pg_restore_(relation|attribute)_stats\s*\(\s*/iy;
const BARE = /[-+.\w]+/y;
const AFTER_ARGUMENT = /(?:\s*::\s*[\w.]+(?:\[\])?)?\s*([,)])\s*/y;

/** Undefined unless such a call begins at `start`, and all its arguments are constants. */
export function statisticsAt(text: string, start: number): { statement: RestoreStatistics; end: number } | undefined {
  let at = start;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const constant = (): string | undefined => {
    const escapes = /^e'/i.test(text.slice(at, at + 2));
    const quote = at + Number(escapes);
    if (text[quote] !== "'") return take(BARE)?.[0];
    const end = quoteEnd(text, quote, escapes);
    if (end === undefined) return undefined;
    const body = text.slice(quote + 1, (at = end) - 1);
    return escapes ? unescaped(body) : body.replaceAll("''", "'");
  };

  const of = take(CALL)?.[1]?.toLowerCase() as RestoreStatistics["of"] | undefined;
  const values = new Map<string, string>();
  while (of) {
    const name = constant();
    const value = name !== undefined && take(AFTER_ARGUMENT)?.[1] === "," ? constant() : undefined;
    const after = value === undefined ? null : take(AFTER_ARGUMENT);
    if (!after) break;
    values.set(name!, value!);
    if (after[1] === ",") continue;
    const relation = { schema: values.get("schemaname") ?? "public", name: values.get("relname") ?? "" };
    return { statement: { kind: "statistics", of, relation, values }, end: after.index + after[0].trimEnd().length };
  }
  return undefined;
}

const ESCAPE = /''|\\(?:u([\da-fA-F]{4})|(.))/gs;
const CONTROLS: Partial<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/** The body of an E'' string. An import writes a control character as \uXXXX. */
function unescaped(body: string): string {
  return body.replace(ESCAPE, (_, code: string | undefined, character: string | undefined = "'") =>
    code === undefined ? (CONTROLS[character] ?? character) : String.fromCharCode(parseInt(code, 16)),
  );
}
