/** From the paths that settings and scripts hold to the editor's URIs, which need not be on a disk. */
import path from "node:path";
import * as vscode from "vscode";
import type { FileAccess } from "../worker/protocol";
import { isInside } from "./inside";

export const RESTRICTED = "it is outside the workspace, which Restricted Mode does not allow";

export function workspaceUris(): vscode.Uri[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
}

export function isVirtualWorkspace(): boolean {
  return workspaceUris().some(({ scheme }) => scheme !== "file");
}

export function parentOf(uri: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(uri, "..");
}

/** Where a path may lead, in the order to try. */
export function candidatesFor(name: string, folders: readonly vscode.Uri[]): vscode.Uri[] {
  if (path.isAbsolute(name)) return [vscode.Uri.file(path.normalize(name))];
  const relative = name.split(path.sep).join("/");
  // With several folders, the editor's name for a file begins with that of its folder.
  const roots = vscode.workspace.workspaceFolders ?? [];
  const named = roots.filter((root) => roots.length > 1 && relative.startsWith(`${root.name}/`));
  return [
    ...named.map((root) => vscode.Uri.joinPath(root.uri, relative.slice(root.name.length))),
    ...folders.map((folder) => vscode.Uri.joinPath(folder, relative)),
  ];
}

/** True for the folder itself too. */
export function contains(folder: vscode.Uri, uri: vscode.Uri): boolean {
  return `${uri.toString()}/`.startsWith(folder.toString().replace(/\/?$/, "/"));
}

export function mayRead(uri: vscode.Uri, { folders, trusted }: FileAccess): boolean {
  const holds = (folder: vscode.Uri): boolean =>
    contains(folder, uri) && (uri.scheme !== "file" || isInside(folder.fsPath, uri.fsPath));
  return trusted || folders.some((folder) => holds(vscode.Uri.parse(folder)));
}

/** Undefined if nothing is there. */
export async function statOf(uri: vscode.Uri): Promise<vscode.FileStat | undefined> {
  try {
    return await vscode.workspace.fs.stat(uri);
  } catch (error) {
    if (error instanceof vscode.FileSystemError && /^FileNot(Found|ADirectory)$/.test(error.code)) return undefined;
    throw error;
  }
}

/** As a setting should hold it: relative inside the workspace, so that it holds wherever that is checked out. */
export function settingPath(uri: vscode.Uri): string {
  const root = vscode.workspace.getWorkspaceFolder(uri);
  if (!root) return uri.fsPath;
  const relative = path.posix.relative(root.uri.path, uri.path) || ".";
  return workspaceUris().length > 1 ? `${root.name}/${relative}` : relative;
}
