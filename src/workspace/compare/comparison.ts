/** Scenarios side by side. The first is the baseline. */
import type { Options } from "../predict";
import type { ScenarioRunner } from "./runner";
import { nameOf } from "./factors";
import type { Progress } from "./progress";
import { compareWithBaseline, type Result } from "./result";
import { checkCount, type Scenario } from "./scenario";

export interface Row {
  name: string;
  scenario: Scenario;
  /** Absent until its turn has come. */
  result?: Result;
}

export interface Comparison extends Progress {
  kind: "comparison";
  rows: Row[];
}

export function* compare(
  runner: ScenarioRunner,
  scenarios: readonly Scenario[],
  options: Options = {},
): Generator<Comparison> {
  checkCount(scenarios);
  const rows: Row[] = scenarios.map((scenario) => ({ name: nameOf(scenario), scenario }));
  for (const [index, row] of rows.entries()) {
    row.result = compareWithBaseline(runner.run(row.scenario, options), runner.run(scenarios[0]!, options));
    yield { kind: "comparison", ...runner.heading, rows, done: index + 1, total: rows.length };
  }
}
