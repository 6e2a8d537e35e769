/** The Compare tab: the baseline, a ready-made comparison, and the user's own scenarios. */
import type { Row, Scenario } from "../../src/workspace";
import type { About, PanelState } from "../../src/vscode/panel/messages";
import { element } from "../dom";
import { action } from "./controls";
import { form } from "./form";
import { part, type Part, type Parts } from "./parts";
import { bar, copyLinks, explanation, key, longestMs } from "./rows";
import { addScenario, ownId, restructure, store } from "./store";

export function compareTab(about: About, rows: readonly Row[], state: PanelState): Parts {
  const { firstOwn, menus } = about;
  const scaleMs = longestMs(rows);
  const canAdd = firstOwn + state.scenarios.length < menus.maxScenarios;

  function scenario(row: Row, at: number): Parts {
    const own = at >= firstOwn ? at - firstOwn : undefined;
    const id = own === undefined ? `ready-made-${at}` : ownId(own);
    const isOpen = store.looks.openRow === id;
    return [
      bar(row, { id, isBaseline: at === 0, scaleMs }),
      isOpen && own !== undefined && form(own, menus.factors),
      isOpen && explanation(row, id),
      isOpen && at > 0 && actions(row, at, own, canAdd),
    ];
  }

  // The state is ahead of the answer: a scenario is there as soon as it is added.
  const own = state.scenarios.map(
    (each, at) => rows[firstOwn + at] ?? { name: each.name ?? "Scenario", scenario: each },
  );
  return [
    ...[...rows.slice(0, firstOwn), ...own].flatMap((row, at) => scenario(row, rows.length > 0 ? at : at + firstOwn)),
    key(),
    part("add", canAdd, () => {
      const add = action("add", "add", "+ Add scenario", () => addScenario({ changes: [] }));
      return Object.assign(
        add,
        !canAdd && { disabled: true, textContent: `The limit is ${menus.maxScenarios} scenarios` },
      );
    }),
  ];
}

function actions(row: Row, at: number, own: number | undefined, canAdd: boolean): Part {
  const copy = (): Scenario => {
    const { name, ...rest } = own === undefined ? row.scenario : store.state!.scenarios[own]!;
    return { ...rest, name: name && `${name} (copy)` };
  };
  const remove = (): void => {
    store.looks.openRow = undefined;
    restructure({ scenarios: store.state!.scenarios.toSpliced(own!, 1) }, "add");
  };
  return part("actions", [at, own ?? row.scenario, canAdd], () =>
    element(
      "div",
      "drawer last",
      copyLinks(at, own),
      element(
        "p",
        "links",
        canAdd &&
          action("duplicate", "link", own === undefined ? "Edit a copy" : "Duplicate", () => addScenario(copy())),
        own !== undefined && action("remove", "link", "Remove", remove),
      ),
    ),
  );
}
