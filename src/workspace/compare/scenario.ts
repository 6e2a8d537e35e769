/** A scenario: what to change about a query, its settings or its tables. Plain data, which the editor stores. */
import type { Assignments } from "../../settings/settings";

export interface Scenario {
  /** Without one, it is named after what it changes. */
  name?: string;
  /** Settings, `limit` and `order`, on top of the file's. */
  changes: Assignments;
  /** Statements that run just before the query, such as CREATE INDEX. */
  setup?: string;
  /** A query to take the place of the file's. */
  query?: string;
}

/** The query as the file has it. */
export const BASELINE: Scenario = { name: "As written", changes: [] };

/** A comparison or sweep that cannot be made. The message is for the user. */
export class ComparisonError extends Error {}

export const MAX_SCENARIOS = 32;

export function checkCount(scenarios: readonly Scenario[]): void {
  if (scenarios.length > MAX_SCENARIOS)
    throw new ComparisonError(`${scenarios.length} scenarios are too many: the limit is ${MAX_SCENARIOS}`);
}

/** The same, with further changes on top. */
export function withChanges(scenario: Scenario, changes: Assignments): Scenario {
  return { ...scenario, changes: [...new Map([...scenario.changes, ...changes])] };
}
