/** Each scenario at each value of one factor, or at each pair of values of two. */
import { formatCount } from "../../report/format";
import type { Assignments } from "../../settings/settings";
import type { Options } from "../predict";
import { readAxis, type Axis, type AxisRequest } from "./axis";
import type { Bench } from "./bench";
import { changeLabel, nameOf, valueIn } from "./factors";
import type { Progress } from "./progress";
import { against, type Result } from "./result";
import { BASELINE, checkCount, ComparisonError, withChanges, type Scenario } from "./scenario";

export const MAX_POINTS = 1000;

export interface Series {
  name: string;
  /** A row for each value of the second factor, or just one. Each is set against the baseline at the same point. */
  grid: (Result | undefined)[][];
}

export interface Sweep extends Progress {
  kind: "sweep";
  x: Axis;
  y?: Axis;
  series: Series[];
}

/** Throws SettingError or ComparisonError before it predicts anything. */
export function* sweep(
  bench: Bench,
  given: readonly Scenario[],
  requests: readonly AxisRequest[],
  options: Options = {},
): Generator<Sweep> {
  checkCount(given);
  const [x, y, third] = requests.map((request) => readAxis(bench.query, request));
  if (!x || third) throw new ComparisonError(`a sweep varies one or two settings, not ${requests.length}`);
  if (x.name === y?.name) throw new ComparisonError(`${x.name} cannot be on both axes`);
  const scenarios = apartFrom(bench, given, y ? [x.name, y.name] : [x.name]);
  const along = ({ name, values }: Axis): Assignments[] => values.map((value) => [[name, value]]);
  const points = (y ? along(y) : [[]]).map((row) => along(x).map((column) => [...column, ...row]));
  const total = scenarios.length * points.flat().length;
  if (total > MAX_POINTS)
    throw new ComparisonError(
      `this sweep has ${formatCount(total)} points, and the limit is ${formatCount(MAX_POINTS)}: take fewer values or scenarios`,
    );

  const blank = (): Series["grid"] => points.map((row) => row.map(() => undefined));
  const series = scenarios.map((scenario) => ({ name: nameOf(scenario), grid: blank() }));
  let done = 0;
  for (const [index, scenario] of scenarios.entries()) {
    for (const [row, line] of points.entries()) {
      for (const [column, point] of line.entries()) {
        const baseline = bench.run(withChanges(scenarios[0]!, point), options);
        series[index]!.grid[row]![column] = against(bench.run(withChanges(scenario, point), options), baseline);
        yield { kind: "sweep", ...bench.heading, x, y, series, done: ++done, total };
      }
    }
  }
}

/** The sweep overrides what a scenario says of a swept factor. Its name must then not claim it, and twins are dropped. */
function apartFrom({ query }: Bench, scenarios: readonly Scenario[], swept: readonly string[]): Scenario[] {
  const claims = swept.map((name) => changeLabel([name, valueIn(query, name) ?? ""]));
  const distinct = new Map<string, Scenario>();
  for (const scenario of scenarios) {
    const changes = scenario.changes.filter(([name]) => !swept.includes(name));
    const isMisnamed = changes.length < scenario.changes.length || claims.includes(scenario.name ?? "");
    const name = !isMisnamed ? scenario.name : distinct.size === 0 ? BASELINE.name : undefined;
    const key = JSON.stringify([changes.toSorted(), scenario.setup, scenario.query]);
    if (!distinct.has(key)) distinct.set(key, { ...scenario, changes, name });
  }
  return [...distinct.values()];
}
