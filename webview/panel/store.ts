/** The panel's data, and its link to the extension. The page changes the state first and reports it after, so it never waits. */
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { FromPage, PanelState, ToPage, View } from "../../src/vscode/panel/messages";
import type { Scenario } from "../../src/workspace";
import type { Host } from "../host";

/** What VS Code keeps for the page while it is hidden. */
export interface Saved {
  /** The id of the row that is expanded. */
  openRow?: string;
  /** The ids of the open disclosures. */
  openDetails: string[];
  /** Text that was typed into a box and has not been entered yet. */
  draft?: { id: string; text: string };
  /** The scenarios that Undo brings back, the latest last. */
  removed: { index: number; name: string; scenario: Scenario }[];
}

export class Store {
  saved: Saved;
  view?: View;
  /** The id of the control that gets the focus as soon as it is drawn. */
  focusId?: string;

  constructor(
    private readonly host: Host<FromPage, Saved>,
    public state: PanelState,
    private readonly redraw: () => void,
  ) {
    this.saved = { openDetails: [], removed: [], ...host.getState() };
  }

  send(message: FromPage): void {
    this.host.postMessage(message);
  }

  receive(message: Exclude<ToPage, { kind: "status" }>): void {
    switch (message.kind) {
      case "cancelled":
        this.view &&= { ...this.view, activity: "cancelled" };
        break;
      case "view":
        this.view = message.view;
        // After the next paint, so that a click gets its turn between two views.
        requestAnimationFrame(() => setTimeout(() => this.send({ kind: "drawn" })));
        break;
      case "state":
        this.state = message.state;
        if (message.opened !== undefined) this.save({ openRow: ownRowId(message.opened) });
    }
    this.redraw();
  }

  change(difference: Partial<PanelState>, focusId?: string): void {
    this.state = { ...this.state, ...difference };
    this.focusId = focusId;
    this.send({ kind: "state", state: this.state });
    this.redraw();
  }

  save(difference: Partial<Saved>): void {
    this.saved = { ...this.saved, ...difference };
    this.host.setState(this.saved);
    this.redraw();
  }

  focus(id: string): void {
    this.focusId = id;
    this.redraw();
  }

  addScenario(scenario: Scenario): void {
    this.save({ openRow: ownRowId(this.state.scenarios.length) });
    this.change({ tab: "compare", scenarios: [...this.state.scenarios, scenario] }, "add-setting");
  }

  editScenario(index: number, difference: Partial<Scenario>, focusId?: string): void {
    const { scenarios } = this.state;
    this.change({ scenarios: scenarios.with(index, { ...scenarios[index]!, ...difference }) }, focusId);
  }

  removeScenario(index: number, name: string): void {
    const { scenarios } = this.state;
    this.save({ openRow: undefined, removed: [...this.saved.removed, { index, name, scenario: scenarios[index]! }] });
    this.change({ scenarios: scenarios.toSpliced(index, 1) }, "undo");
  }

  undoRemoval(): void {
    const { index, scenario } = this.saved.removed.at(-1)!;
    this.change({ scenarios: this.state.scenarios.toSpliced(index, 0, scenario) }, ownRowId(index));
    this.save({ openRow: undefined, removed: this.saved.removed.slice(0, -1) });
  }
}

/** `index` is the place among the user's own scenarios. */
export function ownRowId(index: number): string {
  return `own-${index}`;
}

export const StoreContext = createContext<Store | undefined>(undefined);

export function useStore(): Store {
  return useContext(StoreContext)!;
}
