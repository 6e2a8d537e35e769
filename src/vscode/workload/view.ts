/** The report on a whole workload: that of the project file, or else the queries of the open document. */
import * as v from "valibot";
import * as vscode from "vscode";
import type { Analyzer } from "../analyzer";
import { parentOf } from "../files/paths";
import { Latest } from "../latest";
import { inform } from "../notify";
import { loadPage } from "../page";
import type { Project } from "../project";
import { Action, type ToPage } from "./messages";
import { workloadSources } from "./sources";

export class WorkloadView {
  private panel?: vscode.WebviewPanel | undefined;
  private shown: ToPage = { hasIndexes: false };
  /** The project file, or the document that has the queries. */
  private document!: vscode.TextDocument;
  private uris = new Map<string, vscode.Uri>();
  private readonly running = new Latest();

  constructor(
    private readonly project: Project,
    private readonly analyzer: Analyzer,
    private readonly extensionUri: vscode.Uri,
  ) {}

  async open(): Promise<void> {
    const { uri } = await this.project.file.contents();
    const document = uri ? await vscode.workspace.openTextDocument(uri) : vscode.window.activeTextEditor?.document;
    if (!document) {
      inform("Open a file of queries, or run scanlens init to describe the whole project.");
      return;
    }
    this.document = document;
    (this.panel ??= this.createPanel()).reveal();
    await this.run(1, false);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel("scanlens.workload", "Scanlens workload", vscode.ViewColumn.Beside, {
      enableFindWidget: true,
    });
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, "media", "icon.svg");
    panel.onDidDispose(() => {
      this.running.cancel();
      [this.panel, this.shown] = [undefined, { hasIndexes: false }];
    });
    panel.webview.onDidReceiveMessage((message: unknown) => this.act(v.parse(Action, message)));
    loadPage(panel.webview, this.extensionUri, "workload");
    return panel;
  }

  private async act(action: Action): Promise<unknown> {
    switch (action.kind) {
      case "ready": {
        this.show(this.shown);
        return;
      }
      case "run":
        return this.run(action.clients, action.withIndexes);
      case "copy":
        return vscode.env.clipboard.writeText(this.shown.report?.indexes[action.index]?.sql ?? "");
      case "reveal": {
        const [, name = "", line = "1"] = /^(.*):(\d+)$/s.exec(action.place) ?? [];
        const [uri, start] = [this.uris.get(name), new vscode.Position(Number(line) - 1, 0)];
        return (
          uri &&
          vscode.window.showTextDocument(uri, {
            selection: new vscode.Range(start, start),
            viewColumn: vscode.ViewColumn.One,
          })
        );
      }
    }
  }

  private run(clients: number, withIndexes: boolean): Promise<void> {
    return this.running.run(async (token) => {
      const { project, document } = this;
      this.show({ ...this.shown, status: withIndexes ? "Trying indexes…" : "Simulating the workload…" });
      const { uri } = await project.file.contents();
      const reading = uri
        ? workloadSources(project, parentOf(uri))
        : project.sourceOf(document).then((source) => [{ source, uri: document.uri }]);
      const found = await reading.catch((error: unknown) => (error as Error).message);
      if (typeof found === "string") {
        this.show({ status: found, hasIndexes: false });
        return;
      }
      this.uris = new Map(found.map((each) => [each.source.name, each.uri]));
      const input = { sources: found.map(({ source }) => source), clients, withIndexes };
      const report = await this.analyzer.run("workload", input, await project.contextOf(document), token);
      if (report)
        this.show(
          "reason" in report
            ? { status: `There is no report: ${report.reason}.`, hasIndexes: false }
            : { report, hasIndexes: withIndexes },
        );
    });
  }

  private show(shown: ToPage): void {
    this.shown = shown;
    void this.panel?.webview.postMessage(shown);
  }
}
