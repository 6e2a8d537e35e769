/** A status bar item with the age of the snapshot that the document's queries run on. */
import * as vscode from "vscode";
import type { Analyzer } from "./analyzer";
import { shownSqlDocument, sourceOf } from "./documents";
import { Latest } from "./latest";
import type { Project } from "./project";

export function showSnapshotAge(project: Project, analyzer: Analyzer): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("scanlens.snapshot", vscode.StatusBarAlignment.Right, 99);
  item.name = "Scanlens snapshot";
  item.command = "scanlens.import";
  item.tooltip = "Scanlens predicts for the database as it was imported. Click to import it again.";
  const latest = new Latest();

  function update(): void {
    latest.runAfterPause(async (token) => {
      const document = shownSqlDocument();
      const age =
        document && (await analyzer.run("snapshotAge", sourceOf(document), await project.contextOf(document), token));
      if (token.isCancellationRequested) return;
      if (age === undefined) return item.hide();
      item.text = `$(history) Snapshot ${age}`;
      item.show();
    });
  }

  update();
  return vscode.Disposable.from(
    new vscode.Disposable(() => latest.cancel()),
    item,
    project.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidSaveTextDocument(update),
  );
}
