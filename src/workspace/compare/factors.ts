/** What a scenario can change and a sweep can vary: any setting, two clauses of the query, and its parameters. */
import { DEVICE_PRESETS } from "../../settings/presets";
import {
  isSetting,
  SERVERS,
  SETTING_NAMES,
  SettingError,
  SETTINGS,
  showSetting,
  type Assignment,
  type Setting,
} from "../../settings/settings";
import { suggestion } from "../../common/suggestion";
import { integer, oneOf } from "../../settings/values";
import type { Select } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import type { Query } from "../script/query";
import type { Scenario } from "./scenario";

interface Clause extends Pick<Setting<unknown>, "values" | "description"> {
  valueIn(select: Select): string | undefined;
  change(select: Select, value: string): Select;
}

const CLAUSES: ReadonlyMap<string, Clause> = new Map(
  Object.entries({
    limit: {
      values: integer(0, 1e12),
      description: "The query's LIMIT.",
      valueIn: ({ limit }) => (limit?.kind === "number" ? limit.text : undefined),
      change: (select, text) => ({ ...select, limit: { kind: "number", text } }),
    },
    order: {
      values: oneOf(["asc", "desc"]),
      description: "The direction of the first key of the query's ORDER BY. The other keys turn with it.",
      valueIn: ({ orderBy: [first] }) => first && (first.descending ? "desc" : "asc"),
      change: withDirection,
    },
  } satisfies Record<string, Clause>),
);

function withDirection(select: Select, direction: string): Select {
  const [first] = select.orderBy;
  if (!first) throw new Unsupported("the query has no ORDER BY to turn round");
  if (first.descending === (direction === "desc")) return select;
  const orderBy = select.orderBy.map((key) => ({ ...key, descending: !key.descending, nullsFirst: !key.nullsFirst }));
  return { ...select, orderBy };
}

export const FACTOR_NAMES: readonly string[] = [...CLAUSES.keys(), ...SETTING_NAMES];

export function factor(name: string): Pick<Setting<unknown>, "values" | "description"> {
  const found = isSetting(name) ? SETTINGS[name] : CLAUSES.get(name);
  if (found) return found;
  const nearest = suggestion(name, FACTOR_NAMES) || suggestion(`scanlens.${name}`, FACTOR_NAMES);
  throw new SettingError(`unknown setting "${name}"${nearest}`);
}

/** `$1` or `:name` */
export function isParameter(name: string): boolean {
  return /^[$:]./.test(name);
}

/** Normalises a change, so that equal ones compare equal. Throws SettingError. */
export function canonical([given, text]: Assignment): Assignment {
  if (isParameter(given)) return [given, text.trim()];
  const name = given.toLowerCase();
  const { values } = factor(name);
  const value = values.parse(text.trim());
  if (value === undefined) throw new SettingError(`invalid value "${text}" for ${name}: it must be ${values.range}`);
  return [name, values.show(value)];
}

export function valueIn({ settings, statement }: Query, name: string): string | undefined {
  if (isSetting(name)) return showSetting(settings, name);
  return statement.kind === "select" ? CLAUSES.get(name)?.valueIn(statement.select) : undefined;
}

/** A setting leaves the query as it is. */
export function withClause(select: Select, [name, value]: Assignment): Select {
  return CLAUSES.get(name)?.change(select, value) ?? select;
}

const labels = (described: Record<string, { label: string }>): Map<string, string> =>
  new Map(Object.entries(described).map(([name, { label }]) => [name, label]));

/** Their values' labels need no name before them. */
const LABELS = new Map([
  ["scanlens.server", labels(SERVERS)],
  ["scanlens.device", labels(DEVICE_PRESETS)],
  ["order", labels({ asc: { label: "ascending" }, desc: { label: "descending" } })],
]);

export function valueLabel([name, value]: Assignment): string {
  return LABELS.get(name)?.get(value) ?? (value || "''");
}

/** "io_workers = 8", "PostgreSQL 19", "LIMIT 100" */
export function changeLabel([name, value]: Assignment): string {
  if (name === "limit") return `LIMIT ${value}`;
  return LABELS.get(name)?.get(value) ?? `${name.replace("scanlens.", "")} = ${value || "''"}`;
}

export function nameOf({ name, changes, setup, query }: Scenario): string {
  const parts = [...changes.map(changeLabel), setup?.trim().split("\n")[0], query?.trim() && "another query"];
  return name?.trim() || parts.filter(Boolean).join(", ") || "No change";
}
