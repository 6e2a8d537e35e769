/** Opens the report for a query, and keeps it current as the query and the settings change. */
import * as vscode from "vscode";
import type { Analyzer } from "../analyzer";
import { contextOf } from "../documents";
import { Latest } from "../latest";
import { onDidChangeSettings } from "../settings/configuration";
import type { Place } from "../subject";
import { afterChange, originOf, readingsOf, reveal, type Target } from "../target";
import type { Report } from "./messages";
import { ReportPanel } from "./panel";

type Result = { report: Report; place: Place } | { reason: string };

export class Reporter {
  private shown?: Target & { panel: ReportPanel };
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
  open({ document, place }: Target): Promise<void> {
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

  private follow(event: vscode.TextDocumentChangeEvent): void {
    const target = this.shown && afterChange(this.shown, event);
    if (!this.shown || !target) return;
    Object.assign(this.shown, target);
    this.refresh();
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

  private async simulate({ document, place }: Target, token: vscode.CancellationToken): Promise<Result | undefined> {
    const attempts = await readingsOf({ document, place });
    const simulation = await this.analyzer.run("simulate", attempts, contextOf(document), token);
    if (simulation?.kind !== "predicted") return simulation;
    const { selected, borrowed } = attempts[simulation.attempt]!;
    const found = selected ? place : { start: simulation.offset, end: simulation.offset };
    const origin = originOf({ document, place: found });
    return { report: { prediction: simulation.prediction, origin, borrowed }, place: found };
  }
}

/** A notification turns [text](target) into a link, and the reason quotes the user's names. */
function explainRefusal(reason: string): void {
  void vscode.window.showWarningMessage(`Scanlens cannot predict this: ${reason.replaceAll("](", "] (")}`);
}
