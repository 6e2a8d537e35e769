/** The files that describe the database: `scanlens.schema`, and the ways to fill it in. */
import { PROJECT_FILE } from "../files/project";
import type { ProjectFile } from "./project-file";
import * as vscode from "vscode";
import { listEntry, MAX_FILES, type Listing } from "./files/listing";
import { contains, settingPath, workspaceUris } from "./files/paths";
import type { Watcher } from "./files/watcher";
import { APPLIED_KEY, SCHEMA_KEY } from "./settings/contribution";
import type { SchemaFile } from "./worker/protocol";

const NOT_OURS = "**/{node_modules,vendor,.git,.venv}/**";
const LIKELY = /schema|structure|dump|snapshot|stat(istic)?s|ddl|init|tables/i;
const MIGRATIONS = /^(.*?(?:^|\/)(?:migrat\w*|changelog|deploy|drizzle))\//i;

/** Long enough for a checkout or a generator to finish with a folder. */
const SETTLE_MS = 100;

export function schemaEntries(): string[] {
  return stringsIn(SCHEMA_KEY);
}

function stringsIn(key: string): string[] {
  const value = vscode.workspace.getConfiguration().get<unknown>(key);
  return [value].flat().filter((glob) => typeof glob === "string");
}

/** Lists the files, and does so again when one may have come or gone. The FileReader hears of changes within them. */
export class SchemaFiles {
  private found?: { key: string; listings: Promise<Listing[]> } | undefined;
  private places: Listing["places"] = [];
  private timer?: NodeJS.Timeout;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly watcher: Watcher,
    private readonly project: ProjectFile,
    private readonly onChange: () => void,
  ) {
    this.listener = watcher.onDidCreateOrDelete((uri) => {
      if (!this.places.some((place) => contains(uri, place.uri) || contains(place.uri, uri))) return;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.listAgain(), SETTLE_MS);
    });
  }

  /** In the order of the setting, and within each entry in the order of migrations. Those that a snapshot lacks come last. */
  async files(): Promise<SchemaFile[]> {
    const { migrations, schema, applied: last, problem } = await this.project.contents();
    const applied = [...stringsIn(APPLIED_KEY), last];
    const parts = (await this.listings([...migrations, ...schema, ...schemaEntries()])).map(({ files }) => {
      const end = files.findLastIndex(({ name }) => applied.includes(name)) + 1 || files.length;
      return { held: files.slice(0, end), later: files.slice(end) };
    });
    const all = [
      ...(problem === undefined ? [] : [{ name: PROJECT_FILE, problem }]),
      ...parts.flatMap(({ held }) => held),
      ...parts.flatMap(({ later }) => later),
    ];
    return [...new Map(all.map((file) => [file.name, file])).values()];
  }

  async add(added: readonly string[]): Promise<void> {
    await this.set([...new Set([...schemaEntries(), ...added])], stringsIn(APPLIED_KEY));
  }

  async set(entries: readonly string[], applied: readonly string[]): Promise<void> {
    const { Global, Workspace } = vscode.ConfigurationTarget;
    const level = vscode.workspace.workspaceFolders ? Workspace : Global;
    const configuration = vscode.workspace.getConfiguration();
    await configuration.update(SCHEMA_KEY, entries, level);
    await configuration.update(APPLIED_KEY, applied.length > 0 ? applied : undefined, level);
    this.found = undefined;
    this.onChange();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listener.dispose();
  }

  private listings(entries: readonly string[]): Promise<Listing[]> {
    const key = JSON.stringify([entries, workspaceUris(), vscode.workspace.isTrusted]);
    if (this.found?.key !== key) {
      this.found = { key, listings: Promise.all(entries.map(listEntry)) };
      void this.found.listings.then((all) => this.watch(all));
    }
    return this.found.listings;
  }

  private watch(listings: readonly Listing[]): void {
    this.places = listings.flatMap(({ places }) => places);
    for (const { uri, isTree } of this.places) {
      this.watcher.addFile(uri);
      if (isTree) this.watcher.addTree(uri);
    }
  }

  private async listAgain(): Promise<void> {
    const before = JSON.stringify(await this.files());
    this.found = undefined;
    if (JSON.stringify(await this.files()) !== before) this.onChange();
  }
}

/** True if the user has supplied a schema. */
export async function chooseSchema(schema: SchemaFiles, reason?: string): Promise<boolean> {
  type Item = vscode.QuickPickItem & { run?: () => Thenable<unknown> };
  const using = (glob: string): Promise<boolean> => schema.add([glob]).then(() => true);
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
      run: () =>
        browse(schema, { title: "Schema files", canSelectMany: true, filters: { SQL: ["sql", "psql", "pgsql"] } }),
    },
    // On Linux and Windows one dialog cannot offer both files and folders.
    {
      label: "$(folder-opened) Choose a folder…",
      detail: "Migrations, read in the order of their numbers",
      run: () => browse(schema, { title: "A folder of migrations", canSelectFolders: true, canSelectFiles: false }),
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
    if (folder !== undefined) return `${folder}/**/*.sql`;
    return LIKELY.test(name) ? name : [];
  });
  return [...new Set(candidates)].filter((glob) => !schemaEntries().includes(glob)).sort();
}

async function browse(schema: SchemaFiles, options: vscode.OpenDialogOptions): Promise<boolean> {
  const uris = await vscode.window.showOpenDialog({ ...options, defaultUri: workspaceUris()[0] });
  if (uris) await schema.add(uris.map(settingPath));
  return uris !== undefined;
}
