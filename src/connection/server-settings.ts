/** A server's settings, as the assignments that make Scanlens imitate it. */
import { SETTING_NAMES, SettingError, settingsFrom, type Assignment, type ServerName } from "../settings/settings";
import type { Session } from "./session";

export interface ServerSettings {
  /** "18.6" */
  version: string;
  /** scanlens.server comes first. */
  assignments: Assignment[];
  /** Where the imitation falls short. */
  notes: string[];
}

export async function readSettings(session: Session): Promise<ServerSettings> {
  const rows = await session.rows<{ name: string; value: string }>(
    `SELECT name, pg_catalog.current_setting(name) AS value FROM pg_catalog.pg_settings
     WHERE name = ANY ($1) ORDER BY name COLLATE "C"`,
    [SETTING_NAMES],
  );
  const major = Math.floor(session.version / 10000);
  const version = `${major}.${session.version % 10000}`;
  const isPatched = major >= 19 && rows.some(({ name }) => name === "enable_indexscan_prefetch");
  const nearestRelease = String(Math.min(Math.max(major, 14), 19)) as ServerName;
  const name = isPatched ? "index-prefetch" : nearestRelease;
  const server: Assignment = ["scanlens.server", name];
  const assignments = [server];
  const notes = isPatched || name === String(major) ? [] : [`PostgreSQL ${version} is simulated as ${name}.`];
  for (const row of rows) {
    try {
      settingsFrom([server, [row.name, row.value]]);
      assignments.push([row.name, row.value]);
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      notes.push(`The server's ${row.name} is left out: ${error.message}.`);
    }
  }
  return { version, assignments, notes };
}
