/** The files that describe the database: `scanlens.schema`, and the ways to fill it in. */
import * as vscode from "vscode";
import { listEntry, MAX_FILES, type Listing } from "./files/listing";
import { contains, settingPath, workspaceUris } from "./files/paths";
import type { Watcher } from "./files/watcher";
import { inputsChanged } from "./settings/configuration";
import { APPLIED_KEY, SCHEMA_KEY } from "./settings/contribution";
import type { SchemaFile } from "./worker/protocol";

const NOT_OURS = "**/{node_modules,vendor,.git,.venv}/**";
const LIKELY = /schema|structure|dump|snapshot|stat(istic)?s|ddl|init|tables/i;
const MIGRATIONS = /^(.*?(?:^|\/)(?:migrat\w*|changelog|deploy|drizzle))\//i;

/** Long enough for a checkout or a generator to finish with a folder. */
const SETTLE_MS = 100;

let found: { key: string; listings: Promise<Listing[]> } | undefined;

export function schemaEntries(): string[] {
  return stringsIn(SCHEMA_KEY);
}

function stringsIn(key: string): string[] {
  const value = vscode.workspace.getConfiguration().get<unknown>(key);
  return [value].flat().filter((glob) => typeof glob === "string");
}

const listed = new vscode.EventEmitter<Listing[]>();

function listings(): Promise<Listing[]> {
  const key = JSON.stringify([schemaEntries(), workspaceUris(), vscode.workspace.isTrusted]);
  if (found?.key !== key) {
    found = { key, listings: Promise.all(schemaEntries().map(listEntry)) };
    void found.listings.then((all) => listed.fire(all));
  }
  return found.listings;
}

/** In the order of the setting, and within each entry in the order of migrations. Those that a snapshot lacks come last. */
export async function schemaFiles(): Promise<SchemaFile[]> {
  const applied = stringsIn(APPLIED_KEY);
  const parts = (await listings()).map(({ files }) => {
    const end = files.findLastIndex(({ name }) => applied.includes(name)) + 1 || files.length;
    return { held: files.slice(0, end), later: files.slice(end) };
  });
  const all = [...parts.flatMap(({ held }) => held), ...parts.flatMap(({ later }) => later)];
  return [...new Map(all.map((file) => [file.name, file])).values()];
}

export async function filesMatching(entry: string): Promise<SchemaFile[]> {
  return (await listEntry(entry)).files;
}

/** Lists the files again when one may have come or gone. The reader hears of changes within them. */
export function watchSchema(watcher: Watcher): vscode.Disposable {
  let places: Listing["places"] = [];
  let timer: NodeJS.Timeout | undefined;
  const listAgain = async (): Promise<void> => {
    const before = JSON.stringify(await schemaFiles());
    found = undefined;
    if (JSON.stringify(await schemaFiles()) !== before) inputsChanged.fire();
  };
  return vscode.Disposable.from(
    new vscode.Disposable(() => clearTimeout(timer)),
    listed.event((all) => {
      places = all.flatMap((listing) => listing.places);
      for (const { uri, isTree } of places) {
        watcher.addFile(uri);
        if (isTree) watcher.addTree(uri);
      }
    }),
    watcher.onDidCreateOrDelete((uri) => {
      if (!places.some((place) => contains(uri, place.uri) || contains(place.uri, uri))) return;
      clearTimeout(timer);
      timer = setTimeout(() => void listAgain(), SETTLE_MS);
    }),
  );
}

async function addSchema(added: readonly string[]): Promise<void> {
  await setSchema([...new Set([...schemaEntries(), ...added])], stringsIn(APPLIED_KEY));
}

export async function setSchema(entries: readonly string[], applied: readonly string[]): Promise<void> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const level = vscode.workspace.workspaceFolders ? Workspace : Global;
  const configuration = vscode.workspace.getConfiguration();
  await configuration.update(SCHEMA_KEY, entries, level);
  await configuration.update(APPLIED_KEY, applied.length > 0 ? applied : undefined, level);
  found = undefined;
  inputsChanged.fire();
}

/** True if the user has supplied a schema. */
export async function chooseSchema(reason?: string): Promise<boolean> {
  type Item = vscode.QuickPickItem & { run?: () => Thenable<unknown> };
  const using = (glob: string): Promise<boolean> => addSchema([glob]).then(() => true);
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
      label: "$(file) Choose files…",
      detail: "pg_dump --no-data --statistics, a schema dump, a snapshot or hints",
      run: () => browse({ title: "Schema files", canSelectMany: true, filters: { SQL: ["sql", "psql", "pgsql"] } }),
    },
    // On Linux and Windows one dialog cannot offer both files and folders.
    {
      label: "$(folder-opened) Choose a folder…",
      detail: "Migrations, read in the order of their numbers",
      run: () => browse({ title: "A folder of migrations", canSelectFolders: true, canSelectFiles: false }),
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
  return [...new Set(candidates)].filter((glob) => !schemaEntries().includes(glob)).sort();
}

async function browse(options: vscode.OpenDialogOptions): Promise<boolean> {
  const uris = await vscode.window.showOpenDialog({ ...options, defaultUri: workspaceUris()[0] });
  if (uris) await addSchema(uris.map(settingPath));
  return uris !== undefined;
}
