/** The functions that queries may call. A body can hold a key or a password, so by default its strings are left out. */
import type { Session } from "../session";
import { literal } from "./relations";
import { tokens } from "../../sql/text/tokens";
import { HIDDEN_LITERAL } from "../../expression/bind";

/** An extension's functions come with it. */
const FUNCTIONS = `
  SELECT pg_get_functiondef(p.oid) AS definition, prosrc AS source, lanname IN ('sql', 'plpgsql') AS "isRead"
  FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
  WHERE prokind = 'f' AND prorettype <> 'event_trigger'::regtype
    AND nspname !~ '^pg_' AND nspname <> 'information_schema' AND (cardinality($1::text[]) = 0 OR nspname = ANY ($1))
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e')
  ORDER BY p.oid`;

/** Strings that are names, spans of time or bare wildcards say how a query runs, and are no data. */
const NAME_FOLLOWS = /(\bcurrent_setting\s*\(|\binterval|\bdate_trunc\s*\(|->>?)\s*$/i;
const TYPE_FOLLOWS = /^\s*::\s*(interval|regconfig|regclass)\b/i;
const NO_DATA = /^'(%?|INSERT|UPDATE|DELETE|\{\}|\[\])'$/;
const STRING = /^([en]?'|u&'|\$\w*\$)/i;
/** Enough of the text beside a string to see those. */
const CONTEXT_LENGTH = 40;

export async function functionStatements(
  session: Session,
  schemas: readonly string[],
  showsStrings: boolean,
): Promise<string[]> {
  const rows = await session.rows<{ definition: string; source: string; isRead: boolean }>(FUNCTIONS, [schemas]);
  const shown = showsStrings ? (code: string) => code : withoutStrings;
  return rows.map(({ definition, source, isRead }) => {
    const bodyStart = source === "" ? -1 : definition.search(/\nAS [$']/);
    if (bodyStart < 0) return `${shown(definition).trimEnd()};`;
    return `${shown(definition.slice(0, bodyStart))}\nAS ${literal(isRead ? shown(source) : "")};`;
  });
}

/** The code without its comments, and with HIDDEN_LITERAL for each string. */
export function withoutStrings(code: string): string {
  let [result, reached] = ["", 0];
  for (const { kind, start, end } of tokens(code)) {
    const text = code.slice(start, end);
    const isKept =
      NO_DATA.test(text) ||
      NAME_FOLLOWS.test(code.slice(Math.max(0, start - CONTEXT_LENGTH), start)) ||
      TYPE_FOLLOWS.test(code.slice(end, end + CONTEXT_LENGTH));
    if (kind !== "comment" && (!STRING.test(text) || isKept)) continue;
    result += code.slice(reached, start) + (kind === "comment" ? " " : literal(HIDDEN_LITERAL));
    reached = end;
  }
  return result + code.slice(reached);
}
