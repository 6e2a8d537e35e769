/**
 * The ready-made comparisons that the side panel and the command line offer. Each varies one factor, such as the
 * server's version, over a list of values.
 */
import { DEVICE_PRESETS } from "../../settings/presets";
import {
  hasSetting,
  SERVER_NAMES,
  SERVERS,
  SETTINGS,
  type ServerName,
  type SettingName,
} from "../../settings/settings";
import { withTypicalValues } from "../parameters/typical";
import type { Options } from "../predict";
import type { Query } from "../script/query";
import { withinBudget } from "./budget";
import { changeLabel, valueIn } from "./factors";
import { BASELINE, type Scenario } from "./scenario";

interface ScenarioSet {
  title: string;
  factor: string;
  values: readonly string[];
  /** The server to take where the query's own lacks the setting. */
  server?: ServerName;
}

// prettier-ignore
export const SETS = {
  versions: { title: "Versions", factor: "scanlens.server", values: SERVER_NAMES },
  methods: { title: "I/O methods", factor: "io_method", values: choicesOf("io_method"), server: "18" },
  devices: { title: "Devices", factor: "scanlens.device", values: Object.keys(DEVICE_PRESETS) },
  cache: { title: "Cold to warm", factor: "scanlens.cache", values: ["cold", "indexes", "50%", "90%", "os", "warm"] },
  direction: { title: "ASC, DESC", factor: "order", values: ["asc", "desc"] },
  rules: { title: "Starting rules", factor: "scanlens.prefetch_start", values: choicesOf("scanlens.prefetch_start"),
    server: "index-prefetch" },
  values: { title: "Common, rare", factor: "parameters", values: [] },
} satisfies Record<string, ScenarioSet>;

export type SetName = keyof typeof SETS;

export const SET_NAMES = Object.keys(SETS) as [SetName, ...SetName[]];

function choicesOf(name: SettingName): readonly string[] {
  return SETTINGS[name].values.choices ?? [];
}

/** The baseline, and then the set's scenarios. One that equals the baseline is left out, and names the baseline. */
export function startingScenarios(query: Query, name: SetName | undefined, options: Options = {}): Scenario[] {
  if (name === undefined) return [BASELINE];
  if (name === "values") return [BASELINE, ...(withinBudget(options, () => extremeValues(query)) ?? [])];
  const { factor, values, server }: ScenarioSet = SETS[name];
  if (server !== undefined && !hasSetting(query.settings, factor as SettingName)) {
    const where = SERVERS[server].unreleased ? "unreleased" : SERVERS[server].label;
    const onServer = (value: string): Scenario => ({
      name: `${value} (${where})`,
      changes: [
        ["scanlens.server", server],
        [factor, value],
      ],
    });
    return [named(query, "scanlens.server"), ...values.map(onServer)];
  }
  const others = values.filter((value) => value !== valueIn(query, factor));
  return [named(query, factor), ...others.map((value): Scenario => ({ changes: [[factor, value]] }))];
}

function named(query: Query, factor: string): Scenario {
  const value = valueIn(query, factor);
  return value === undefined ? BASELINE : { ...BASELINE, name: changeLabel([factor, value]) };
}

/** Empty where no parameter is compared with a column whose values differ in frequency. */
function extremeValues(query: Query): Scenario[] {
  const { shown } =
    query.statement.kind === "select" ? withTypicalValues(query, query.statement.select) : { shown: [] };
  return shown.flatMap(({ name, extremes }) =>
    Object.entries(extremes ?? {}).map(([kind, value]): Scenario => ({
      name: `${name} = ${value} (${kind})`,
      changes: [[name, value]],
    })),
  );
}
