/** Reads a file from disk as text. */
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { DumpFilter } from "./dump-filter";
import { otherFormat } from "./formats";

export const STDIN = 0;

const CHUNK_BYTES = 2 ** 20;

const REASONS: Partial<Record<string, string>> = {
  ENOENT: "no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

/** The message says why a file cannot be read, without naming it. */
export class FileError extends Error {}

/** UTF-8, or UTF-16 with a byte order mark. Of a large COPY, only a sample of the rows is kept. Throws FileError. */
export function readSqlFile(path: string | typeof STDIN): string {
  const text = legacyHookDecode(readBytes(path), "utf-8");
  if (text.includes("\0")) throw new FileError("it is not text in UTF-8, or in UTF-16 with a byte order mark");
  return text;
}

function readBytes(path: string | typeof STDIN): Buffer {
  try {
    if (path === STDIN) return filtered("stdin", STDIN);
    const status = statSync(path);
    if (status.isCharacterDevice() || status.isBlockDevice()) throw new Error("it is a device");
    const descriptor = openSync(path, "r");
    try {
      return filtered(path, descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new FileError(REASONS[code] ?? message, { cause: error });
  }
}

function filtered(name: string, descriptor: number): Buffer {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const next = (): Buffer => buffer.subarray(0, readSync(descriptor, buffer));
  let chunk = next();
  const advice = otherFormat(name, chunk);
  if (advice !== undefined) throw new Error(advice);
  const filter = new DumpFilter();
  for (; chunk.length > 0; chunk = next()) filter.write(chunk);
  return filter.end();
}
