/** A place in an open document, which a view follows through edits. */
import { LANGUAGES } from "../programs/languages";
import * as vscode from "vscode";
import { isSql, nameOf } from "./documents";
import { afterEdit, type Place } from "./place";

export interface Target {
  document: vscode.TextDocument;
  place: Place;
}

export async function targetAt(uri: vscode.Uri, offset: number): Promise<Target> {
  return { document: await vscode.workspace.openTextDocument(uri), place: { start: offset, end: offset } };
}

/** The cursor in a SQL file or a program, or a selection in any file. */
export function activeTarget(): Target | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || (editor.selection.isEmpty && !isSql(editor.document) && !LANGUAGES[editor.document.languageId]))
    return undefined;
  const { document, selection } = editor;
  return { document, place: { start: document.offsetAt(selection.start), end: document.offsetAt(selection.end) } };
}

/** A document that was closed and opened again is a new object. */
export function isIn({ document }: Target, other: vscode.TextDocument): boolean {
  return document.uri.toString() === other.uri.toString();
}

/** Undefined if the change has no bearing on the target. Any SQL document may be lending it a table. */
export function afterChange(target: Target, event: vscode.TextDocumentChangeEvent): Target | undefined {
  const { document, contentChanges } = event;
  if (contentChanges.length === 0) return undefined;
  if (isIn(target, document)) return { document, place: contentChanges.reduce(afterEdit, target.place) };
  return isSql(document) ? target : undefined;
}

/** "orders.sql:12" */
export function originOf({ document, place }: Target): string {
  return `${nameOf(document)}:${document.positionAt(place.start).line + 1}`;
}

export async function reveal({ document, place }: Target): Promise<void> {
  const selection = new vscode.Range(document.positionAt(place.start), document.positionAt(place.end));
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
  await vscode.window.showTextDocument(document.uri, {
    selection,
    viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One,
  });
}
