/** Opens the report for a query, and keeps it current as the query and the settings change. */
import * as vscode from "vscode";
import type { Analyzer } from "../analyzer";
import { contextOf, isSql, nameOf, openSqlDocuments, sourceOf } from "../documents";
import { Latest } from "../latest";
import { onDidChangeSettings } from "../settings/configuration";
import type { Report } from "./messages";
import { ReportPanel } from "./panel";
import { afterEdit, readings, type Place } from "./subject";

interface Subject {
  document: vscode.TextDocument;
  place: Place;
}

type Result = { report: Report; place: Place } | { reason: string };

export class Reporter {
  private shown?: Subject & { panel: ReportPanel };
  private readonly opening = new Latest();
  private readonly refreshing = new Latest();
  private readonly listeners = vscode.Disposable.from(
    onDidChangeSettings(() => this.refresh()),
    vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
  );

  constructor(
    private readonly analyzer: Analyzer,
    private readonly extensionUri: vscode.Uri,
  ) {}

  /** The user has asked, so a query that cannot be predicted gets its reason. */
  open(document: vscode.TextDocument, place: Place): Promise<void> {
    return this.opening.run(async (token) => {
      const progress = { location: vscode.ProgressLocation.Window, title: "Simulating" };
      const result = await vscode.window.withProgress(progress, () => this.simulate({ document, place }, token));
      if (!result) return;
      if ("reason" in result) {
        explainRefusal(result.reason);
        return;
      }
      this.refreshing.cancel();
      const panel = this.shown?.panel ?? this.createPanel(result.report);
      this.shown = { document, place: result.place, panel };
      panel.show(result.report);
      panel.reveal();
    });
  }

  dispose(): void {
    this.opening.cancel();
    this.listeners.dispose();
    this.shown?.panel.dispose();
  }

  private createPanel(report: Report): ReportPanel {
    return new ReportPanel(this.extensionUri, report, {
      reveal: async () => this.shown && reveal(this.shown),
      closed: () => {
        this.refreshing.cancel();
        this.shown = undefined;
      },
    });
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (!this.shown || contentChanges.length === 0) return;
    // A document that was closed and opened again is a new object.
    const isSubject = document.uri.toString() === this.shown.document.uri.toString();
    if (isSubject) Object.assign(this.shown, { document, place: contentChanges.reduce(afterEdit, this.shown.place) });
    if (isSubject || isSql(document)) this.refresh();
  }

  private refresh(): void {
    const { shown } = this;
    if (!shown) return;
    this.refreshing.runAfterPause(async (token) => {
      const result = await this.simulate(shown, token);
      if (!result) return;
      if ("reason" in result) shown.panel.markOutdated(result.reason);
      else shown.panel.show(result.report);
    });
  }

  private async simulate({ document, place }: Subject, token: vscode.CancellationToken): Promise<Result | undefined> {
    const others = (await openSqlDocuments()).filter((other) => nameOf(other) !== nameOf(document));
    const attempts = readings(sourceOf(document), isSql(document), place, others.map(sourceOf));
    const simulation = await this.analyzer.run("simulate", attempts, contextOf(document), token);
    if (simulation?.kind !== "predicted") return simulation;
    const { selected, borrowed } = attempts[simulation.attempt]!;
    const found = selected ? place : { start: simulation.offset, end: simulation.offset };
    const origin = `${nameOf(document)}:${document.positionAt(found.start).line + 1}`;
    return { report: { prediction: simulation.prediction, origin, borrowed }, place: found };
  }
}

/** A notification turns [text](target) into a link, and the reason quotes the user's names. */
function explainRefusal(reason: string): void {
  void vscode.window.showWarningMessage(`Scanlens cannot predict this: ${reason.replaceAll("](", "] (")}`);
}

async function reveal({ document, place }: Subject): Promise<void> {
  const selection = new vscode.Range(document.positionAt(place.start), document.positionAt(place.end));
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
  await vscode.window.showTextDocument(document.uri, {
    selection,
    viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One,
  });
}
