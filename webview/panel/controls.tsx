/** The panel's form controls. */
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Choice, Factor } from "../../src/vscode/panel/messages";
import type { Parent } from "../elements";
import { useStore } from "./store";

/** `id` is that of the control inside. */
export function Field({
  id,
  label,
  title,
  children,
}: { id: string; label: string; title?: string } & Parent): JSX.Element {
  return (
    <div class="field" title={title}>
      <label for={id}>{label}</label>
      {children}
    </div>
  );
}

export function CloseButton({ label, onClick }: { label: string; onClick: () => void }): JSX.Element {
  return (
    <button class="remove" aria-label={label} title={label} onClick={onClick}>
      ×
    </button>
  );
}

interface TextBoxProps {
  id: string;
  value: string;
  isMultiline?: boolean;
  placeholder?: string;
  title?: string;
  "aria-label"?: string;
  /** Called on Enter, or when the user leaves the box. Until then the text is a draft, and nothing is simulated. */
  onEnter: (text: string) => void;
}

export function TextBox({ value, isMultiline, onEnter, ...attributes }: TextBoxProps): JSX.Element {
  const store = useStore();
  const { id } = attributes;
  const draft = (): string | undefined => (store.saved.draft?.id === id ? store.saved.draft.text : undefined);
  const enter = (): void => {
    const text = draft();
    if (text === undefined) return;
    onEnter(text);
    store.save({ draft: undefined });
  };
  // Hiding the panel destroys the page with no blur event, so the draft is entered when the box is back.
  useEffect(enter, []);
  const props = {
    ...attributes,
    value: draft() ?? value,
    spellcheck: false,
    autocomplete: "off",
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      store.save({ draft: { id, text: currentTarget.value } }),
    onBlur: enter,
  };
  if (isMultiline) return <textarea {...props} />;
  return <input {...props} onKeyDown={({ key, isComposing }) => key === "Enter" && !isComposing && enter()} />;
}

interface SelectProps<Value> {
  id: string;
  choices: readonly Choice<Value>[];
  value: string;
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({ id, choices, value, onChange }: SelectProps<Value>): JSX.Element {
  return (
    <select id={id} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value as Value)}>
      {choices.map((choice) => (
        <option value={choice.value}>{choice.label}</option>
      ))}
    </select>
  );
}

/** The entries of a `<select>`, by group. */
export function FactorOptions({ factors }: { factors: readonly Factor[] }): JSX.Element[] {
  return [...new Set(factors.map(({ group }) => group))].map((label) => (
    <optgroup key={label} label={label}>
      {factors
        .filter(({ group }) => group === label)
        .map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
    </optgroup>
  ));
}
