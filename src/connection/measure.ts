/** Runs one SELECT under EXPLAIN (ANALYZE, BUFFERS), unless it could leave something behind. */
import type { Measurable, ServerRun } from "../workspace";
import type { Assignments } from "../settings/settings";
import { LiveError } from "./error";
import { readSettings } from "./server-settings";
import { withSession, type Session, type SessionOptions } from "./session";
import { volatileCalls, type VolatileCall } from "./volatile";

export interface MeasureOptions extends SessionOptions {
  /** Volatile functions that the query may call, as `name` or `schema.name`. */
  allowedFunctions?: readonly string[];
}

/** The front end adds how to allow them. */
export class VolatileError extends LiveError {
  constructor(calls: readonly VolatileCall[]) {
    const named = calls.map(
      ({ schema, name, through }) => `${schema}.${name}${through ? ` (through ${through})` : ""}`,
    );
    const kind = calls.length === 1 ? "a volatile function" : "volatile functions";
    super("rejected", `the query calls ${kind}, whose effects a rollback may not undo: ${named.join(", ")}`);
  }
}

const FIRST_WITH_SERIALIZE = 170000;
const FIRST_WITH_IO_OPTION = 190000;

/** The query really runs, so ask the user first. */
export function measureOnServer({ sql, settings, context }: Measurable, options: MeasureOptions): Promise<ServerRun> {
  return withSession(options, async (session) => {
    // Our parser read the text with this on.
    await session.set({ standard_conforming_strings: "on" });
    // Only some users may ask for timings, and the comparison says when there are none.
    await trySetting(session, [["track_io_timing", "on"]]);
    const notes = [...(await trySetting(session, settings)), ...(await trySetting(session, context))];
    const server = await readSettings(session);
    const calls = await volatileCalls(session, sql, options.allowedFunctions ?? []);
    if (calls.length > 0) throw new VolatileError(calls);
    const tables = await tablesOf(session, sql);
    const flags = [
      // Reading the clock for each row would slow the very time that is compared.
      "ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON",
      // SERIALIZE also times the conversion of each row to text, which is not predicted. So it needs a cause.
      session.version >= FIRST_WITH_SERIALIZE && tables.some(({ hasToast }) => hasToast) && "SERIALIZE",
      session.version >= FIRST_WITH_IO_OPTION && "IO",
    ].filter(Boolean);
    options.onProgress?.({ text: "Running the query", share: 0.1 });
    const explain = await explained(session, `(${flags.join(", ")})\n${sql}`);
    return { explain, tables, ...server, notes: [...server.notes, ...notes] };
  });
}

/** Those that the plan scans. */
async function tablesOf(session: Session, sql: string): Promise<ServerRun["tables"]> {
  // A read-only transaction lets EXPLAIN ANALYZE create a table. A cursor's grammar admits nothing but a plain SELECT.
  const plan = await explained(session, `(VERBOSE, FORMAT JSON) DECLARE scanlens NO SCROLL CURSOR FOR\n${sql}`);
  const names = Array.from(
    plan.matchAll(/"Relation Name":("(?:[^"\\]|\\.)*"),"Schema":("(?:[^"\\]|\\.)*")/g),
    ([, name, schema]) => `{"name":${name!},"schema":${schema!}}`,
  );
  return session.rows(
    `SELECT DISTINCT schema, name, coalesce(pg_catalog.pg_relation_size(reltoastrelid) > 0, false) AS "hasToast"
     FROM pg_catalog.json_to_recordset($1) AS scanned (schema pg_catalog.name, name pg_catalog.name)
     JOIN pg_catalog.pg_namespace n ON nspname = schema
     JOIN pg_catalog.pg_class ON relnamespace = n.oid AND relname = name`,
    [`[${names.join(",")}]`],
  );
}

async function explained(session: Session, rest: string): Promise<string> {
  const [row] = await session.rows<{ "QUERY PLAN": unknown }>(`EXPLAIN ${rest}`);
  return JSON.stringify(row!["QUERY PLAN"]);
}

/** Sets what the server allows, and gives a sentence on each that it does not. */
async function trySetting(session: Session, settings: Assignments): Promise<string[]> {
  if (settings.length === 0) return [];
  const change = (): Promise<void> => session.set(Object.fromEntries(settings));
  const refusal = await session.attempt(change);
  if (!(refusal instanceof LiveError)) return change().then(() => []);
  if (settings.length === 1) return [`${settings[0]![0]} could not be set: ${refusal.message}.`];
  const notes = [];
  for (const setting of settings) notes.push(...(await trySetting(session, [setting])));
  return notes;
}
