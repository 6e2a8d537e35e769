/** Reading the files that a call names. */
import { join } from "node:path";
import type { Source } from "../analysis";
import { decodeText } from "../sql/encoding";
import { beyondLimit, MAX_FILE_BYTES } from "../sql/limits";
import { inMigrationOrder, SQL_FILE } from "../sql/migrations";
import { UsageError } from "./command";
import { readFileSync, readdirSync, statSync } from "node:fs";

const STDIN = 0;

const REASONS: Partial<Record<string, string>> = {
  ENOENT: "no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

/** A folder is read as migrations. */
export function readSources(path: string): Source[] {
  if (path === "-" || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [readSource(path)];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) => SQL_FILE.test(name));
  if (names.length === 0) throw new UsageError(`cannot read ${path}: it is a folder with no SQL files`);
  return inMigrationOrder(names).map((name) => readSource(join(path, name)));
}

export function readSource(path: string): Source {
  return path === "-" ? { name: "stdin", text: readText(STDIN) } : { name: path, text: readText(path) };
}

export function readText(path: string | typeof STDIN): string {
  const text = decodeText(readBytes(path));
  if (text.includes("\0")) throw new UsageError(`cannot read ${path}: it is not a text file`);
  return text;
}

function readBytes(path: string | typeof STDIN): Buffer {
  try {
    const status = path === STDIN ? undefined : statSync(path);
    if (status?.isCharacterDevice() || status?.isBlockDevice()) throw new Error("it is a device");
    if (status && status.size > MAX_FILE_BYTES) throw new Error(beyondLimit("file", MAX_FILE_BYTES));
    return readFileSync(path);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new UsageError(`cannot read ${path}: ${REASONS[code] ?? message}`, { cause: error });
  }
}
