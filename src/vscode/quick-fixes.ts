/** The quick fixes for a SET that the simulated server lacks: switch to a server that has it. */
import * as vscode from "vscode";
import { resolveServer, settingsFrom, type Assignment } from "../settings/settings";

export function quickFixes(
  document: vscode.TextDocument,
  problem: vscode.Diagnostic,
  fix: Assignment,
): vscode.CodeAction[] {
  const [name, value] = fix;
  const server = resolveServer(settingsFrom([fix]));
  const label = name === "scanlens.server" ? `${server.unreleased ? "the " : ""}${server.label}` : `${name} = ${value}`;
  const action = (where: string, rest: Partial<vscode.CodeAction>): vscode.CodeAction =>
    Object.assign(new vscode.CodeAction(`Switch to ${label} ${where}`, vscode.CodeActionKind.QuickFix), {
      diagnostics: [problem],
      ...rest,
    });

  const { start } = problem.range;
  const line = document.lineAt(start);
  const indent = line.text.slice(0, line.firstNonWhitespaceCharacterIndex);
  const edit = new vscode.WorkspaceEdit();
  edit.insert(document.uri, start, `SET ${name} = '${value}';\n${indent}`);
  const here = action("from here on", { edit, isPreferred: true });

  // A SET above would override the editor's setting.
  if (
    document
      .getText(new vscode.Range(new vscode.Position(0, 0), start))
      .toLowerCase()
      .includes(name)
  )
    return [here];
  return [
    here,
    action("in the settings", { command: { title: "", command: "scanlens.set", arguments: [name, value] } }),
  ];
}
