/** What the page knows, and its link to the extension. The page has the last word on the state, so typing never waits. */
import type { Scenario } from "../../src/workspace";
import type { FromPage, PanelState, ToPage, View } from "../../src/vscode/panel/messages";

/** What the reader has done to the page. VS Code keeps it while the page is hidden. */
interface Looks {
  /** The row that is open: see `rowId`. */
  openRow?: string;
  openDetails: string[];
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): Looks | undefined;
  setState(state: Looks): void;
};

const host = acquireVsCodeApi();

export const store = {
  state: undefined as PanelState | undefined,
  view: undefined as View | undefined,
  looks: host.getState() ?? { openDetails: [] },
  /** Counts the changes that a form did not make itself, and must be rebuilt for. */
  revision: 0,
  /** The control to focus as soon as it exists. */
  wanted: undefined as string | undefined,
  redraw: (): void => undefined,
};

export function send(message: FromPage): void {
  host.postMessage(message);
}

export function connect(redraw: () => void, say: (text: string) => void): void {
  store.redraw = redraw;
  addEventListener("message", ({ origin, data }: MessageEvent<ToPage | null>) => {
    if (origin !== window.origin || !data) return;
    switch (data.kind) {
      case "said":
        say(data.text);
        break;
      case "cancelled":
        store.view &&= { ...store.view, activity: "cancelled" };
        redraw();
        break;
      case "view":
        store.view = data.view;
        // After the next paint, so that a click gets its turn between two views.
        requestAnimationFrame(() => setTimeout(() => send({ kind: "drawn" })));
        redraw();
        break;
      case "state":
        Object.assign(store, { state: data.state, revision: store.revision + 1 });
        if (data.opened === undefined) redraw();
        else look({ openRow: ownId(data.opened) });
    }
  });
  send({ kind: "ready" });
}

export function change(difference: Partial<PanelState>): void {
  store.state = { ...store.state!, ...difference };
  send({ kind: "state", state: store.state });
  store.redraw();
}

/** A change that adds or removes controls. `focus` is the id of the one to go to. */
export function restructure(difference: Partial<PanelState>, focus?: string): void {
  store.revision++;
  store.wanted = focus;
  change(difference);
}

export function look(difference: Partial<Looks>): void {
  store.looks = { ...store.looks, ...difference };
  host.setState(store.looks);
  store.redraw();
}

export function ownId(index: number): string {
  return `own-${index}`;
}

export function addScenario(scenario: Scenario): void {
  const scenarios = [...store.state!.scenarios, scenario];
  store.looks.openRow = ownId(scenarios.length - 1);
  restructure({ scenarios }, "add-setting");
}
