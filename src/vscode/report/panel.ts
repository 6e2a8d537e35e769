/** The webview that draws a report. */
import * as v from "valibot";
import * as vscode from "vscode";
import { loadPage } from "../page";
import { Action, type Report, type ToPage } from "./messages";

interface Listener {
  act(action: Action, report: Report): Promise<unknown>;
  closed(): void;
}

export class ReportPanel {
  private readonly panel: vscode.WebviewPanel;
  private reportId = 0;

  constructor(
    extensionUri: vscode.Uri,
    public report: Report,
    listener: Listener,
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
    webview.onDidReceiveMessage((message: unknown) => listener.act(v.parse(Action, message), this.report));
    loadPage(webview, extensionUri, "report");
  }

  /** Brings the panel to the front, scrolled to the top. */
  open(report: Report): void {
    this.reportId++;
    this.show(report);
    this.panel.reveal(undefined, true);
  }

  show(report: Report): void {
    this.report = report;
    void this.panel.webview.postMessage({ report, reportId: this.reportId } satisfies ToPage);
  }

  change(changes: Partial<Report>): void {
    this.show({ ...this.report, ...changes });
  }

  dispose(): void {
    this.panel.dispose();
  }
}
