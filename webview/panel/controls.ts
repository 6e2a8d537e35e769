/** The panel's controls. Each has an id, by which it gets the focus back after a redraw. */
import type { Choice, Factor } from "../../src/vscode/panel/messages";
import { element, type Child } from "../dom";

export function action(id: string, className: string, label: Child, onclick: () => void): HTMLButtonElement {
  return Object.assign(element("button", className, label), { id, onclick });
}

export function removeButton(id: string, label: string, onclick: () => void): HTMLElement {
  return Object.assign(action(id, "remove", "×", onclick), { ariaLabel: label, title: label });
}

export function field(label: string, control: HTMLElement): HTMLElement {
  return element("div", "field", Object.assign(element("label", "", label), { htmlFor: control.id }), control);
}

/** The change is made on Enter, or on leaving the box. */
export function textBox(
  tag: "input" | "textarea",
  options: { id: string; value: string; placeholder?: string; ariaLabel?: string },
  onChange: (text: string) => void,
): HTMLElement {
  const box = Object.assign(element(tag, ""), { spellcheck: false, autocomplete: "off" }, options);
  box.addEventListener("change", () => onChange(box.value));
  return box;
}

export function select<Value extends string>(
  id: string,
  choices: readonly Choice<Value>[],
  value: string,
  onChange: (value: Value) => void,
): HTMLSelectElement {
  const node = element("select", "", ...choices.map((choice) => new Option(choice.label, choice.value)));
  return Object.assign(node, { id, value, onchange: () => onChange(node.value as Value) });
}

/** `blank` is the label of an entry for no factor. */
export function factorSelect(
  id: string,
  factors: readonly Factor[],
  { value = "", blank }: { value?: string; blank?: string },
  onChange: (factor: Factor | undefined) => void,
): HTMLSelectElement {
  const first = blank === undefined ? [] : [{ value: "", label: blank }];
  const node = select(id, first, "", (name) => onChange(factors.find((factor) => factor.name === name)));
  for (const label of new Set(factors.map(({ group }) => group))) {
    const options = factors.filter(({ group }) => group === label).map(({ name }) => new Option(name, name));
    node.append(Object.assign(element("optgroup", "", ...options), { label }));
  }
  return Object.assign(node, { value });
}
