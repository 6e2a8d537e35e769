/** The form that edits one of the user's scenarios. */
import type { Scenario } from "../../src/workspace";
import type { Factor } from "../../src/vscode/panel/messages";
import { element } from "../dom";
import { factorSelect, field, removeButton, select, textBox } from "./controls";
import { part, type Part } from "./parts";
import { change, restructure, store } from "./store";

/** No setting takes this value. */
const OTHER = "\n";

export function form(index: number, factors: readonly Factor[]): Part {
  const current = (): Scenario => store.state!.scenarios[index]!;
  const edited = (difference: Partial<Scenario>): { scenarios: Scenario[] } => ({
    scenarios: store.state!.scenarios.with(index, { ...current(), ...difference }),
  });

  function setting([name, value]: Scenario["changes"][number], at: number): HTMLElement {
    const factor = factors.find((each) => each.name === name);
    const control = valueControl(`value-${name}`, factor, value, (text) =>
      change(edited({ changes: current().changes.with(at, [name, text]) })),
    );
    const node = Object.assign(field(name, control), { title: factor?.description ?? "" });
    const remove = (): void => restructure(edited({ changes: current().changes.toSpliced(at, 1) }), "add-setting");
    node.append(removeButton(`remove-${name}`, `Remove ${name}`, remove));
    return node;
  }

  function adder(): HTMLElement {
    const unused = factors.filter(({ name }) => current().changes.every(([used]) => used !== name));
    const node = factorSelect("add-setting", unused, { blank: "Add a setting…" }, (factor) => {
      if (!factor) return;
      restructure(edited({ changes: [...current().changes, [factor.name, factor.now]] }), `value-${factor.name}`);
    });
    return Object.assign(node, { ariaLabel: "Add a setting" });
  }

  function text(name: "name" | "setup" | "query", label: string, placeholder: string): HTMLElement {
    const options = { id: `scenario-${name}`, value: current()[name] ?? "", placeholder };
    const save = (value: string): void => change(edited({ [name]: value.trim() || undefined }));
    return field(label, textBox(name === "name" ? "input" : "textarea", options, save));
  }

  return part("form", [index, store.revision, factors.map(({ now }) => now)], () => {
    const { changes, setup, query } = current();
    const more = element(
      "details",
      "",
      element("summary", "", "Name and SQL"),
      text("name", "Name", "After what it changes"),
      text("setup", "Run before the query", "CREATE INDEX ON …"),
      text("query", "In place of the query", "SELECT …"),
    );
    more.open = Boolean(setup ?? query);
    const node = element("div", "drawer form", ...changes.map(setting), adder(), more);
    return Object.assign(node, { role: "group", ariaLabel: "Edit the scenario" });
  });
}

/** A list where there are choices, which gives way to a text box if the user wants another value. */
function valueControl(
  id: string,
  factor: Factor | undefined,
  value: string,
  save: (text: string) => void,
): HTMLElement {
  const box = (text: string): HTMLElement => textBox("input", { id, value: text }, save);
  if (!factor?.choices.some((choice) => choice.value === value)) return box(value);
  const choices = factor.isClosed ? factor.choices : [...factor.choices, { value: OTHER, label: "Other…" }];
  const list = select(id, choices, value, (chosen) => {
    if (chosen !== OTHER) return save(chosen);
    const replacement = box("");
    list.replaceWith(replacement);
    replacement.focus();
  });
  return list;
}
