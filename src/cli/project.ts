/** Finds the project file, and the files that it names. */
import { existsSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import process from "node:process";
import { globSync } from "tinyglobby";
import { OTHER_FILES, OTHER_FOLDERS, parseProject, PROJECT_FILE, type ProjectFile } from "../files/project";
import { FileError } from "../files/read";
import { languageOf } from "../programs/languages";
import { inMigrationOrder, SQL_FILE } from "../sql/migrations";
import { UsageError, type Call } from "./command";
import { readText, sqlFilesIn } from "./files";

/** Its entries are files now, named from the working folder. */
export interface Project extends Omit<ProjectFile, "applied" | "migrations"> {
  /** The migrations after `applied`. The earlier ones are in `schema`. */
  pending: string[];
}

/** A command that names no file works on the nearest project, if there is one. */
export function projectOf(call: Call): Project | undefined {
  const path = call.last("project") ?? (call.operands.length === 0 ? nearestProject() : undefined);
  if (path === undefined) return undefined;
  const file = readProject(path);
  const at = (entry: string): string => relative(process.cwd(), resolve(dirname(path), entry)) || ".";
  const listed = (key: "migrations" | "schema" | "queries" | "calls"): string[] =>
    file[key].flatMap((entry) => {
      const found = filesOf(at(entry), key === "queries");
      if (found.length === 0) throw new UsageError(`${path}: ${key}: no file matches ${entry}`);
      return found;
    });
  const [migrations, schema] = [listed("migrations"), listed("schema")];
  const held = file.applied === undefined ? migrations.length : migrations.indexOf(at(file.applied)) + 1;
  if (file.applied !== undefined && held === 0)
    throw new UsageError(`${path}: applied: ${file.applied} is none of the migrations`);
  const isMigration = new Set(migrations);
  return {
    ...file,
    schema: [...migrations.slice(0, held), ...schema],
    pending: migrations.slice(held),
    queries: [...new Set(listed("queries"))].filter((name) => !isMigration.has(name)),
    calls: file.calls.map(at),
    baseline: file.baseline && at(file.baseline),
    settings: file.settings.map(([name, value]) => [
      name,
      name === "scanlens.device" && existsSync(at(value)) ? at(value) : value,
    ]),
  };
}

export function readProject(path: string): ProjectFile {
  try {
    return parseProject(readText(path));
  } catch (error) {
    throw error instanceof FileError ? new UsageError(`${path}: ${error.message}`) : error;
  }
}

export function nearestProject(folder = process.cwd()): string | undefined {
  if (existsSync(join(folder, PROJECT_FILE))) return relative(process.cwd(), join(folder, PROJECT_FILE));
  return dirname(folder) === folder ? undefined : nearestProject(dirname(folder));
}

/** A file, a folder or a glob. */
export function filesOf(entry: string, withPrograms: boolean): string[] {
  const status = statSync(entry, { throwIfNoEntry: false });
  if (status?.isFile()) return [entry];
  if (status && !withPrograms) return sqlFilesIn(entry);
  const found = status
    ? globSync("**", { cwd: entry, ignore: OTHER_FOLDERS })
        .filter((name) => !OTHER_FILES.test(name))
        .map((name) => join(entry, name))
    : globSync(entry, { ignore: "**/node_modules/**" });
  return inMigrationOrder(found.filter((name) => SQL_FILE.test(name) || (withPrograms && languageOf(name))));
}
