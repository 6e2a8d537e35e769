/**
 * A sweep predicts each scenario at each value of one factor (a setting, LIMIT, the order or a parameter), or at each
 * pair of values of two.
 */
import { formatCount } from "../../report/format";
import { isSetting, type Assignments } from "../../settings/settings";
import type { Options } from "../predict";
import { readAxis, type Axis, type AxisRequest } from "./axis";
import type { ScenarioRunner } from "./runner";
import { changeLabel, nameOf, valueIn } from "./factors";
import type { Progress } from "./progress";
import { compareWithBaseline, type Result } from "./result";
import { BASELINE, checkCount, ComparisonError, withChanges, type Scenario } from "./scenario";

export const MAX_POINTS = 1000;

export interface Series {
  name: string;
  scenario: Scenario;
  /** A row for each value of the second factor, or just one. */
  grid: (Result | undefined)[][];
}

export interface Sweep extends Progress {
  kind: "sweep";
  x: Axis;
  y?: Axis;
  series: Series[];
  /** Speed-ups are over the baseline as it is written, except that it takes each point's values of these factors. */
  shared: string[];
  /** The first is that of the query as written, if that can be predicted, and has no mark. */
  plans: { mark: string; plan: string }[];
}

const MARKS = ["*", "†", "‡", "§"];

/** Throws SettingError or ComparisonError before it predicts anything. */
export function* sweep(
  runner: ScenarioRunner,
  given: readonly Scenario[],
  requests: readonly AxisRequest[],
  options: Options = {},
): Generator<Sweep> {
  checkCount(given);
  const [x, y, third] = requests.map((request) => readAxis(runner.query, request));
  if (!x || third) throw new ComparisonError(`a sweep varies one or two settings, not ${requests.length}`);
  if (x.name === y?.name) throw new ComparisonError(`${x.name} cannot be on both axes`);
  const swept = y ? [x.name, y.name] : [x.name];
  const scenarios = withoutSweptFactors(runner, given, swept);
  const points = pointsOf(x, y);
  const total = scenarios.length * points.flat().length;
  if (total > MAX_POINTS)
    throw new ComparisonError(
      `this sweep has ${formatCount(total)} points, and the limit is ${formatCount(MAX_POINTS)}: take fewer values or scenarios`,
    );

  const blank = (): Series["grid"] => points.map((row) => row.map(() => undefined));
  const series = scenarios.map((scenario) => ({ name: nameOf(scenario), scenario, grid: blank() }));
  const shared = sharedFactors(swept, scenarios.length);
  const written = runner.run(scenarios[0]!, options);
  const plans = "plan" in written ? [{ mark: "", plan: written.plan }] : [];
  let done = 0;
  for (const { scenario, grid } of series) {
    for (const [row, line] of points.entries()) {
      for (const [column, point] of line.entries()) {
        const baseline = runner.run(
          withChanges(
            scenarios[0]!,
            point.filter(([name]) => shared.includes(name)),
          ),
          options,
        );
        grid[row]![column] = withPlanMark(
          compareWithBaseline(runner.run(withChanges(scenario, point), options), baseline),
          plans,
        );
        yield { kind: "sweep", ...runner.heading, x, y, series, shared, plans, done: ++done, total };
      }
    }
  }
}

/** The changes at each point, in a row for each value of the second factor. */
export function pointsOf(x: Axis, y: Axis | undefined): Assignments[][] {
  const along = ({ name, values }: Axis): Assignments[] => values.map((value) => [[name, value]]);
  return (y ? along(y) : [[]]).map((row) => along(x).map((column) => [...column, ...row]));
}

/** Another LIMIT or parameter makes another query, so speed-ups are taken at equal values of it, if anything else varies. */
function sharedFactors(swept: readonly string[], scenarios: number): string[] {
  return scenarios > 1 || swept.some(isSetting) ? swept.filter((name) => !isSetting(name)) : [];
}

/** A new plan is added to `plans`. The marks are those of footnotes, doubled once they are used up. */
function withPlanMark(result: Result, plans: Sweep["plans"]): Result {
  if ("reason" in result) return result;
  const { plan } = result;
  if (!plans.some((each) => each.plan === plan)) {
    const at = plans.length - 1;
    plans.push({ mark: at < 0 ? "" : MARKS[at % MARKS.length]!.repeat(1 + Math.floor(at / MARKS.length)), plan });
  }
  const { mark } = plans.find((each) => each.plan === plan)!;
  return { ...result, planChanged: mark !== "", mark };
}

/** The sweep overrides a swept factor, so a scenario that sets one loses that change and its name. Duplicates are dropped. */
function withoutSweptFactors(
  { query }: ScenarioRunner,
  scenarios: readonly Scenario[],
  swept: readonly string[],
): Scenario[] {
  const claims = swept.map((name) => changeLabel([name, valueIn(query, name) ?? ""]));
  const distinct = new Map<string, Scenario>();
  for (const scenario of scenarios) {
    const changes = scenario.changes.filter(([name]) => !swept.includes(name));
    const isMisnamed = changes.length < scenario.changes.length || claims.includes(scenario.name ?? "");
    const defaultName = distinct.size === 0 ? BASELINE.name : undefined;
    const name = isMisnamed ? defaultName : scenario.name;
    const key = JSON.stringify([changes.toSorted(), scenario.setup, scenario.query]);
    if (!distinct.has(key)) distinct.set(key, { ...scenario, changes, name });
  }
  return [...distinct.values()];
}
