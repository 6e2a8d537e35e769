/** Which documents hold SQL, and what the worker needs to know about one. */
import * as vscode from "vscode";
import { parentOf, workspaceUris } from "./files/paths";
import type { FileAccess, Source } from "./worker/protocol";

/** Other extensions declare postgres and pgsql, and VS Code itself claims neither file ending. */
export const SQL_DOCUMENTS: vscode.DocumentSelector = ["sql", "postgres", "pgsql", { pattern: "**/*.{psql,pgsql}" }];

export function isSql(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SQL_DOCUMENTS, document) > 0;
}

/** With the focus in the report there is no active editor, but its document is still in view. */
export function shownSqlDocument(): vscode.TextDocument | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((each) => each && isSql(each.document))?.document;
}

/** Fires when `shownSqlDocument` may have changed. A change of language reopens the document. */
export function onDidChangeShownDocument(listener: () => void): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(listener),
    vscode.window.onDidChangeVisibleTextEditors(listener),
    vscode.workspace.onDidOpenTextDocument(listener),
  );
}

export function nameOf(document: vscode.TextDocument): string {
  return vscode.workspace.asRelativePath(document.uri);
}

export function sourceOf(document: vscode.TextDocument): Source {
  return { name: nameOf(document), text: document.getText() };
}

/** The SQL files in the editor's tabs. A restored tab has no document until it is asked for. */
export async function openSqlDocuments(): Promise<vscode.TextDocument[]> {
  const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
  const uris = inputs.filter((input) => input instanceof vscode.TabInputText).map(({ uri }) => uri);
  const opened = await Promise.allSettled(uris.map((uri) => vscode.workspace.openTextDocument(uri)));
  return [...new Set(opened.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])))].filter(isSql);
}

/** Other documents are untitled, or copies such as the old side of a diff. */
export function isFile({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === "file" || vscode.workspace.getWorkspaceFolder(uri) !== undefined;
}

export function fileAccessOf(document: vscode.TextDocument): FileAccess {
  const folders = [...(isFile(document) ? [parentOf(document.uri)] : []), ...workspaceUris()];
  return { folders: folders.map(String), trusted: vscode.workspace.isTrusted };
}
