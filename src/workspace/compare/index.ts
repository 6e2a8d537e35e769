/** Comparing a query's predictions under other settings. */
export { MAX_AXIS_VALUES, usualValues, type Axis, type AxisRequest } from "./axis";
export type { ScenarioRunner, Trial } from "./runner";
export { findBest, type Best, type Finding } from "./best";
export { compare, type Comparison, type Row } from "./comparison";
export { csv, legendOf, listingsOf, markdown, captionOf } from "./documents";
export { FACTOR_NAMES, canonical, factor, isParameter, valueIn, valueLabel } from "./factors";
export { needOf, type Need } from "./tunables";
export { finished, type Progress } from "./progress";
export { METRICS, type Compared, type Metric, type Result } from "./result";
export { BASELINE, ComparisonError, MAX_SCENARIOS, type Scenario } from "./scenario";
export { SETS, SET_NAMES, startingScenarios, type SetName } from "./sets";
export { comment, scenarioSql, type SqlFormat } from "./sql";
export { MAX_POINTS, sweep, type Series, type Sweep } from "./sweep";
export {
  assumptionsOf,
  entriesOf,
  notesOf,
  recordsOf,
  scenariosAhead,
  tablesOf,
  type Study,
  type Table,
} from "./tables";
