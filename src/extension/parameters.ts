/** The values that the user has given to placeholders. They are kept by the query's text, so no file is edited. */
import type { Prediction } from "../report/prediction";
import { warn } from "./notify";
import { inputsChanged } from "./settings/configuration";
import type { Context } from "./worker/protocol";
import * as vscode from "vscode";

const KEY = "scanlens.parameters";
const VERSION = 1;

interface Stored {
  version: number;
  byQuery: Context["parameters"];
}

let memento: vscode.Memento | undefined;

export function keepParametersIn(state: vscode.Memento): void {
  memento = state;
}

export function storedParameters(): Context["parameters"] {
  const stored = memento?.get<Stored>(KEY);
  return stored?.version === VERSION ? stored.byQuery : [];
}

export async function setParameter({ query, parameters }: Prediction): Promise<void> {
  if ((memento?.get<Stored>(KEY)?.version ?? VERSION) > VERSION) {
    warn("The stored parameters are from a newer Scanlens, and are left as they are.");
    return;
  }
  const items = parameters.map((each) => ({
    label: each.name,
    description: each.value + (each.typical ? " (typical)" : ""),
    each,
  }));
  const chosen =
    items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title: "Scanlens: set a parameter" });
  if (!chosen) return;
  const { name, value } = chosen.each;
  const typed = await vscode.window.showInputBox({
    title: `The value of ${name}`,
    value,
    prompt: "A SQL literal, such as 42 or 'open'. Leave it empty for a typical value.",
  });
  if (typed === undefined) return;
  const byQuery = new Map(storedParameters());
  const values = (byQuery.get(query) ?? []).filter(([other]) => other !== name);
  byQuery.set(query, typed.trim() === "" ? values : [...values, [name, typed.trim()]]);
  await memento?.update(KEY, {
    version: VERSION,
    byQuery: [...byQuery].filter(([, each]) => each.length > 0),
  } satisfies Stored);
  inputsChanged.fire();
}
