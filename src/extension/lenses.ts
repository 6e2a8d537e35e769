/** A lens above each query that can be predicted. VS Code asks again after an edit, and cancels what it asked before. */
import * as vscode from "vscode";
import type { Analyzer } from "./analyzer";
import { contextOf, sourceOf, SQL_DOCUMENTS } from "./documents";
import { isLensOn, onDidChangeInputs } from "./settings/configuration";
import type { Lens } from "./worker/protocol";

export function showLenses(analyzer: Analyzer): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    changed,
    onDidChangeInputs(() => changed.fire()),
    vscode.languages.registerCodeLensProvider(SQL_DOCUMENTS, {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses(document, token) {
        if (!isLensOn()) return [];
        const lenses = await analyzer.run("lenses", sourceOf(document), await contextOf(document), token);
        return lenses?.flatMap((lens) => codeLenses(document, lens));
      },
    }),
  );
}

function codeLenses(document: vscode.TextDocument, { offset, title }: Lens): vscode.CodeLens[] {
  const position = document.positionAt(offset);
  return [
    { title, tooltip: "Simulated by Scanlens. Click for the report.", command: "scanlens.showReport" },
    { title: "Compare settings", tooltip: "Try other settings, versions and devices", command: "scanlens.compareAt" },
  ].map(
    (command) =>
      new vscode.CodeLens(new vscode.Range(position, position), { ...command, arguments: [document.uri, offset] }),
  );
}
