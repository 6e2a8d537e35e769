/** The side panel: keeps its state, has the worker study the query at the cursor, and passes the answer to its page. */
import * as v from "valibot";
import * as vscode from "vscode";
import type { Scenario } from "../../workspace";
import type { Analyzer } from "../analyzer";
import { Latest } from "../latest";
import { showJson } from "../notify";
import { loadPage } from "../page";
import type { Project } from "../project";
import { PANEL_STATE, Stored } from "../stored";
import { originOf, reveal, type Target } from "../target";
import { copy, needsResults } from "./copy";
import { Follower } from "./follower";
import { FromPage, type Answer, type CopyRequest, type PanelState, type Tab, type ToPage, type View } from "./messages";

const VIEW_ID = "scanlens.panel";

export class SidePanel {
  private webviewView?: vscode.WebviewView;
  private view: View = { activity: "idle" };
  /** The scenario to show open, until the page is there to be told. */
  private opened?: number;
  /** The view still shows the previous query, so that the page does not flash empty. */
  private isNewQuery = false;
  /** The view that the page has yet to draw. It gets no other until then, or a Cancel would wait behind them all. */
  private drawing?: View;
  /** An edit waits for a pause in the typing, and the view does not show it yet. */
  private isEditPending = false;
  /** A copy that waits for the results. */
  private waitingCopy?: CopyRequest;
  private readonly state: Stored<PanelState>;
  private readonly follower: Follower;
  private readonly studying = new Latest();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly project: Project,
    private readonly analyzer: Analyzer,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.state = new Stored(context.workspaceState, PANEL_STATE);
    this.follower = new Follower(
      project,
      analyzer,
      () => this.isVisible,
      (event) => this.refresh(event),
    );
    this.listeners = vscode.Disposable.from(
      this.follower,
      project.onDidChange(() => this.refresh("edited")),
      vscode.window.registerWebviewViewProvider(VIEW_ID, { resolveWebviewView: (view) => this.attach(view) }),
    );
  }

  /** With no target it keeps its query. */
  open(target: Target | undefined, tab: Tab): Promise<void> {
    return this.show(target, { ...this.state.current, tab });
  }

  openSet(target: Target, set: PanelState["set"]): Promise<void> {
    return this.show(target, { ...this.state.current, tab: "compare", set });
  }

  /** For other parts of the extension: adds a scenario, unless it is there already, and reveals it. */
  openScenario(target: Target, scenario: Scenario): Promise<void> {
    const { current } = this.state;
    const at = current.scenarios.findIndex((each) => keyOf(each) === keyOf(scenario));
    const scenarios = at < 0 ? [...current.scenarios, scenario] : current.scenarios;
    this.opened = at < 0 ? scenarios.length - 1 : at;
    return this.show(target, { ...current, tab: "compare", set: undefined, scenarios });
  }

  dispose(): void {
    this.studying.cancel();
    this.listeners.dispose();
  }

  private get isVisible(): boolean {
    return this.webviewView?.visible ?? false;
  }

  private async show(target: Target | undefined, state: PanelState): Promise<void> {
    const stored = this.state.change(state);
    if (this.isVisible) this.postState();
    if (target) this.follower.moveTo(target);
    else this.refresh("asked");
    await Promise.all([stored, vscode.commands.executeCommand(`${VIEW_ID}.focus`)]);
  }

  private attach(view: vscode.WebviewView): void {
    this.webviewView = view;
    view.onDidDispose(() => (this.webviewView = undefined));
    view.onDidChangeVisibility(() => {
      if (view.visible) return;
      this.studying.cancel();
      this.waitingCopy = undefined;
    });
    view.webview.onDidReceiveMessage((message: unknown) => this.receive(v.parse(FromPage, message)));
    loadPage(view.webview, this.context.extensionUri, "panel");
  }

  private async receive(message: FromPage): Promise<unknown> {
    const { target } = this.follower;
    switch (message.kind) {
      // A hidden page is destroyed, and says this again when it is back.
      case "ready":
        this.drawing = undefined;
        this.postState();
        this.refresh("asked");
        return this.follower.catchUp();
      case "drawn": {
        const isBehind = this.drawing !== this.view;
        this.drawing = undefined;
        if (isBehind) this.postView();
        return;
      }
      case "state": {
        const stored = this.state.change(message.state);
        this.refresh("asked");
        return stored;
      }
      case "cancel":
        this.cancel();
        return;
      case "resume":
        this.refresh("asked");
        return;
      case "reveal":
        return target && reveal(target);
      case "example":
        return vscode.commands.executeCommand("scanlens.openExample");
      case "set-aside":
        await this.state.setAside(showJson);
        this.update({});
        return;
      case "copy-sql":
      case "copy-document":
        this.waitingCopy = message;
        if (this.mustWait(message)) this.post({ kind: "status", text: "It will be copied when the simulation ends" });
        return this.copyIfReady();
    }
  }

  private cancel(): void {
    const { isEditPending, view } = this;
    if (view.activity !== "working") return;
    this.studying.cancel();
    this.isEditPending = false;
    this.post({ kind: "cancelled" });
    this.update({ activity: "cancelled", isStale: isEditPending || view.isStale });
  }

  private mustWait(request: CopyRequest): boolean {
    return needsResults(request) && (this.isEditPending || this.view.activity === "working");
  }

  private async copyIfReady(): Promise<void> {
    const [request, { target }] = [this.waitingCopy, this.follower];
    if (!request || !target || this.mustWait(request)) return;
    this.waitingCopy = undefined;
    const shown = { target, state: this.state.current, view: this.view };
    this.post({ kind: "status", text: await copy(this.project, this.analyzer, shown, request) });
  }

  /** Nothing is simulated while the panel is hidden. */
  private refresh(cause: "moved" | "edited" | "asked"): void {
    const { target } = this.follower;
    this.isNewQuery ||= cause === "moved";
    if (!target || !this.isVisible) return this.update({});
    const task = (token: vscode.CancellationToken): Promise<void> => this.study(target, token);
    this.isEditPending = cause === "edited";
    if (cause === "edited") this.studying.runAfterPause(task);
    else void this.studying.run(task);
  }

  private async study(target: Target, token: vscode.CancellationToken): Promise<void> {
    const origin = originOf(target);
    this.isEditPending = false;
    this.update({ origin: this.view.answer ? this.view.origin : origin, activity: "working", isStale: true });
    const take = (answer: Answer, activity: View["activity"]): void => {
      const kept = this.isNewQuery ? undefined : this.view.answer;
      const outcome = "reason" in answer ? { answer: kept, ...answer } : { answer, reason: undefined };
      this.isNewQuery = false;
      this.update({ origin, activity, isStale: false, ...outcome });
    };
    try {
      const input = { attempts: await this.project.readingsOf(target), state: this.state.current };
      const context = await this.project.contextOf(target.document);
      const answer = await this.analyzer.run("study", input, context, token, (soFar) => take(soFar, "working"));
      if (!token.isCancellationRequested) take(answer ?? { reason: "the simulator had to be restarted" }, "idle");
    } catch (error) {
      take({ reason: `internal error: ${error instanceof Error ? error.message : String(error)}` }, "idle");
      throw error;
    }
  }

  private update(change: Partial<View>): void {
    this.view = { ...this.view, ...change, refusal: this.state.refusal };
    this.postView();
    void this.copyIfReady();
  }

  private postView(): void {
    if (this.drawing || !this.isVisible) return;
    this.drawing = this.view;
    this.post({ kind: "view", view: this.view });
  }

  private postState(): void {
    this.post({ kind: "state", state: this.state.current, opened: this.opened });
    this.opened = undefined;
  }

  private post(message: ToPage): void {
    if (this.isVisible) void this.webviewView?.webview.postMessage(message);
  }
}

function keyOf({ name, changes, setup, query }: Scenario): string {
  return JSON.stringify([name, changes, setup, query]);
}
