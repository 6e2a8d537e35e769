/** A snapshot's first line gives its version, and its last proves it whole. Between them is SQL, as pg_dump writes it. */
import { seedOf } from "../../common/random";

const SNAPSHOT_VERSION = 2;
/** Either line marks a snapshot, wherever in the file it stands. */
const FIRST_LINE = /^[\uFEFF \t]*-- scanlens snapshot (?<version>\d+)[ \t]*$/m;
const LAST_LINE = /^[ \t]*-- scanlens snapshot end (?<checksum>[\da-f]{8})/gm;

/** `old` is the file that the snapshot goes into. What stands above and below the snapshot in it is kept. */
export function framedSnapshot(sql: string, old = ""): string {
  const body = `-- scanlens snapshot ${SNAPSHOT_VERSION}\n${sql}\n`;
  const { first, last } = frameOf(old);
  const above = old.slice(0, first?.index ?? 0);
  const below = last ? old.slice(last.index + last[0].length) : "\n";
  return `${above}${body}-- scanlens snapshot end ${checksum(body)}${below}`;
}

export function isSnapshot(text: string): boolean {
  const { first, last } = frameOf(text);
  return (first ?? last) !== undefined;
}

/** Why a snapshot cannot be used. Any other text has no fault. */
export function snapshotFault(text: string): string | undefined {
  const { first, last } = frameOf(text);
  if (!first) return last && "this snapshot is damaged: its first line is missing";
  const version = Number(first.groups!.version);
  if (version > SNAPSHOT_VERSION) return `this snapshot has version ${version}, which needs a newer Scanlens`;
  if (!last) return "this snapshot is damaged: its last line is missing";
  if (checksum(text.slice(first.index, last.index)) === last.groups!.checksum) return undefined;
  return "this snapshot is damaged: it has changed since it was imported";
}

function frameOf(text: string): { first?: RegExpExecArray; last?: RegExpExecArray } {
  return { first: FIRST_LINE.exec(text) ?? undefined, last: [...text.matchAll(LAST_LINE)].at(-1) };
}

/** Git and editors change line ends, trailing spaces and byte order marks, and none of that is damage. */
function checksum(body: string): string {
  return seedOf(body.replace(/\s+/g, "")).toString(16).padStart(8, "0");
}
