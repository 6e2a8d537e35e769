/** Opens the report for a query, and keeps it current as the query and the settings change. */
import type { Advice } from "../../workspace/advice/advise";
import type { Analyzer } from "../analyzer";
import { contextOf } from "../documents";
import { Latest } from "../latest";
import { plain, warn } from "../notify";
import { SidePanel } from "../panel/side-panel";
import { chooseParameter, setParameter } from "../parameters";
import { showProblems } from "../problems";
import { applyRemedy } from "../remedies";
import { chooseSchema } from "../schema";
import { onDidChangeInputs } from "../settings/configuration";
import type { Place } from "../subject";
import { afterChange, isIn, originOf, readingsOf, reveal, type Target } from "../target";
import type { GivenValue, RealRun, Refusal } from "../worker/protocol";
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
  private advised?: { advice: Advice; canEdit: boolean };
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
        const retry = (): Promise<void> => this.open({ document, place }, against, then);
        if (!result.unknownTable) this.refuse({ document, place, against }, result, retry);
        else if (await chooseSchema(result.reason)) await retry();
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

  /** True if a value was set. */
  async setParameter(target: Target, given: GivenValue): Promise<boolean> {
    const [attempts, context] = [await readingsOf(target), await contextOf(target.document)];
    return setParameter(given, { analyzer: this.analyzer, attempts, context });
  }

  dispose(): void {
    this.opening.cancel();
    this.listeners.dispose();
    this.shown?.panel.dispose();
  }

  /** Where the fault is not the query's, a button leads to it. Nobody waits for the click. */
  private refuse(subject: Subject, { reason, cause, parameter }: Refusal, retry: () => Promise<void>): void {
    const text = `Scanlens cannot ${subject.against ? "compare" : "predict"} this: ${reason}`;
    const offer = (button: string, act: () => Promise<unknown>): void =>
      void vscode.window.showWarningMessage(plain(text), button).then((clicked) => clicked && act());
    if (parameter) offer("Change Value", async () => (await this.setParameter(subject, parameter)) && retry());
    else if (cause) offer("Show Cause", () => showProblems(subject.document.uri, [cause]));
    else warn(text);
  }

  private createPanel(report: Report): ReportPanel {
    return new ReportPanel(this.extensionUri, report, {
      act: async (action, shown) => this.shown && this.act(action, this.shown, shown),
      closed: () => {
        this.refreshing.cancel();
        this.dropAdvice();
        this.shown = undefined;
      },
    });
  }

  private async act(action: Action, target: Target, report: Report): Promise<unknown> {
    const { sidePanel, measure } = this.others;
    if (action === "reveal") return reveal(target);
    if (action === "advise") return this.advise();
    if (action === "cancel-advice") {
      this.dropAdvice();
      return this.shown?.panel.change({ advice: undefined });
    }
    if (action === "show-problems") return showProblems(target.document.uri, report.problems);
    if (action === "set-parameter") {
      const given = await chooseParameter(report.prediction);
      return given && this.setParameter(target, given);
    }
    if (action === "measure") return measure(target);
    if (action === "compare-values") return sidePanel.openSet(target, "values");
    const { advised } = this;
    const remedy = advised?.advice.remedies[Number(action.split(" ")[1])];
    if (!advised || !remedy) return undefined;
    if (action.startsWith("open")) return sidePanel.openScenario(target, remedy.scenario);
    if (!advised.canEdit) return vscode.env.clipboard.writeText(remedy.sql);
    return applyRemedy(target.document, remedy);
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
        problems: simulation.problems,
        origin,
        borrowed,
        canEdit: !selected,
      },
      place: found,
    };
  }
}
