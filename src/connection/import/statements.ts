/** Saves a server's pg_stat_statements for the current database, as CSV with no literals. */
import { tokens } from "../../sql/text/tokens";
import { quoteIdentifier } from "../../expression/identifier";
import { LiveError } from "../error";
import { checkReplaceable, replaceFile, type Objection } from "../replace";
import { withSession, type SessionOptions } from "../session";

const HEADER = "calls,query\n";
/** A shorter number may be a position in ORDER BY, or a type's length. The server has replaced the others that it knows of. */
const LONG_NUMBER = /^\d{4,}$/;

const notOurs: Objection = (text) => (text.startsWith(HEADER) ? undefined : "it is not a list of statements");

/** Returns how many there were. Other roles' statements show only to a member of pg_read_all_stats. */
export async function importStatements(path: string, options: SessionOptions): Promise<number> {
  await checkReplaceable(path, notOurs);
  const rows = await withSession(options, async (session) => {
    const [extension] = await session.rows<{ schema: string }>(
      "SELECT nspname AS schema FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'pg_stat_statements'",
    );
    if (!extension)
      throw new LiveError(
        "rejected",
        "this database has no pg_stat_statements; run CREATE EXTENSION pg_stat_statements",
      );
    // A statement that runs inside a function or a trigger is predicted with its caller.
    return session.rows<{ calls: string; query: string }>(`
      SELECT sum(calls)::text AS calls, query FROM ${quoteIdentifier(extension.schema)}.pg_stat_statements s
      WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND to_jsonb(s) ->> 'toplevel' IS DISTINCT FROM 'false' AND query !~ '\\m(pg_[a-z_]+|information_schema)\\M'
      GROUP BY query ORDER BY sum(calls) DESC, query`);
  });
  const lines = rows
    .map(({ calls, query }) => ({ calls, sql: withoutLiterals(query) }))
    .filter(({ sql }) => /^[\s(]*(select|with|insert|update|delete|merge)\b/i.test(sql))
    .map(({ calls, sql }) => `${calls},"${sql.replaceAll('"', '""')}"\n`);
  await replaceFile(path, HEADER + lines.join(""), notOurs);
  return lines.length;
}

/** The server keeps comments, and now and then a text with its constants still in it. */
export function withoutLiterals(sql: string): string {
  let last = Math.max(0, ...[...sql.matchAll(/\$(\d{1,5})\b/g)].map(([, number]) => Number(number)));
  let [kept, done] = ["", 0];
  for (const { kind, start, end } of tokens(sql)) {
    const text = sql.slice(start, end);
    const isLiteral =
      /body|unclosed/.test(kind) ||
      (kind === "quoted" && !text.startsWith('"')) ||
      (LONG_NUMBER.test(text) && sql[start - 1] !== "$");
    if (kind !== "comment" && !isLiteral) continue;
    kept += sql.slice(done, start) + (isLiteral ? `$${++last}` : " ");
    done = end;
  }
  return (kept + sql.slice(done)).trim();
}
