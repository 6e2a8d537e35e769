/** Reads the SQL files and folders that the command line names. A failure becomes a UsageError with the file's name. */
import { Parsers } from "../programs/parsers";
import { languageOf } from "../programs/languages";
import { queriesIn } from "../programs/queries";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Source } from "../workspace";
import { DIRECTORY_DUMP } from "../files/formats";
import { FileError, readSqlFile, STDIN } from "../files/read";
import { inMigrationOrder, SQL_FILE } from "../sql/migrations";
import { UsageError } from "./command";

/** A folder is read as migrations. */
export function filesAt(path: string): string[] {
  return path !== "-" && statSync(path, { throwIfNoEntry: false })?.isDirectory() ? sqlFilesIn(path) : [path];
}

export function sqlFilesIn(folder: string): string[] {
  const all = readdirSync(folder, { recursive: true, encoding: "utf8" });
  if (all.includes(DIRECTORY_DUMP.file)) throw new UsageError(`cannot read ${folder}: ${DIRECTORY_DUMP.advice}`);
  const names = all.filter((name) => SQL_FILE.test(name));
  if (names.length === 0) throw new UsageError(`cannot read ${folder}: it is a folder with no SQL files`);
  return inMigrationOrder(names).map((name) => join(folder, name));
}

/** Each is SQL or a program, by its name. */
export async function readSources(paths: readonly string[]): Promise<Source[]> {
  const parsers = new Parsers(__dirname);
  const read = async (path: string): Promise<Source> => {
    const [source, language] = [readSource(path), languageOf(path)];
    return language ? { ...source, embedded: await queriesIn(parsers, source.text, language) } : source;
  };
  return Promise.all(paths.map(read));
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
