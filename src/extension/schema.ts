/** The files that describe the database: `scanlens.schema`, and the ways to fill it in. */
import * as vscode from "vscode";
import { inMigrationOrder } from "../sql/migrations";
import { inputsChanged } from "./settings/configuration";
import { SCHEMA_KEY } from "./settings/contribution";
import type { SchemaFile } from "./worker/protocol";
import path from "node:path";

const NOT_OURS = "**/{node_modules,vendor,.git,.venv}/**";
const MAX_FILES = 10_000;
const LIKELY = /schema|structure|dump|snapshot|stat(istic)?s|ddl|init|tables/i;
const MIGRATIONS = /^(.*?(?:^|\/)(?:migrat\w*|changelog|deploy|drizzle))\//i;

let found: { key: string; files: Promise<SchemaFile[]> } | undefined;

function globs(): string[] {
  const value = vscode.workspace.getConfiguration().get<unknown>(SCHEMA_KEY);
  return [value].flat().filter((glob) => typeof glob === "string");
}

/** In the order of the globs, and within each in the order of migrations. */
export function schemaFiles(): Promise<SchemaFile[]> {
  const key = JSON.stringify(globs());
  if (found?.key !== key) found = { key, files: Promise.all(globs().map(filesMatching)).then(withoutRepeats) };
  return found.files;
}

function withoutRepeats(lists: SchemaFile[][]): SchemaFile[] {
  return [...new Map(lists.flat().map((file) => [file.path, file])).values()];
}

async function filesMatching(glob: string): Promise<SchemaFile[]> {
  if (path.isAbsolute(glob)) return [{ name: vscode.workspace.asRelativePath(glob), path: glob }];
  const isFolder = !/[*{]|\.\w+$/.test(glob);
  const uris = await vscode.workspace.findFiles(
    isFolder ? path.posix.join(glob, "**/*.sql") : path.posix.normalize(glob),
    null,
    MAX_FILES,
  );
  return inMigrationOrder(uris.map(({ fsPath }) => fsPath)).map((file) => ({
    name: vscode.workspace.asRelativePath(file),
    path: file,
  }));
}

/** Any SQL or JSON file may be a schema, an included file or a device profile. */
export function watchFiles(): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{sql,psql,pgsql,json}");
  const listAgain = (): void => {
    found = undefined;
    inputsChanged.fire();
  };
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(listAgain),
    watcher.onDidDelete(listAgain),
    watcher.onDidChange(() => inputsChanged.fire()),
  );
}

/** A snapshot goes first, so that files of hints and new migrations build on it. */
export async function addSchema(added: readonly string[], place: "first" | "last"): Promise<void> {
  const fresh = added.filter((glob) => !globs().includes(glob));
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const value = place === "first" ? [...fresh, ...globs()] : [...globs(), ...fresh];
  await vscode.workspace
    .getConfiguration()
    .update(SCHEMA_KEY, value, vscode.workspace.workspaceFolders ? Workspace : Global);
  found = undefined;
  inputsChanged.fire();
}

/** True if the user has supplied a schema. */
export async function chooseSchema(reason?: string): Promise<boolean> {
  type Item = vscode.QuickPickItem & { run?: () => Thenable<unknown> };
  const using = (glob: string): Promise<boolean> => addSchema([glob], "last").then(() => true);
  const likely = (await likelyGlobs()).map((glob) => ({
    label: glob,
    iconPath: new vscode.ThemeIcon(glob.includes("*") ? "folder" : "file"),
    run: () => using(glob),
  }));
  const separator = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const items: Item[] = [
    separator("in this workspace"),
    ...likely,
    separator("other ways"),
    {
      label: "$(plug) Import from a server…",
      detail: "Schema, statistics and settings, read-only",
      run: () => vscode.commands.executeCommand("scanlens.import"),
    },
    {
      label: "$(folder-opened) Choose files…",
      detail: "pg_dump --no-data --statistics, a schema dump, or migrations",
      run: browse,
    },
    {
      label: "$(edit) Write it above the query",
      detail: "A CREATE TABLE and a hint on its size. Opens an example",
      run: () => vscode.commands.executeCommand("scanlens.openExample", "orders.sql"),
    },
  ];
  const chosen = await vscode.window.showQuickPick(items, {
    title: "Scanlens: where are the tables?",
    placeHolder: reason,
  });
  return (await chosen?.run?.()) === true;
}

async function likelyGlobs(): Promise<string[]> {
  const names = (await vscode.workspace.findFiles("**/*.{sql,psql,pgsql}", NOT_OURS, MAX_FILES)).map((uri) =>
    vscode.workspace.asRelativePath(uri, false),
  );
  const candidates = names.flatMap((name) => {
    const folder = MIGRATIONS.exec(name)?.[1];
    return folder === undefined ? (LIKELY.test(name) ? name : []) : `${folder}/**/*.sql`;
  });
  return [...new Set(candidates)].filter((glob) => !globs().includes(glob)).sort();
}

async function browse(): Promise<boolean> {
  const uris = await vscode.window.showOpenDialog({
    title: "Schema files",
    canSelectMany: true,
    filters: { SQL: ["sql", "psql", "pgsql"] },
  });
  if (uris)
    await addSchema(
      uris.map((uri) => vscode.workspace.asRelativePath(uri, false)),
      "last",
    );
  return uris !== undefined;
}
