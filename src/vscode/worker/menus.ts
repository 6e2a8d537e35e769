/** What the side panel's controls offer for a query. */
import {
  factor,
  FACTOR_NAMES,
  MAX_SCENARIOS,
  METRICS,
  SET_NAMES,
  SETS,
  startingScenarios,
  usualValues,
  valueIn,
  valueLabel,
  type Metric,
  type Options,
  type Query,
  type Workspace,
} from "../../workspace";
import { isSetting, SETTINGS } from "../../settings/settings";
import type { Factor, Menus } from "../panel/messages";

export function menusOf(workspace: Workspace, query: Query, options: Options): Menus {
  return {
    sets: SET_NAMES.filter((name) => name !== "values" || startingScenarios(query, name, options).length > 1).map(
      (name) => ({
        value: name,
        label: SETS[name].title,
      }),
    ),
    metrics: Object.entries(METRICS).map(([value, label]) => ({ value: value as Metric, label })),
    factors: [
      ...workspace.parameters(query, options).map(parameterFactor),
      ...FACTOR_NAMES.map((name) => settingFactor(query, name)),
    ],
    maxScenarios: MAX_SCENARIOS,
  };
}

function parameterFactor({ name, value }: { name: string; value: string }): Factor {
  const description = "A SQL literal or expression, such as 42, 'open' or now().";
  return { name, group: "Parameters", description, now: value, choices: [], isClosed: false, usualValues: "" };
}

function settingFactor(query: Query, name: string): Factor {
  const { values, description } = factor(name);
  const choices = (values.choices ?? []).map((value) => ({ value, label: valueLabel([name, value]) }));
  return {
    name,
    group: groupOf(name),
    description: `${description} It must be ${values.range}.`,
    now: valueIn(query, name) ?? choices[0]?.value ?? "100",
    choices,
    isClosed: values.type === "enum" || values.type === "boolean",
    usualValues: usualValues(query, name),
  };
}

function groupOf(name: string): string {
  if (!isSetting(name)) return "Query";
  if (name.startsWith("scanlens.")) return "Server, device and cache";
  return SETTINGS[name].io ? "I/O" : "Planner and memory";
}
