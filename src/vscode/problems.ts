/** Lets the user pick a problem in the schema files, such as a statement that was skipped, and opens the file at it. */
import * as vscode from "vscode";
import { SCHEMA_KEY } from "./settings/contribution";
import type { Problem } from "./worker/protocol";

/** A problem whose place names no file is in `document`. One with no place is in the setting. */
export async function showProblems(document: vscode.Uri, problems: readonly Problem[]): Promise<void> {
  const items = problems.map((problem) => ({ label: problem.text, problem }));
  const title = "Scanlens: problems in the schema";
  const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title });
  if (!chosen) return;
  const { place } = chosen.problem;
  if (!place) {
    const isUsers = vscode.workspace.getConfiguration().inspect(SCHEMA_KEY)?.workspaceValue === undefined;
    const command = isUsers ? "openSettings" : "openWorkspaceSettings";
    await vscode.commands.executeCommand(`workbench.action.${command}`, { query: `@id:${SCHEMA_KEY}` });
    return;
  }
  const selection = new vscode.Range(place.line - 1, 0, place.line - 1, 0);
  const uri = place.uri === undefined ? document : vscode.Uri.parse(place.uri);
  await vscode.commands.executeCommand("vscode.open", uri, { selection, viewColumn: vscode.ViewColumn.One });
}
