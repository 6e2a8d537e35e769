/** A status bar item with the age of the snapshot that the document's queries run on. */
import * as vscode from "vscode";
import type { Analyzer } from "./analyzer";
import { onDidChangeShownDocument, shownSqlDocument, sourceOf } from "./documents";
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
      if (age === undefined) item.hide();
      else Object.assign(item, { text: `$(history) Snapshot ${age}` }).show();
    });
  }

  update();
  return vscode.Disposable.from(
    new vscode.Disposable(() => latest.cancel()),
    item,
    project.onDidChange(update),
    onDidChangeShownDocument(update),
    vscode.workspace.onDidSaveTextDocument(update),
  );
}
