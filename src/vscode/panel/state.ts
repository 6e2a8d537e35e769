/** The side panel's state, and its stored form. What cannot be read is refused, and left as it is. */
import type { Metric, SetName } from "../../workspace";
import type { PanelState, Tab } from "./messages";

export const STORAGE_KEY = "scanlens.scenarios";

const VERSION = 1;

export const INITIAL_STATE: PanelState = {
  tab: "compare",
  set: "versions",
  scenarios: [],
  axes: [{ name: "effective_io_concurrency", values: "" }],
  metric: "time",
};

type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === "string";
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const isPair: Check = (value) => listOf(isText)(value) && (value as unknown[]).length === 2;
const record =
  (fields: Record<string, Check>): Check =>
  (value) =>
    wrongField(value, fields) === undefined;
/** Takes a record, so that the compiler misses no name. */
const oneOf =
  <Name extends string>(names: Record<Name, true>): Check =>
  (value) =>
    typeof value === "string" && Object.hasOwn(names, value);

function wrongField(value: unknown, fields: Record<string, Check>): string | undefined {
  const found = new Map<string, unknown>(Object.entries(value ?? {}));
  return Object.entries(fields).find(([name, check]) => !check(found.get(name)))?.[0];
}

const FIELDS: Record<keyof PanelState, Check> = {
  scenarios: listOf(
    record({ name: optional(isText), changes: listOf(isPair), setup: optional(isText), query: optional(isText) }),
  ),
  tab: oneOf<Tab>({ compare: true, sweep: true, best: true }),
  set: optional(
    oneOf<SetName>({
      versions: true,
      methods: true,
      devices: true,
      cache: true,
      direction: true,
      rules: true,
      values: true,
    }),
  ),
  axes: (value) => listOf(record({ name: isText, values: isText }))(value) && (value as unknown[]).length > 0,
  metric: oneOf<Metric>({ time: true, speedup: true, reads: true, wait: true, distance: true }),
};

/** The part of vscode.Memento that is used. */
interface Storage {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

export class StoredState {
  current = INITIAL_STATE;
  /** While there is one, changes last only as long as the window. */
  refusal?: string;

  constructor(private readonly storage: Storage) {
    const stored = storage.get(STORAGE_KEY);
    if (stored === undefined) return;
    this.refusal = refusalOf(stored);
    if (this.refusal === undefined) this.current = stored as PanelState;
  }

  /** Ignores what is no state. */
  async change(state: PanelState): Promise<void> {
    if (wrongField(state, FIELDS) !== undefined) return;
    this.current = state;
    if (this.refusal === undefined) await this.storage.update(STORAGE_KEY, { ...state, version: VERSION });
  }

  /** At the user's wish, hands the refused value to `keep`, and only then stores the current one. */
  async setAside(keep: (json: string) => PromiseLike<unknown>): Promise<void> {
    if (this.refusal === undefined) return;
    await keep(JSON.stringify(this.storage.get(STORAGE_KEY), undefined, 2));
    this.refusal = undefined;
    await this.change(this.current);
  }
}

function refusalOf(stored: unknown): string | undefined {
  const { version } = Object(stored) as { version?: unknown };
  const subject = `The stored scenarios (${STORAGE_KEY})`;
  if (typeof version === "number" && version > VERSION)
    return `${subject} are of version ${version}, from a newer Scanlens. This one reads version ${VERSION}.`;
  const field = version === VERSION ? wrongField(stored, FIELDS) : "version";
  return field && `${subject} are damaged: "${field}" cannot be read.`;
}
