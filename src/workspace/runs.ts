/** Planning and simulating a query once for each draw of its random parameters. */
import type { Assumption } from "../common/assumption";
import type { PlannedQuery } from "../planner/plan";
import { planQuery } from "../planner/planner";
import { planLabel } from "../report/plan-tree";
import { elapsedUs, hitsOf, readsOf } from "../engine/counters";
import { meanOf } from "../executor/mean";
import { simulate, type Conditions, type Simulation } from "../executor/simulate";
import type { Select } from "../sql/syntax";
import { workOf } from "../common/work";
import type { Query } from "./script/query";
import type { Draw } from "./parameters/variables";
import { planningContext, usesGenericPlan } from "./plan-cache";
import { planUtility } from "../planner/utility/utility";

export interface Run {
  planned: PlannedQuery;
  simulation: Simulation;
  draw: Draw;
}

/**
 * How many draws to make unless --runs says. The fewer buffer accesses and the less planning work the first run takes,
 * the more are affordable.
 */
const DEFAULT_RUNS = [
  { accesses: 300, planningWork: 200_000, runs: 100 },
  { accesses: 5000, planningWork: 1_000_000, runs: 20 },
  { accesses: 50_000, planningWork: 4_000_000, runs: 5 },
];

export function simulationConditions({ settings, device, input }: Query): Conditions {
  return { settings, device, rowSetCache: input.cache.rowSets };
}

/** A query with nothing to draw gives the same every time, and is run once. */
export function runsOf(query: Query, select: Select, conditions: Conditions, wanted: number | undefined): Run[] {
  const { catalog, variables, nowUs, utility, after } = query;
  const context = { ...planningContext(query), isGeneric: usesGenericPlan(query, select) };
  const plan = ({ parameter }: Draw): PlannedQuery =>
    utility && after
      ? planUtility(utility, select, after, { ...context, parameter })
      : planQuery(select, { ...context, parameter });
  const run = (at: number, count: number): Run => {
    const draw = variables.draw(at, count, nowUs, catalog);
    const planned = plan(draw);
    return { planned, simulation: simulate(planned.plan, conditions), draw };
  };
  const first = run(0, wanted ?? 1);
  if (first.draw.random.size === 0) return [first];
  // The first planning may have had to describe the tables, so only a second takes the same work every time.
  const count =
    wanted ??
    defaultRuns(
      first.simulation,
      workOf(() => plan(first.draw)),
    );
  if (count === undefined) return [first];
  return Array.from({ length: count }, (_, at) => (at === 0 && wanted !== undefined ? first : run(at, count)));
}

function defaultRuns({ counters }: Simulation, planningWork: number): number | undefined {
  const accesses = hitsOf(counters) + readsOf(counters);
  return DEFAULT_RUNS.find((most) => accesses <= most.accesses && planningWork <= most.planningWork)?.runs;
}

/** Combines the runs: their mean figures, the plan of the median run, and the assumptions that say so. */
export function together(runs: readonly Run[]): Omit<Run, "draw"> & { assumptions: Assumption[] } {
  const usual = withUsualPlan(runs).sort((a, b) => elapsedUs(a.simulation.counters) - elapsedUs(b.simulation.counters));
  const [typical] = usual.splice(usual.length >> 1, 1) as [Run];
  const simulation = meanOf(
    runs.map((run) => run.simulation),
    [typical, ...usual].map((run) => run.simulation),
  );
  const { random, assumed } = typical.draw;
  const drawn = runs.length === 1 ? random.values() : [aboutMeans(runs.length, usual.length + 1)];
  return { planned: typical.planned, simulation, assumptions: [...drawn, ...assumed.values()] };
}

function withUsualPlan(runs: readonly Run[]): Run[] {
  const byPlan = new Map<string, Run[]>();
  for (const run of runs) {
    const label = planLabel(run.planned.plan);
    if (!byPlan.get(label)?.push(run)) byPlan.set(label, [run]);
  }
  return [...byPlan.values()].reduce((most, same) => (same.length > most.length ? same : most));
}

function aboutMeans(runs: number, withUsual: number): Assumption {
  const others =
    withUsual < runs
      ? ` ${runs - withUsual} of them had another plan, and count only in the top node and the totals.`
      : "";
  const text = `Figures are means of ${runs} runs, each with new random parameters and from the same cache state. Conditions, costs and charts are those of the median run.${others}`;
  return { text, source: "\\set, --runs" };
}
