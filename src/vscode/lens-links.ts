/** What a lens says, and where a click on it leads. */
import * as vscode from "vscode";
import type { Lens } from "./worker/protocol";

export function codeLenses(document: vscode.TextDocument, lens: Lens): vscode.CodeLens[] {
  const position = document.positionAt(lens.offset);
  const range = new vscode.Range(position, position);
  return commandsOf(document.uri, lens).map((command) => new vscode.CodeLens(range, command));
}

function commandsOf(uri: vscode.Uri, lens: Lens): vscode.Command[] {
  const link = (title: string, tooltip: string, name: string, ...rest: unknown[]): vscode.Command => ({
    title,
    tooltip,
    command: `scanlens.${name}`,
    arguments: [uri, ...rest],
  });
  // A title turns $(name) into an icon, unless a backslash comes first.
  const warning = `$(warning) ${lens.title.replaceAll("$(", "\\$(")}`;
  switch (lens.kind) {
    case "prediction":
      return [
        link(lens.title, "Simulated by Scanlens. Click for the report.", "showReport", lens.offset),
        link("Compare settings", "Try other settings, versions and devices", "compareAt", lens.offset),
      ];
    case "schema":
      return [link(warning, lens.problems[0]!.text, "showProblems", lens.problems)];
    case "value":
      return [link(warning, "Click to change the value", "setParameter", lens.offset, lens.parameter)];
  }
}
