/** Notifications that quote the user's names, or a server's words. */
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
