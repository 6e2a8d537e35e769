/** A snapshot's first line gives its version, and its last proves it whole. Between them is SQL, as pg_dump writes it. */
import { seedOf } from "./layout/random";

const SNAPSHOT_VERSION = 1;
const FIRST_LINE = /^\uFEFF?-- scanlens snapshot (\d+)\r?$/my;
const LAST_LINE = "-- scanlens snapshot end ";

export function framedSnapshot(sql: string): string {
  const body = `-- scanlens snapshot ${SNAPSHOT_VERSION}\n${sql}\n`;
  return `${body}${LAST_LINE}${checksum(body)}\n`;
}

export function isSnapshot(text: string): boolean {
  return versionOf(text) !== undefined;
}

/** Why a snapshot cannot be used. Any other text has no fault. */
export function snapshotFault(text: string): string | undefined {
  const version = versionOf(text);
  if (version === undefined) return undefined;
  if (version > SNAPSHOT_VERSION) return `this snapshot has version ${version}, which needs a newer Scanlens`;
  const end = text.lastIndexOf(`\n${LAST_LINE}`) + 1;
  if (end === 0) return "this snapshot is damaged: its last line is missing";
  if (text.startsWith(checksum(text.slice(0, end)), end + LAST_LINE.length)) return undefined;
  return "this snapshot is damaged: it has changed since it was imported";
}

function versionOf(text: string): number | undefined {
  FIRST_LINE.lastIndex = 0;
  const digits = FIRST_LINE.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Git and editors change line ends, trailing spaces and byte order marks, and none of that is damage. */
function checksum(body: string): string {
  return seedOf(body.replace(/\s+/g, "")).toString(16).padStart(8, "0");
}
