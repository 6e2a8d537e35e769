/** Reading the files that a call names. */
import { readFileSync } from "node:fs";
import type { Source } from "../analysis";
import { UsageError } from "./command";

const STDIN = 0;

const REASONS: Partial<Record<string, string>> = {
  ENOENT: "no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

export function readSource(path: string): Source {
  return path === "-" ? { name: "stdin", text: readText(STDIN) } : { name: path, text: readText(path) };
}

export function readText(path: string | typeof STDIN): string {
  const text = decoded(readBytes(path));
  if (text.includes("\0")) throw new UsageError(`cannot read ${path}: it is not a text file`);
  return text;
}

function readBytes(path: string | typeof STDIN): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new UsageError(`cannot read ${path}: ${REASONS[code] ?? message}`, { cause: error });
  }
}

/** PowerShell's > writes UTF-16, with a byte order mark. */
function decoded(bytes: Buffer): string {
  const mark = bytes.subarray(0, 2).toString("hex");
  return new TextDecoder(mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8").decode(bytes);
}
