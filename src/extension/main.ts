/** The extension's entry point. Nothing here starts a thread or reads a file: that waits for the first job. */
import * as vscode from "vscode";
import { Analyzer } from "./analyzer";
import { showDiagnostics } from "./diagnostics";
import { openExample } from "./examples";
import { showLenses } from "./lenses";
import { SidePanel } from "./panel/side-panel";
import { Reporter } from "./report/reporter";
import { toggleLens, updateSetting } from "./settings/configuration";
import { configure } from "./settings/pickers";
import { showStatus } from "./settings/status";
import { activeTarget, targetAt } from "./target";

export function activate(context: vscode.ExtensionContext): void {
  const workerPath = context.asAbsolutePath("dist/worker.js");
  const analyzer = new Analyzer(workerPath);
  // A thread of its own, so that a long sweep holds up no lens.
  const panelAnalyzer = new Analyzer(workerPath);
  const reporter = new Reporter(analyzer, context.extensionUri);
  const panel = new SidePanel(panelAnalyzer, context);

  const commands: Record<string, (...args: never[]) => unknown> = {
    simulate: () => simulateScan(reporter),
    compare: () => panel.open(activeTarget(), "compare"),
    sweep: () => panel.open(activeTarget(), "sweep"),
    findBest: () => panel.open(activeTarget(), "best"),
    configure,
    toggleLens,
    openExample: (name?: unknown) => openExample(context.extensionUri, name),
    // For lenses and quick fixes, not for the palette.
    showReport: async (uri: vscode.Uri, offset: number) => reporter.open(await targetAt(uri, offset)),
    compareAt: async (uri: vscode.Uri, offset: number) => panel.open(await targetAt(uri, offset), "compare"),
    set: updateSetting,
  };
  context.subscriptions.push(
    reporter,
    panel,
    showLenses(analyzer),
    showDiagnostics(analyzer),
    showStatus(),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`scanlens.${name}`, run)),
    analyzer,
    panelAnalyzer,
  );
}

async function simulateScan(reporter: Reporter): Promise<void> {
  const target = activeTarget();
  if (target) await reporter.open(target);
  else void vscode.window.showInformationMessage("Select a query, or put the cursor in one in a SQL file.");
}
