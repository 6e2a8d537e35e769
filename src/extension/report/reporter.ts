/** Opens the report for a query, and keeps it current as the query and the settings change. */
import type { Analyzer } from "../analyzer";
import { contextOf } from "../documents";
import { Latest } from "../latest";
import { warn } from "../notify";
import { chooseSchema } from "../schema";
import { onDidChangeInputs } from "../settings/configuration";
import type { Place } from "../subject";
import { afterChange, isIn, originOf, readingsOf, reveal, type Target } from "../target";
import type { RealRun, Refusal } from "../worker/protocol";
import type { Report } from "./messages";
import { ReportPanel } from "./panel";
import * as vscode from "vscode";

type Result = { report: Report; place: Place } | Refusal;

/** A real run stays beside the prediction until the query is edited. */
type Subject = Target & { against?: RealRun };

export class Reporter {
  private shown?: Subject & { panel: ReportPanel };
  private readonly opening = new Latest();
  private readonly refreshing = new Latest();
  private readonly listeners = vscode.Disposable.from(
    onDidChangeInputs(() => this.refresh()),
    vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
  );

  constructor(
    private readonly analyzer: Analyzer,
    private readonly extensionUri: vscode.Uri,
    private readonly actions: Record<"compare-values" | "measure", (target: Target) => Promise<unknown>>,
  ) {}

  /** The user has asked, so a query that cannot be predicted gets its reason. */
  open({ document, place }: Target, against?: RealRun): Promise<void> {
    return this.opening.run(async (token) => {
      const progress = { location: vscode.ProgressLocation.Window, title: "Simulating" };
      const result = await vscode.window.withProgress(progress, () =>
        this.simulate({ document, place, against }, token),
      );
      if (!result) return;
      if ("reason" in result) {
        if (!result.unknownTable) warn(`Scanlens cannot ${against ? "compare" : "predict"} this: ${result.reason}`);
        else if (await chooseSchema(result.reason)) await this.open({ document, place }, against);
        return;
      }
      this.refreshing.cancel();
      const panel = this.shown?.panel ?? this.createPanel(result.report);
      this.shown = { document, place: result.place, against, panel };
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
      act: async (action) => this.shown && (action === "reveal" ? reveal : this.actions[action])(this.shown),
      closed: () => {
        this.refreshing.cancel();
        this.shown = undefined;
      },
    });
  }

  private follow(event: vscode.TextDocumentChangeEvent): void {
    const target = this.shown && afterChange(this.shown, event);
    if (!this.shown || !target) return;
    Object.assign(this.shown, target, isIn(target, event.document) && { against: undefined });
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

  private async simulate(
    { document, place, against }: Subject,
    token: vscode.CancellationToken,
  ): Promise<Result | undefined> {
    const attempts = await readingsOf({ document, place });
    const simulation = await this.analyzer.run("simulate", { attempts, against }, await contextOf(document), token);
    if (!simulation || "reason" in simulation) return simulation;
    const { selected, borrowed } = attempts[simulation.attempt]!;
    const found = selected ? place : { start: simulation.offset, end: simulation.offset };
    const origin = originOf({ document, place: found });
    return {
      report: { prediction: simulation.prediction, measured: simulation.measured, origin, borrowed },
      place: found,
    };
  }
}
