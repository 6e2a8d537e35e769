/** Opens the report for a query, and keeps it current as the query and the settings change. */
import type { Advice } from "../../analysis/advice/advise";
import type { Span } from "../../sql/syntax";
import type { Analyzer } from "../analyzer";
import { contextOf } from "../documents";
import { Latest } from "../latest";
import { warn } from "../notify";
import { SidePanel } from "../panel/side-panel";
import { editFor } from "../remedies";
import { chooseSchema } from "../schema";
import { onDidChangeInputs } from "../settings/configuration";
import type { Place } from "../subject";
import { afterChange, isIn, originOf, readingsOf, reveal, type Target } from "../target";
import type { RealRun, Refusal } from "../worker/protocol";
import type { Action, Report } from "./messages";
import { ReportPanel } from "./panel";
import * as vscode from "vscode";

type Result = { report: Report; place: Place } | Refusal;

/** A real run stays beside the prediction until the query is edited. */
type Subject = Target & { against?: RealRun };

/** What the report's buttons ask of the rest of the extension. */
interface Others {
  /** Long work has a thread of its own. */
  advisor: Analyzer;
  sidePanel: SidePanel;
  measure: (target: Target) => Promise<void>;
}

export class Reporter {
  private shown?: Subject & { panel: ReportPanel };
  private readonly opening = new Latest();
  private readonly refreshing = new Latest();
  private readonly advising = new Latest();
  private advised?: { advice: Advice; span: Span; canEdit: boolean };
  private readonly listeners = vscode.Disposable.from(
    onDidChangeInputs(() => this.refresh()),
    vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
  );

  constructor(
    private readonly analyzer: Analyzer,
    private readonly extensionUri: vscode.Uri,
    private readonly others: Others,
  ) {}

  /** The user has asked, so a query that cannot be predicted gets its reason. */
  open({ document, place }: Target, against?: RealRun, then?: () => Promise<void>): Promise<void> {
    return this.opening.run(async (token) => {
      const progress = { location: vscode.ProgressLocation.Window, title: "Simulating" };
      const result = await vscode.window.withProgress(progress, () =>
        this.simulate({ document, place, against }, token),
      );
      if (!result) return;
      if ("reason" in result) {
        if (!result.unknownTable) warn(`Scanlens cannot ${against ? "compare" : "predict"} this: ${result.reason}`);
        else if (await chooseSchema(result.reason)) await this.open({ document, place }, against, then);
        return;
      }
      this.refreshing.cancel();
      this.dropAdvice();
      const panel = this.shown?.panel ?? this.createPanel(result.report);
      this.shown = { document, place: result.place, against, panel };
      panel.show(result.report);
      panel.reveal();
      await then?.();
    });
  }

  /** For the query that is shown. */
  advise(): Promise<void> {
    return this.advising.run(async (token) => {
      const { shown } = this;
      if (!shown) return;
      shown.panel.change({ advice: "working" });
      const found = await this.others.advisor.run(
        "advise",
        await readingsOf(shown),
        await contextOf(shown.document),
        token,
      );
      if (token.isCancellationRequested) return;
      this.advised =
        found && "advice" in found ? { ...found, canEdit: shown.place.start === shown.place.end } : undefined;
      shown.panel.change({ advice: this.advised?.advice });
    });
  }

  dispose(): void {
    this.opening.cancel();
    this.listeners.dispose();
    this.shown?.panel.dispose();
  }

  private createPanel(report: Report): ReportPanel {
    return new ReportPanel(this.extensionUri, report, {
      act: async (action) => this.shown && this.act(action, this.shown),
      closed: () => {
        this.refreshing.cancel();
        this.dropAdvice();
        this.shown = undefined;
      },
    });
  }

  private async act(action: Action, target: Target): Promise<unknown> {
    const { sidePanel, measure } = this.others;
    if (action === "reveal") return reveal(target);
    if (action === "advise") return this.advise();
    if (action === "measure") return measure(target);
    if (action === "compare-values") return sidePanel.openSet(target, "values");
    const { advised } = this;
    const remedy = advised?.advice.remedies[Number(action.split(" ")[1])];
    if (!advised || !remedy) return undefined;
    if (action.startsWith("open")) return sidePanel.openScenario(target, remedy.scenario);
    if (!advised.canEdit) return vscode.env.clipboard.writeText(remedy.sql);
    return vscode.workspace.applyEdit(editFor(target.document, advised.span, remedy));
  }

  /** Advice holds only for the text and settings that it was sought for. */
  private dropAdvice(): void {
    this.advising.cancel();
    this.advised = undefined;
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
    this.dropAdvice();
    this.refreshing.runAfterPause(async (token) => {
      const result = await this.simulate(shown, token);
      if (!result) return;
      if ("reason" in result) shown.panel.change({ outdated: result.reason, advice: undefined });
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
      report: {
        prediction: simulation.prediction,
        measured: simulation.measured,
        origin,
        borrowed,
        canEdit: !selected,
      },
      place: found,
    };
  }
}
