/** Opens the report for a query, and keeps it current as the query and the settings change. */
import type { Advice, Remedy } from "../../workspace";
import type { Analyzer } from "../analyzer";
import { Latest } from "../latest";
import { plain, warn } from "../notify";
import { SidePanel } from "../panel/side-panel";
import { showProblems } from "../problems";
import type { Project } from "../project";
import { queryKey } from "../query-key";
import { applyRemedy } from "../remedies";
import { chooseSchema } from "../schema";
import type { Place } from "../place";
import { afterChange, isIn, originOf, reveal, type Target } from "../target";
import type { GivenValue, RealRun, Refusal } from "../worker/protocol";
import type { Action, Report } from "./messages";
import { ReportPanel } from "./panel";
import * as vscode from "vscode";

type Result = { report: Report; place: Place } | Refusal;

/** A real run stays beside the prediction until the query is edited. */
type ReportedQuery = Target & { against?: RealRun };

/** What the report's buttons ask of the rest of the extension. */
interface Others {
  /** Long work has a thread of its own. */
  advisor: Analyzer;
  sidePanel: SidePanel;
  measure: (target: Target) => Promise<void>;
}

export class Reporter {
  private shown?: ReportedQuery & { panel: ReportPanel };
  private readonly opening = new Latest();
  private readonly refreshing = new Latest();
  private readonly advising = new Latest();
  /** False from an edit until the advice has been found again. A remedy holds offsets into the text it was found for. */
  private isAdviceCurrent = false;
  private readonly listeners = vscode.Disposable.from(
    this.project.onDidChange(() => this.refresh()),
    vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
  );

