/** Runs one SELECT under EXPLAIN (ANALYZE, BUFFERS). */
import type { Measurable, ServerRun } from "../analysis/measured";
import type { Assignments } from "../settings/settings";
import { LiveError } from "./error";
import { readSettings } from "./server-settings";
import { withSession, type Session, type SessionOptions } from "./session";

const FIRST_WITH_IO_OPTION = 190000;

/** The query really runs, so ask the user first. */
export function measureOnServer({ sql, settings }: Measurable, options: SessionOptions): Promise<ServerRun> {
  return withSession(options, async (session) => {
    // Our parser read the text with this on.
    await session.set({ standard_conforming_strings: "on" });
    // Only some users may ask for timings, and the comparison says when there are none.
    await trySetting(session, [["track_io_timing", "on"]]);
    const notes = await trySetting(session, settings);
    const server = await readSettings(session);
    // A read-only transaction lets EXPLAIN ANALYZE create a table. A cursor's grammar admits nothing but a plain SELECT.
    await session.rows(`EXPLAIN DECLARE scanlens NO SCROLL CURSOR FOR\n${sql}`);
    options.onProgress?.({ text: "Running the query", share: 0.1 });
    // Reading the clock for each row would slow the very time that is compared.
    const flags = `ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON${session.version >= FIRST_WITH_IO_OPTION ? ", IO" : ""}`;
    const [row] = await session.rows<{ "QUERY PLAN": unknown }>(`EXPLAIN (${flags})\n${sql}`);
    return { explain: JSON.stringify(row!["QUERY PLAN"]), ...server, notes: [...server.notes, ...notes] };
  });
}

/** Sets what the server allows, and gives a sentence on each that it does not. */
async function trySetting(session: Session, settings: Assignments): Promise<string[]> {
  const change = (): Promise<void> => session.set(Object.fromEntries(settings));
  const refusal = await session.attempt(change);
  if (!(refusal instanceof LiveError)) return change().then(() => []);
  if (settings.length === 1) return [`${settings[0]![0]} could not be set: ${refusal.message}.`];
  const notes = [];
  for (const setting of settings) notes.push(...(await trySetting(session, [setting])));
  return notes;
}
