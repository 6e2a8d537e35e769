/** Reads which queries a server has run, and how often: from an export of pg_stat_statements, or from a log. */
import { parse } from "csv-parse/sync";
import * as v from "valibot";
import { groupBy } from "../common/group-by";
import type { EmbeddedSql } from "../sql/syntax";
import { fingerprint } from "../sql/text/fingerprint";
import { tokens } from "../sql/text/tokens";
import { FileError } from "./read";

interface Call {
  sql: string;
  calls: number;
  line: number;
}

/** One entry of a log, in whatever format. */
interface Entry {
  message: string;
  detail?: string | undefined;
  line: number;
}

/** The calls of one statement that keep their own values. */
const MAX_VARIANTS = 400;
const QUERY = /^(\s|\(|--.*\n|\/\*[^]*?\*\/)*(select|with|insert|update|delete|merge|table)\b/i;
const CSVLOG = /^\d{4}-\d\d-\d\d [\d:.]+ [\w+:-]+,/;
const CSVLOG_MESSAGE_COLUMN = 13;
const SEVERITY = /\b(LOG|DETAIL|ERROR|STATEMENT|WARNING|NOTICE|HINT|CONTEXT|FATAL|DEBUG): {2}/;

/** Undefined if the text is in none of these formats, and so may be a script. Throws FileError. */
export function readCalls(text: string): EmbeddedSql[] | undefined {
  const calls = callsIn(text.trimStart().replaceAll("\r\n", "\n"))?.filter(({ sql }) => QUERY.test(sql));
  if (calls?.length === 0)
    throw new FileError("it has no query; a log needs log_min_duration_statement, log_statement or auto_explain");
  const groups = calls && [...groupBy(calls, ({ sql }) => fingerprint(sql)).values()];
  return groups?.flatMap((same) => {
    const kept = same.filter((_, at) => at % Math.ceil(same.length / MAX_VARIANTS) === 0);
    const comments = [`scanlens: calls=${(same.reduce((sum, each) => sum + each.calls, 0) / kept.length).toFixed(6)}`];
    return kept.map(({ sql, line }) => ({ sql, comments, span: { start: line, end: line + 1, line } }));
  });
}

const Exported = v.array(
  v.object({ query: v.nullable(v.string()), calls: v.union([v.number(), v.pipe(v.string(), v.trim(), v.digits())]) }),
);
const JsonEntry = v.object({ message: v.optional(v.string(), ""), detail: v.optional(v.string()) });

function callsIn(text: string): Call[] | undefined {
  const [header = ""] = text.split("\n", 1);
  try {
    if (text.startsWith("[") && !SEVERITY.test(header)) return exported(JSON.parse(text));
    if (text.startsWith("{"))
      return logged(
        text
          .split("\n")
          .flatMap((line, at) => (line.trim() ? { ...v.parse(JsonEntry, JSON.parse(line)), line: at + 1 } : [])),
      );
    if (CSVLOG.test(text))
      return logged(
        parse(text, { relax_column_count: true }).map((row, at) => ({
          message: row[CSVLOG_MESSAGE_COLUMN] ?? "",
          detail: row[CSVLOG_MESSAGE_COLUMN + 1],
          line: at + 1,
        })),
      );
    const delimiter = [",", "\t", ";"].find((each) =>
      ["query", "calls"].every((name) => header.replaceAll('"', "").split(each).includes(name)),
    );
    if (delimiter)
      return exported(parse(text, { columns: true, delimiter, relax_quotes: true, skip_empty_lines: true }));
    if (/\bcalls\s*\|.*\bquery\b|\bquery\s*\|.*\bcalls\b/.test(header))
      throw new FileError("it is a table as psql prints it; run psql with --csv");
    return SEVERITY.test(text) ? logged(stderrEntries(text)) : undefined;
  } catch (error) {
    throw new FileError((error as Error).message, { cause: error });
  }
}

function exported(rows: unknown): Call[] {
  return v
    .parse(Exported, rows)
    .map(({ query, calls }, at) => ({ sql: query ?? "", calls: Number(calls), line: at + 2 }));
}

/** A line that goes on from the one before begins with a tab. What precedes the severity is log_line_prefix. */
function stderrEntries(text: string): Entry[] {
  const entries: Entry[] = [];
  let line = 1;
  for (const written of text.split(/\n(?!\t)/)) {
    const found = SEVERITY.exec(written);
    const message = found ? written.slice(found.index + found[0].length).replaceAll("\n\t", "\n") : "";
    if (found?.[1] === "LOG") entries.push({ message, line });
    else if (found?.[1] === "DETAIL" && entries.length > 0) entries.at(-1)!.detail ??= message;
    line += written.split("\n").length;
  }
  return entries;
}

/** The steps parse and bind are left out, since their execute follows. So is auto_explain, where statements are logged too. */
function logged(entries: readonly Entry[]): Call[] {
  const statements = entries.flatMap(({ message, detail, line }) => {
    const [, sql] = /^(?:duration: [\d.]+ ms\s+)?(?:statement|execute (?!fetch )[^:]*): ([^]*)/.exec(message) ?? [];
    return sql === undefined ? [] : { sql: withValues(sql, detail), calls: 1, line };
  });
  if (statements.some(({ sql }) => QUERY.test(sql))) return statements;
  return entries.flatMap(({ message, line }) => {
    const [, json] = /^duration: [\d.]+ ms\s+plan:\s*\{\s*"Query Text": ("(?:[^"\\]|\\.)*")/.exec(message) ?? [];
    const [, plain, parameters] =
      /^duration: [\d.]+ ms\s+plan:\s*Query Text: ([^]*?)\n(?:Query (Parameters: .*)\n)?[^\n]*\((?:cost|actual)[= ]/.exec(
        message,
      ) ?? [];
    const sql = json === undefined ? plain : (JSON.parse(json) as string);
    return sql === undefined ? [] : { sql: withValues(sql, parameters), calls: 1, line };
  });
}

/** `detail` is "Parameters: $1 = '5', $2 = NULL". */
function withValues(sql: string, detail = ""): string {
  if (!/^parameters: /i.test(detail)) return sql;
  const values = new Map(
    [...detail.matchAll(/(\$\d+) = ('(?:[^']|'')*'|NULL)/g)].map(([, name, value]) => [name!, value!]),
  );
  const signs = new Set([...tokens(sql)].flatMap(({ kind, start }) => (kind === "other" ? start : [])));
  return sql.replace(/\$\d+/g, (name, at: number) => (signs.has(at) ? (values.get(name) ?? name) : name));
}

/** "script.sql@5", as pgbench takes it. */
export function weighted(given: string): [path: string, weight: number] {
  const [, path = given, weight = "1"] = /^(.+)@(\d+(?:\.\d+)?)$/.exec(given) ?? [];
  return [path, Number(weight)];
}
