/** The files that an entry of `scanlens.schema` stands for: a file, a folder of migrations or a glob. */
import path from "node:path";
import * as vscode from "vscode";
import { DIRECTORY_DUMP } from "../../files/formats";
import { inMigrationOrder, SQL_FILE } from "../../sql/migrations";
import type { SchemaFile } from "../worker/protocol";
import { candidatesFor, mayRead, RESTRICTED, statOf, workspaceUris } from "./paths";

export const MAX_FILES = 10_000;

export interface Listing {
  files: SchemaFile[];
  /** Where a new file could change the list. */
  places: { uri: vscode.Uri; isTree: boolean }[];
}

/** In the order of migrations. An entry that gives no file gives the reason in its place. */
export async function listEntry(entry: string): Promise<Listing> {
  const places: Listing["places"] = [];
  try {
    const uris = await filesOf(entry, places);
    if (uris.length > MAX_FILES) throw new Error(`it has more files than the limit of ${MAX_FILES}`);
    return { files: uris.map((uri) => ({ name: vscode.workspace.asRelativePath(uri), uri: uri.toString() })), places };
  } catch (error) {
    return { files: [{ name: entry, problem: (error as Error).message }], places };
  }
}

async function filesOf(entry: string, places: Listing["places"]): Promise<vscode.Uri[]> {
  const roots = workspaceUris();
  const access = { folders: roots.map(String), trusted: vscode.workspace.isTrusted };
  const allowed = (name: string): vscode.Uri[] => {
    const candidates = candidatesFor(name, roots);
    if (candidates.length === 0) throw new Error("it is a relative path, and no folder is open");
    const uris = candidates.filter((uri) => mayRead(uri, access));
    if (uris.length === 0) throw new Error(RESTRICTED);
    return uris;
  };
  // A name such as [id].sql is taken as it stands, if there is such a file.
  const found: vscode.Uri[][] = [];
  for (const uri of allowed(entry)) {
    const stat = await statOf(uri);
    const isTree = stat !== undefined && (stat.type & vscode.FileType.Directory) !== 0;
    if (stat || !GLOB.test(entry)) places.push({ uri, isTree });
    if (stat) found.push(isTree ? await migrationsIn(uri) : [uri]);
  }
  if (found.length > 0) {
    if (found.flat().length === 0) throw new Error("it is a folder with no SQL files");
    return found.flat();
  }
  const [, base, glob] = GLOB.exec(entry.split(path.sep).join("/")) ?? [];
  if (glob === undefined) throw new Error("no such file or folder");
  for (const uri of allowed(base ?? ".")) {
    places.push({ uri, isTree: true });
    const matches = await vscode.workspace.findFiles(new vscode.RelativePattern(uri, glob), null, MAX_FILES + 1);
    found.push(ordered(uri, matches));
  }
  if (found.flat().length === 0) throw new Error("no file matches it");
  return found.flat();
}

/** The folders before the first wildcard, and the rest. */
const GLOB = /^([^*?[{]*\/)?(.*[*?[{].*)$/;

async function migrationsIn(folder: vscode.Uri): Promise<vscode.Uri[]> {
  if (await statOf(vscode.Uri.joinPath(folder, DIRECTORY_DUMP.file))) throw new Error(DIRECTORY_DUMP.advice);
  return ordered(folder, await sqlFilesIn(folder));
}

/** Not by findFiles, which a virtual file system need not support. Links to folders may loop, and are not followed. */
async function sqlFilesIn(folder: vscode.Uri): Promise<vscode.Uri[]> {
  const lists = (await vscode.workspace.fs.readDirectory(folder)).map(async ([name, type]) => {
    const uri = vscode.Uri.joinPath(folder, name);
    if (type === vscode.FileType.Directory) return sqlFilesIn(uri);
    return SQL_FILE.test(name) ? [uri] : [];
  });
  return (await Promise.all(lists)).flat();
}

/** By the path below `base`, since the folders above it say nothing about migrations. */
function ordered(base: vscode.Uri, uris: readonly vscode.Uri[]): vscode.Uri[] {
  const byPath = new Map(uris.map((uri) => [path.posix.relative(base.path, uri.path), uri]));
  return inMigrationOrder([...byPath.keys()]).map((name) => byPath.get(name)!);
}
