/**
 * Reads --across, --scenario and --setup. A scenario is a set of changes to the settings or the schema, under which a
 * query is predicted again.
 */
import {
  canonical,
  SET_NAMES,
  startingScenarios,
  type ScenarioRunner,
  type Scenario,
  type SetName,
} from "../../workspace";
import type { Call, Command } from "../command";
import { assignment } from "../queries";

export const SCENARIO_OPTIONS = {
  across: { value: "SET", help: `a ready-made comparison: ${SET_NAMES.join(", ")}` },
  scenario: { value: "SCENARIO", help: "add a scenario, such as io_method=io_uring,io_workers=8; may be repeated" },
  setup: { value: "SQL", help: "add a scenario in which this runs first, such as a CREATE INDEX; may be repeated" },
} satisfies Command["options"];

/** Checks the call at once. The scenarios themselves depend on the query. */
export function scenariosOf(call: Call, fallback?: SetName): (runner: ScenarioRunner) => Scenario[] {
  const set = call.has("across") ? call.choice("across", SET_NAMES) : fallback;
  const own = [
    ...call.all("scenario").map(readScenario),
    ...call.all("setup").map((setup) => ({ changes: [], setup })),
  ];
  return (runner) => {
    own.forEach((scenario) => runner.settingsUnder(scenario));
    return [...startingScenarios(runner.query, set), ...own];
  };
}

/** A comma starts another change only before NAME=, since a value may be a list. */
function readScenario(text: string): Scenario {
  const [, name, rest = text] = /^([^=:]+):(.*)$/s.exec(text) ?? [];
  return {
    name,
    changes: rest.split(/,(?=\s*[$:]?[\w.]+\s*=)/).map((each) => canonical(assignment("--scenario", each))),
  };
}
