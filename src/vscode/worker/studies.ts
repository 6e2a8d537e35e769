/**
 * The side panel's jobs: running a comparison, a sweep or a search for the best settings, and formatting it for the
 * clipboard. Partial results are sent as they come, so that the panel fills while the work goes on.
 */
import * as core from "../../workspace";
import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import type { ScenarioRunner, Options, Result, Study } from "../../workspace";
import { SettingError } from "../../settings/settings";
import type { Answer, PanelState } from "../panel/messages";
import { menusOf } from "./menus";
import type { Attempt, Jobs, Refusal } from "./protocol";
import { firstUsable } from "./queries";
import type { Task } from "./task";

/** Work that ends sooner appears whole, and does not flicker. */
const REPORT_INTERVAL_MS = 200;

function runnerFor(attempts: Attempt[], { environment, cancelled }: Task): ScenarioRunner | Refusal {
  return firstUsable<ScenarioRunner>(attempts, environment, (query) => {
    const runner = environment.workspace.scenarios(query);
    const baseline = runner.run(core.BASELINE, { cancelled });
    return "reason" in baseline ? baseline : runner;
  });
}

export async function study({ attempts, state }: Jobs["study"]["input"], task: Task<Answer>): Promise<Answer> {
  const runner = runnerFor(attempts, task);
  if ("reason" in runner) return runner;
  const options = { cancelled: task.cancelled };
  const starting = core.startingScenarios(runner.query, state.set, options);
  const about = {
    ...runner.heading,
    tab: state.tab,
    firstOwn: starting.length,
    menus: menusOf(task.environment.workspace, runner.query, options),
  };
  const answerWith = (soFar: Study): Answer => ({
    ...about,
    study: withoutDetails(soFar),
    notes: core.notesOf(soFar, state.metric),
    assumptions: core.assumptionsOf(soFar),
    tables: core.tablesOf(soFar, state.metric),
  });
  try {
    let [last, reportedMs]: [Study | undefined, number] = [undefined, performance.now()];
    for (last of start(runner, [...starting, ...state.scenarios], state, options)) {
      if (performance.now() - reportedMs < REPORT_INTERVAL_MS) continue;
      task.report(answerWith(last));
      // Lets a copy, or a move of the cursor, overtake the rest.
      await setImmediate();
      reportedMs = performance.now();
    }
    return answerWith(last!);
  } catch (error) {
    return { ...about, problem: refusalOf(error).reason };
  }
}

/** A sweep is sent to the page again and again, which shows neither the assumptions nor the diagnosis of each point. */
function withoutDetails(soFar: Study): Study {
  if (soFar.kind !== "sweep") return soFar;
  const light = (result: Result | undefined): Result | undefined =>
    result && "figures" in result
      ? { ...result, assumptions: [], diagnosis: { ...result.diagnosis, text: "" } }
      : result;
  return { ...soFar, series: soFar.series.map((each) => ({ ...each, grid: each.grid.map((row) => row.map(light)) })) };
}

function start(
  runner: ScenarioRunner,
  scenarios: core.Scenario[],
  state: PanelState,
  options: Options,
): Iterable<Study> {
  if (state.tab === "best") return core.findBest(runner, options);
  if (state.tab === "sweep") return core.sweep(runner, scenarios, state.axes, options);
  return core.compare(runner, scenarios, options);
}

export function sql({ attempts, scenario, format }: Jobs["sql"]["input"], task: Task): Jobs["sql"]["output"] {
  const runner = runnerFor(attempts, task);
  try {
    return "reason" in runner ? runner : { text: core.scenarioSql(runner, scenario, format) };
  } catch (error) {
    return refusalOf(error);
  }
}

export function document({ study: shown, metric, format }: Jobs["document"]["input"]): string {
  return format === "csv" ? core.csv(core.recordsOf(shown)) : core.markdown(shown, metric);
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof SettingError || error instanceof core.ComparisonError) return { reason: error.message };
  throw error;
}