  constructor(
    private readonly project: Project,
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
        else if (await chooseSchema(this.project.schema, result.reason)) await retry();
        return;
      }
      this.refreshing.cancel();
      this.advising.cancel();
      const panel = this.shown?.panel ?? this.createPanel(result.report);
      this.shown = { document, place: result.place, against, panel };
      panel.open(result.report);
      await then?.();
    });
  }

  /** For the query that is shown. */
  advise(): Promise<void> {
    this.shown?.panel.change({ advice: "working" });
    return this.updateAdvice();
  }

  /** True if a value was set. */
  async setParameter(target: Target, given: GivenValue): Promise<boolean> {
    const [attempts, context] = [await this.project.readingsOf(target), await this.project.contextOf(target.document)];
    return this.project.parameters.ask(given, { analyzer: this.analyzer, attempts, context });
  }

  dispose(): void {
    this.opening.cancel();
    this.listeners.dispose();
    this.shown?.panel.dispose();
  }

  /** Where the fault is not the query's, a button leads to it. Nobody waits for the click. */
  private refuse(query: ReportedQuery, { reason, cause, parameter }: Refusal, retry: () => Promise<void>): void {
    const text = `Scanlens cannot ${query.against ? "compare" : "predict"} this: ${reason}`;
    const offer = (button: string, act: () => Promise<unknown>): void =>
      void vscode.window.showWarningMessage(plain(text), button).then((clicked) => clicked && act());
    if (parameter) offer("Change Value", async () => (await this.setParameter(query, parameter)) && retry());
    else if (cause) offer("Show Cause", () => showProblems(query.document.uri, [cause]));
    else warn(text);
  }

  private createPanel(report: Report): ReportPanel {
    return new ReportPanel(this.extensionUri, report, {
      act: async (action, current) => this.shown && this.act(action, this.shown, current),
      closed: () => {
        this.refreshing.cancel();
        this.advising.cancel();
        this.shown = undefined;
      },
    });
  }

  private async act(action: Action, target: Target, report: Report): Promise<unknown> {
    const { sidePanel, measure } = this.others;
    switch (action.kind) {
      // A hidden page is destroyed, and says this again when it is back.
      case "ready":
        return this.shown?.panel.show(report);
      case "copy-text":
        return vscode.env.clipboard.writeText(report.prediction.explainText);
      case "copy-json":
        return vscode.env.clipboard.writeText(JSON.stringify([report.prediction.explain], null, 2));
      case "configure":
        return vscode.commands.executeCommand("scanlens.configure");
      case "reveal":
        return reveal(target);
      case "advise":
        return this.advise();
      case "cancel-advice":
        this.advising.cancel();
        return this.shown?.panel.change({ advice: undefined });
      case "show-problems":
        return showProblems(target.document.uri, report.problems);
      case "set-parameter": {
        const given = await this.project.parameters.choose(report.prediction);
        return given && this.setParameter(target, given);
      }
      case "measure":
        return measure(target);
      case "compare-values":
        return sidePanel.openSet(target, "values");
      case "open-remedy":
      case "use-remedy": {
        const remedy = await this.currentRemedy(target, report, action.index);
        if (!remedy) return undefined;
        if (action.kind === "open-remedy") return sidePanel.openScenario(target, remedy.scenario);
        return report.canEdit
          ? applyRemedy(this.project, target.document, remedy)
          : vscode.env.clipboard.writeText(remedy.sql);
      }
    }
  }

  /** The remedy that the user clicked, for the text as it is now. Undefined if it no longer applies. */
  private async currentRemedy(target: Target, { advice }: Report, index: number): Promise<Remedy | undefined> {
    const clicked = typeof advice === "object" ? advice.remedies[index] : undefined;
    if (!clicked || this.isAdviceCurrent) return clicked;
    const { version } = target.document;
    const found = await this.findAdvice(target);
    return target.document.version === version
      ? found?.remedies.find(({ title }) => title === clicked.title)
      : undefined;
  }

  private updateAdvice(): Promise<void> {
    return this.advising.run(async (token) => {
      const advice = this.shown && (await this.findAdvice(this.shown, token));
      if (token.isCancellationRequested) return;
      this.isAdviceCurrent = true;
      this.shown?.panel.change({ advice });
    });
  }

  private async findAdvice(target: Target, token?: vscode.CancellationToken): Promise<Advice | undefined> {
    const [attempts, context] = [await this.project.readingsOf(target), await this.project.contextOf(target.document)];
    const found = await this.others.advisor.run("advise", attempts, context, token);
    return found && "advice" in found ? found.advice : undefined;
  }

  private follow(event: vscode.TextDocumentChangeEvent): void {
    const target = this.shown && afterChange(this.shown, event);
    if (!this.shown || !target) return;
    Object.assign(this.shown, target, isIn(target, event.document) && { against: undefined });
    this.refresh();
  }

  /** Saving or formatting the file leaves the prediction as it is. The advice then stays in view while it is found again. */
  private refresh(): void {
    const { shown } = this;
    if (!shown) return;
    this.advising.cancel();
    this.isAdviceCurrent = false;
    this.refreshing.runAfterPause(async (token) => {
      const result = await this.simulate(shown, token);
      if (!result) return;
      if ("reason" in result) {
        shown.panel.change({ outdated: result.reason, advice: undefined });
        return;
      }
      const before = shown.panel.report;
      const advice = keyOf(before) === keyOf(result.report) ? before.advice : undefined;
      shown.panel.show({ ...result.report, advice });
      if (advice) await this.updateAdvice();
    });
  }

  private async simulate(
    { document, place, against }: ReportedQuery,
    token: vscode.CancellationToken,
  ): Promise<Result | undefined> {
    const attempts = await this.project.readingsOf({ document, place });
    const simulation = await this.analyzer.run(
      "simulate",
      { attempts, against },
      await this.project.contextOf(document),
      token,
    );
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

/** Equal for reports of one query, however it is formatted, with the same plan and figures. */
function keyOf({ prediction: { query, summary, plan } }: Report): string {
  return JSON.stringify([queryKey(query), summary, plan]);
}
