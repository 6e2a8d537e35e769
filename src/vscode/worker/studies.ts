/** The side panel's jobs. */
import * as analysis from "../../workspace";
import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import type { Bench, Options, Result, Study } from "../../workspace";
import { SettingError } from "../../settings/settings";
import type { Answer, PanelState } from "../panel/messages";
import { menusOf } from "./menus";
import type { Attempt, Jobs, Refusal } from "./protocol";
import { firstUsable } from "./queries";
import type { Task } from "./task";

/** Work that ends sooner appears whole, and does not flicker. */
const REPORT_INTERVAL_MS = 200;

/** The latest query's bench, so that editing a scenario, or going on after Cancel, repeats no prediction. */
let latest: { key: string; bench: Bench } | undefined;

function benchFor(attempts: Attempt[], { environment, cancelled }: Task): Bench | Refusal {
  return firstUsable<Bench>(attempts, environment, (query, attempt) => {
    const { sources } = attempts[attempt]!;
    const key = JSON.stringify([sources, query.span, query.assignments, query.variables.key, query.device]);
    const bench =
      latest?.key === key && latest.bench.query.catalog === query.catalog
        ? latest.bench
        : new analysis.Bench({ query, sources, environment });
    const baseline = bench.run(analysis.BASELINE, { cancelled });
    if ("reason" in baseline) return baseline;
    latest = { key, bench };
    return bench;
  });
}

export async function study({ attempts, state }: Jobs["study"]["input"], task: Task<Answer>): Promise<Answer> {
  const bench = benchFor(attempts, task);
  if ("reason" in bench) return bench;
  const options = { cancelled: task.cancelled };
  const starting = analysis.startingScenarios(bench.query, state.set, options);
  const about = { ...bench.heading, tab: state.tab, firstOwn: starting.length, menus: menusOf(bench.query, options) };
  const answerWith = (soFar: Study): Answer => ({
    ...about,
    study: lightened(soFar),
    notes: analysis.notesOf(soFar, state.metric),
    assumptions: analysis.assumptionsOf(soFar),
    tables: analysis.tablesOf(soFar, state.metric),
  });
  try {
    let [last, reportedMs]: [Study | undefined, number] = [undefined, performance.now()];
    for (last of start(bench, [...starting, ...state.scenarios], state, options)) {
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
function lightened(soFar: Study): Study {
  if (soFar.kind !== "sweep") return soFar;
  const light = (result: Result | undefined): Result | undefined =>
    result && "figures" in result
      ? { ...result, assumptions: [], diagnosis: { ...result.diagnosis, text: "" } }
      : result;
  return { ...soFar, series: soFar.series.map((each) => ({ ...each, grid: each.grid.map((row) => row.map(light)) })) };
}

function start(bench: Bench, scenarios: analysis.Scenario[], state: PanelState, options: Options): Iterable<Study> {
  if (state.tab === "best") return analysis.findBest(bench, options);
  if (state.tab === "sweep") return analysis.sweep(bench, scenarios, state.axes, options);
  return analysis.compare(bench, scenarios, options);
}

export function sql({ attempts, scenario, format }: Jobs["sql"]["input"], task: Task): Jobs["sql"]["output"] {
  const bench = benchFor(attempts, task);
  try {
    return "reason" in bench ? bench : { text: analysis.scenarioSql(bench, scenario, format) };
  } catch (error) {
    return refusalOf(error);
  }
}

export function document({ study: shown, metric, format }: Jobs["document"]["input"]): string {
  return format === "csv" ? analysis.csv(analysis.recordsOf(shown)) : analysis.markdown(shown, metric);
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof SettingError || error instanceof analysis.ComparisonError) return { reason: error.message };
  throw error;
}
