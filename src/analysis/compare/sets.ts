/** The ready-made comparisons. */
import { DEVICE_PRESETS } from "../../settings/presets";
import { SERVER_NAMES, SETTINGS, hasSetting, type Assignments, type SettingName } from "../../settings/settings";
import type { Query } from "../script";
import { changeLabel, valueIn } from "./factors";
import { BASELINE, type Scenario } from "./scenario";

interface ScenarioSet {
  title: string;
  factor: string;
  values: readonly string[];
  /** The server to take where the query's own lacks the setting. */
  server?: string;
}

// prettier-ignore
export const SETS = {
  versions: { title: "Versions", factor: "scanlens.server", values: SERVER_NAMES },
  methods: { title: "I/O methods", factor: "io_method", values: choicesOf("io_method"), server: "18" },
  devices: { title: "Devices", factor: "scanlens.device", values: Object.keys(DEVICE_PRESETS) },
  cache: { title: "Cold to warm", factor: "scanlens.cache", values: ["cold", "indexes", "50%", "90%", "os", "warm"] },
  direction: { title: "ASC and DESC", factor: "order", values: ["asc", "desc"] },
  rules: { title: "Starting rules", factor: "scanlens.prefetch_start", values: choicesOf("scanlens.prefetch_start"),
    server: "index-prefetch" },
} satisfies Record<string, ScenarioSet>;

export type SetName = keyof typeof SETS;

export const SET_NAMES = Object.keys(SETS) as [SetName, ...SetName[]];

function choicesOf(name: SettingName): readonly string[] {
  return SETTINGS[name].values.choices ?? [];
}

/** The baseline, and then the set's scenarios. One that would equal the baseline gives it its name instead. */
export function startingScenarios(query: Query, name: SetName | undefined): Scenario[] {
  if (name === undefined) return [BASELINE];
  const { factor, values, server }: ScenarioSet = SETS[name];
  if (server !== undefined && !hasSetting(query.settings, factor as SettingName)) {
    const onServer = (value: string): Assignments => [
      [factor, value],
      ["scanlens.server", server],
    ];
    const baseline = named(query, "scanlens.server");
    return [baseline, ...values.map((value) => ({ changes: onServer(value) }))];
  }
  const others = values.filter((value) => value !== valueIn(query, factor));
  return [named(query, factor), ...others.map((value): Scenario => ({ changes: [[factor, value]] }))];
}

function named(query: Query, factor: string): Scenario {
  const value = valueIn(query, factor);
  return value === undefined ? BASELINE : { ...BASELINE, name: changeLabel([factor, value]) };
}
