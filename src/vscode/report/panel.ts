/** The webview that draws a report. */
import { loadPage } from "../page";
import { isAction, type Action, type Report, type ToPage } from "./messages";
import * as vscode from "vscode";

interface Listener {
  /** The actions that concern the query, not the page. */
  act(action: Action, report: Report): Promise<unknown>;
  closed(): void;
}

export class ReportPanel {
  private readonly panel: vscode.WebviewPanel;

  constructor(
    extensionUri: vscode.Uri,
    private report: Report,
    private readonly listener: Listener,
  ) {
    this.panel = vscode.window.createWebviewPanel(
      "scanlens.report",
      "Scanlens report",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableFindWidget: true },
    );
    this.panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.svg");
    this.panel.onDidDispose(() => listener.closed());
    const { webview } = this.panel;
    webview.onDidReceiveMessage((message: unknown) => isAction(message) && this.act(message));
    loadPage(webview, extensionUri, "report");
  }

  show(report: Report): void {
    this.report = report;
    void this.panel.webview.postMessage({ kind: "report", report } satisfies ToPage);
  }

  change(changes: Partial<Report>): void {
    this.show({ ...this.report, ...changes });
  }

  reveal(): void {
    this.panel.reveal(undefined, true);
  }

  dispose(): void {
    this.panel.dispose();
  }

  private async act(action: Action): Promise<unknown> {
    const { explain, explainText } = this.report.prediction;
    switch (action) {
      // A hidden page is destroyed, and says this again when it is back.
      case "ready":
        this.show(this.report);
        return;
      case "copy-text":
        return vscode.env.clipboard.writeText(explainText);
      case "copy-json":
        return vscode.env.clipboard.writeText(JSON.stringify([explain], null, 2));
      case "configure":
        return vscode.commands.executeCommand("scanlens.configure");
      default:
        return this.listener.act(action, this.report);
    }
  }
}
