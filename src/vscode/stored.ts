/** What the extension keeps in the workspace's storage. A value that cannot be read is refused, and left as it is. */
import * as v from "valibot";
import { PanelState } from "./panel/messages";

interface Format<Value> {
  key: string;
  /** For messages, in the plural. */
  name: string;
  version: number;
  schema: v.GenericSchema<unknown, Value>;
  initial: Value;
}

export const PANEL_STATE: Format<PanelState> = {
  key: "scanlens.scenarios",
  name: "scenarios",
  version: 1,
  schema: PanelState,
  initial: {
    tab: "compare",
    set: "versions",
    scenarios: [],
    axes: [{ name: "effective_io_concurrency", values: "" }],
    metric: "time",
  },
};

/** For each query's text, the names and values of its parameters. */
const ParameterValues = v.object({
  byQuery: v.array(v.strictTuple([v.string(), v.array(v.strictTuple([v.string(), v.string()]))])),
});

export const PARAMETER_VALUES: Format<v.InferOutput<typeof ParameterValues>> = {
  key: "scanlens.parameters",
  name: "parameter values",
  version: 1,
  schema: ParameterValues,
  initial: { byQuery: [] },
};

/** The part of vscode.Memento that is used. */
interface Storage {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

export class Stored<Value extends object> {
  current: Value;
  /** Why the stored value was refused. While there is a reason, changes last only until the window is closed. */
  refusal?: string;

  constructor(
    private readonly storage: Storage,
    private readonly format: Format<Value>,
  ) {
    const { key, name, version, schema, initial } = format;
    this.current = initial;
    const stored = storage.get(key);
    if (stored === undefined) return;
    const found = v.is(v.object({ version: v.number() }), stored) ? stored.version : 0;
    const { success, output, issues } = v.safeParse(schema, stored);
    const refuse = (reason: string): string => `The stored ${name} (${key}) are ${reason}.`;
    if (found > version)
      this.refusal = refuse(`of version ${found}, from a newer Scanlens. This one reads version ${version}`);
    else if (found !== version) this.refusal = refuse(`damaged: "version" cannot be read`);
    else if (!success) this.refusal = refuse(`damaged: "${v.getDotPath(issues[0]) ?? key}" cannot be read`);
    else this.current = output;
  }

  async change(value: Value): Promise<void> {
    const { key, version } = this.format;
    this.current = value;
    if (this.refusal === undefined) await this.storage.update(key, { ...value, version });
  }

  /** At the user's wish, hands the refused value to `keep`, and only then stores the current one. */
  async setAside(keep: (json: string) => PromiseLike<unknown>): Promise<void> {
    if (this.refusal === undefined) return;
    await keep(JSON.stringify(this.storage.get(this.format.key), undefined, 2));
    this.refusal = undefined;
    await this.change(this.current);
  }
}
