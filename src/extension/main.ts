/** The extension's entry point. */
import * as vscode from "vscode";
import { Analyzer } from "./analyzer";
import { showDiagnostics } from "./diagnostics";
import { isSql } from "./documents";
import { openExample } from "./examples";
import { showLenses } from "./lenses";
import { Reporter } from "./report/reporter";
import { toggleLens } from "./settings/configuration";
import { configure } from "./settings/pickers";
import { showStatus } from "./settings/status";

export function activate(context: vscode.ExtensionContext): void {
  const analyzer = new Analyzer(context.asAbsolutePath("dist/worker.js"));
  const reporter = new Reporter(analyzer, context.extensionUri);
  const { registerCommand } = vscode.commands;
  context.subscriptions.push(
    reporter,
    showLenses(analyzer),
    showDiagnostics(analyzer),
    showStatus(),
    registerCommand("scanlens.simulate", () => simulateScan(reporter)),
    registerCommand("scanlens.showReport", async (uri: vscode.Uri, offset: number) =>
      reporter.open(await vscode.workspace.openTextDocument(uri), { start: offset, end: offset }),
    ),
    registerCommand("scanlens.configure", configure),
    registerCommand("scanlens.toggleLens", toggleLens),
    registerCommand("scanlens.openExample", () => openExample(context.extensionUri)),
    analyzer,
  );
}

async function simulateScan(reporter: Reporter): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || (editor.selection.isEmpty && !isSql(editor.document))) {
    void vscode.window.showInformationMessage("Select a query, or put the cursor in one in a SQL file.");
    return;
  }
  const { document, selection } = editor;
  await reporter.open(document, { start: document.offsetAt(selection.start), end: document.offsetAt(selection.end) });
}
