/** Reads the SQL files and folders that the command line names. A failure becomes a UsageError with the file's name. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Source } from "../workspace";
import { DIRECTORY_DUMP } from "../files/formats";
import { FileError, readSqlFile, STDIN } from "../files/read";
import { inMigrationOrder, SQL_FILE } from "../sql/migrations";
import { UsageError } from "./command";

/** A folder is read as migrations. */
export function readSources(path: string): Source[] {
  if (path === "-" || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [readSource(path)];
  const all = readdirSync(path, { recursive: true, encoding: "utf8" });
  if (all.includes(DIRECTORY_DUMP.file)) throw new UsageError(`cannot read ${path}: ${DIRECTORY_DUMP.advice}`);
  const names = all.filter((name) => SQL_FILE.test(name));
  if (names.length === 0) throw new UsageError(`cannot read ${path}: it is a folder with no SQL files`);
  return inMigrationOrder(names).map((name) => readSource(join(path, name)));
}

export function readSource(path: string): Source {
  return path === "-" ? { name: "stdin", text: readText(STDIN) } : { name: path, text: readText(path) };
}

export function readText(path: string | typeof STDIN): string {
  try {
    return readSqlFile(path);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    throw new UsageError(`cannot read ${path === STDIN ? "stdin" : path}: ${error.message}`, { cause: error });
  }
}
