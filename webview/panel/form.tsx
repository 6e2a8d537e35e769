/** The form that edits one of the user's scenarios. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Factor } from "../../src/vscode/panel/messages";
import { Disclosure } from "../elements";
import { CloseButton, FactorOptions, Field, Select, TextBox } from "./controls";
import { ownRowId, useStore } from "./store";

const TEXT_FIELDS = [
  { key: "name", label: "Name", placeholder: "After what it changes" },
  { key: "setup", label: "Run before the query", placeholder: "CREATE INDEX ON …" },
  { key: "query", label: "In place of the query", placeholder: "SELECT …" },
] as const;

const NAME_AND_SQL = "name-and-sql";

/** The value of the entry "Other…". No setting takes it. */
const OTHER = "\n";

export function Form({ index, factors }: { index: number; factors: readonly Factor[] }): JSX.Element {
  const store = useStore();
  const scenario = store.state.scenarios[index]!;
  const { changes } = scenario;
  const valueId = (name: string): string => `${ownRowId(index)}-value-${name}`;

  // A scenario's SQL is in view when its form opens.
  useLayoutEffect(() => {
    if (scenario.setup ?? scenario.query)
      store.save({ openDetails: [...new Set(store.saved.openDetails).add(NAME_AND_SQL)] });
  }, []);

  return (
    <div class="drawer form" role="group" aria-label="Edit the scenario">
      {changes.map(([name, value], at) => {
        const factor = factors.find((each) => each.name === name);
        return (
          <Field key={name} id={valueId(name)} label={name} title={factor?.description}>
            <ValueControl
              id={valueId(name)}
              factor={factor}
              value={value}
              onChange={(text) => store.editScenario(index, { changes: changes.with(at, [name, text]) })}
            />
            <CloseButton
              label={`Remove ${name}`}
              onClick={() => store.editScenario(index, { changes: changes.toSpliced(at, 1) }, "add-setting")}
            />
          </Field>
        );
      })}
      <AddSetting
        factors={factors.filter(({ name }) => changes.every(([used]) => used !== name))}
        onAdd={({ name, now }) => store.editScenario(index, { changes: [...changes, [name, now]] }, valueId(name))}
      />
      <Disclosure id={NAME_AND_SQL} summary="Name and SQL">
        {TEXT_FIELDS.map(({ key, label, placeholder }) => {
          const id = `${ownRowId(index)}-${key}`;
          return (
            <Field id={id} label={label}>
              <TextBox
                id={id}
                value={scenario[key] ?? ""}
                placeholder={placeholder}
                isMultiline={key !== "name"}
                onEnter={(text) => store.editScenario(index, { [key]: text.trim() || undefined })}
              />
            </Field>
          );
        })}
      </Disclosure>
    </div>
  );
}

/**
 * A closed `<select>` reports a change for every arrow key and letter. Such a change only marks a setting, which Enter or
 * the button then adds. A choice from the open list is added at once.
 */
function AddSetting({ factors, onAdd }: { factors: readonly Factor[]; onAdd: (factor: Factor) => void }): JSX.Element {
  const [marked, setMarked] = useState<Factor>();
  const isKeyDown = useRef(false);
  const add = (factor: Factor): void => {
    setMarked(undefined);
    onAdd(factor);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // These keys open the list, which then takes the keyup event.
    isKeyDown.current = !event.altKey && ![" ", "Enter", "F4", "Tab"].includes(event.key);
    if (event.key !== "Enter" || !marked) return;
    event.preventDefault();
    add(marked);
  };
  const onChange = (name: string): void => {
    const factor = factors.find((each) => each.name === name);
    if (factor && !isKeyDown.current) add(factor);
    else setMarked(factor);
  };
  return (
    <div class="field">
      <select
        id="add-setting"
        aria-label="Add a setting"
        value={marked?.name ?? ""}
        onKeyDown={onKeyDown}
        onKeyUp={() => (isKeyDown.current = false)}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      >
        <option value="">Add a setting…</option>
        <FactorOptions factors={factors} />
      </select>
      {marked && (
        <button class="link confirm" onClick={() => add(marked)}>
          Add
        </button>
      )}
    </div>
  );
}

interface ValueControlProps {
  id: string;
  factor?: Factor;
  value: string;
  onChange: (text: string) => void;
}

/** A list where the setting has choices, and a text box for any other value. */
function ValueControl({ id, factor, value, onChange }: ValueControlProps): JSX.Element {
  const store = useStore();
  const isListed = factor?.choices.some((choice) => choice.value === value);
  const [isTyped, setIsTyped] = useState(!isListed || store.saved.draft?.id === id);
  if (isTyped || !factor || !isListed) return <TextBox id={id} value={value} onEnter={onChange} />;
  const choose = (chosen: string): void => {
    if (chosen === OTHER) {
      setIsTyped(true);
      store.focus(id);
    } else onChange(chosen);
  };
  const choices = factor.isClosed ? factor.choices : [...factor.choices, { value: OTHER, label: "Other…" }];
  return <Select id={id} choices={choices} value={value} onChange={choose} />;
}
