/** The HTML that a webview starts from. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** Holds no text of the user's. The toolkit reads the nonce for its styles from the csp-nonce tag. */
export function loadPage(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  bundle: "report" | "panel" | "workload",
): void {
  const dist = vscode.Uri.joinPath(extensionUri, "dist");
  const url = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const styles = bundle === "panel" ? "panel.css" : "report.css";
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource} 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Scanlens ${bundle}</title>
    <link rel="stylesheet" href="${url(styles)}">
  </head>
  <body>
    <div id="page"></div>
    <script nonce="${nonce}" src="${url(`${bundle}.js`)}"></script>
  </body>
</html>`;
}
