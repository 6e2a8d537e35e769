/** The values that the user has given to placeholders. They are kept by the query's text, so no file is edited. */
import * as vscode from "vscode";
import type { Prediction } from "../report/prediction";
import type { Assignments } from "../settings/settings";
import type { Analyzer } from "./analyzer";
import { plain, showJson } from "./notify";
import { queryKey } from "./query-key";
import { PARAMETER_VALUES, Stored } from "./stored";
import type { Attempt, Context, GivenValue } from "./worker/protocol";

type ByQuery = Context["parameters"];

/** What is needed to try a value on its query. */
export interface Trial {
  analyzer: Analyzer;
  attempts: Attempt[];
  context: Context;
}

export class ParameterValues {
  private readonly stored: Stored<{ byQuery: ByQuery }>;

  constructor(
    state: vscode.Memento,
    private readonly onChange: () => void,
  ) {
    this.stored = new Stored(state, PARAMETER_VALUES);
  }

  get byQuery(): ByQuery {
    return this.stored.current.byQuery;
  }

  /** Asks which of the query's parameters to set. The value is the one that the user typed, if there is one. */
  async choose({ query, parameters }: Prediction): Promise<GivenValue | undefined> {
    const typed = new Map(valuesOf(this.byQuery, query));
    const items = parameters.map(({ name, value, typical }) => ({
      label: name,
      description: (typed.get(name) ?? value) + (typical && value !== "" ? " (typical)" : ""),
      given: { query, name, value: typed.get(name) ?? value },
    }));
    const title = "Scanlens: set a parameter";
    return (items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title }))?.given;
  }

  /** Asks until the query accepts the value. False if the user gives up. */
  async ask(given: GivenValue, { analyzer, attempts, context }: Trial): Promise<boolean> {
    const value = await askForValue(given, async (typed) => {
      const parameters = withValue([], { ...given, value: typed });
      const outcome = await analyzer.run("simulate", { attempts }, { ...context, parameters });
      return outcome && "reason" in outcome && outcome.parameter ? outcome.reason : undefined;
    });
    if (value !== undefined) await this.store(given.query, [[given.name, value]]);
    return value !== undefined;
  }

  /** Keeps the query's other values. */
  async store(query: string, values: Assignments): Promise<void> {
    if (values.length === 0) return;
    const { stored } = this;
    const byQuery = values.reduce((all, [name, value]) => withValue(all, { query, name, value }), this.byQuery);
    await stored.change({ byQuery });
    this.onChange();
    if (stored.refusal === undefined) return;
    void vscode.window
      .showWarningMessage(`The value is not saved. ${stored.refusal}`, "Move Them to an Editor and Start Afresh")
      .then((clicked) => clicked && stored.setAside(showJson));
  }
}

function askForValue(
  { name, value }: GivenValue,
  objection: (typed: string) => Promise<string | undefined>,
): Promise<string | undefined> {
  const prompt = "A SQL literal or expression, such as 42, 'open' or now(). Leave it empty for a typical value.";
  const box = Object.assign(vscode.window.createInputBox(), { title: `The value of ${name}`, value, prompt });
  return new Promise<string | undefined>((resolve, reject) => {
    box.onDidHide(() => resolve(undefined));
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidAccept(() => {
      const typed = box.value.trim();
      box.busy = true;
      objection(typed).then((reason) => {
        box.busy = false;
        if (reason === undefined) resolve(typed);
        else box.validationMessage = plain(reason);
      }, reject);
    });
    box.show();
  }).finally(() => box.dispose());
}

/** Of several spellings of one query, the last was set most recently. */
function valuesOf(byQuery: ByQuery, query: string): ByQuery[number][1] {
  const key = queryKey(query);
  return byQuery.findLast(([other]) => queryKey(other) === key)?.[1] ?? [];
}

/** An empty value removes the old one. */
function withValue(byQuery: ByQuery, { query, name, value }: GivenValue): ByQuery {
  const values = valuesOf(byQuery, query).filter(([other]) => other !== name);
  if (value !== "") values.push([name, value]);
  const key = queryKey(query);
  const others = byQuery.filter(([other]) => queryKey(other) !== key);
  return values.length > 0 ? [...others, [query, values]] : others;
}
