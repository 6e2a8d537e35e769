/** The webview that draws a report. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { isAction, type Action, type Report, type ToPage } from "./messages";

interface Listener {
  reveal(): Promise<void>;
  closed(): void;
}

export class ReportPanel {
  private readonly panel: vscode.WebviewPanel;

  constructor(
    extensionUri: vscode.Uri,
    private report: Report,
    private readonly listener: Listener,
  ) {
    const file = (...segments: string[]): vscode.Uri => vscode.Uri.joinPath(extensionUri, ...segments);
    this.panel = vscode.window.createWebviewPanel(
      "scanlens.report",
      "Scanlens report",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [file("dist")] },
    );
    this.panel.iconPath = file("media", "icon.svg");
    this.panel.onDidDispose(() => listener.closed());
    const { webview } = this.panel;
    webview.onDidReceiveMessage((message: unknown) => isAction(message) && this.act(message));
    webview.html = page(webview, file("dist", "report.js"), file("dist", "report.css"));
  }

  show(report: Report): void {
    this.report = report;
    void this.panel.webview.postMessage({ kind: "report", report } satisfies ToPage);
  }

  markOutdated(reason: string): void {
    this.show({ ...this.report, outdated: reason });
  }

  reveal(): void {
    this.panel.reveal(undefined, true);
  }

  dispose(): void {
    this.panel.dispose();
  }

  private async act(action: Action): Promise<void> {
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
      case "reveal":
        return this.listener.reveal();
      case "configure":
        return vscode.commands.executeCommand("scanlens.configure");
    }
  }
}

/** Holds no text of the user's. The toolkit reads the nonce for its styles from the csp-nonce tag. */
function page(webview: vscode.Webview, script: vscode.Uri, styles: vscode.Uri): string {
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource} 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Scanlens report</title>
    <link rel="stylesheet" href="${webview.asWebviewUri(styles).toString()}">
  </head>
  <body>
    <main></main>
    <script nonce="${nonce}" src="${webview.asWebviewUri(script).toString()}"></script>
  </body>
</html>`;
}
