/**
 * Shows notifications. Their text may quote the user's names or a server's words, so it is kept from being read as a
 * link.
 */
import * as vscode from "vscode";

/** A notification turns [text](target) into a link. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

export function warn(text: string): void {
  void vscode.window.showWarningMessage(plain(text));
}

export function inform(text: string): void {
  void vscode.window.showInformationMessage(plain(text));
}

/** Opens the text in an untitled editor. */
export async function showJson(content: string): Promise<void> {
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "json", content }));
}
