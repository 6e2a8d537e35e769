/** From a query to its prediction: plan, simulate, report. */
import type { Assumption } from "../catalog/catalog";
import type { PlannedQuery } from "../planner/plan";
import { planQuery } from "../planner/planner";
import { planLabel } from "../report/plan-tree";
import type { Prediction } from "../report/prediction";
import { report } from "../report/report";
import { meanOf } from "../simulator/mean";
import { Cancelled, simulate, type Conditions, type Simulation } from "../simulator/simulate";
import type { Select } from "../sql/syntax";
import { Unsupported } from "../sql/unsupported";
import type { Query } from "./script";

export interface Options extends Pick<Conditions, "cancelled" | "workLimit"> {
  /** How often to draw the random parameters. */
  runs?: number;
}

export type Outcome =
  { kind: "predicted"; prediction: Prediction } | { kind: "unsupported"; reason: string } | { kind: "cancelled" };

interface Run {
  planned: PlannedQuery;
  simulation: Simulation;
  drawn: Assumption[];
}

export function predict(query: Query, options: Options = {}): Outcome {
  const { statement, text, settings, device } = query;
  if (statement.kind === "syntaxError")
    return { kind: "unsupported", reason: `${statement.message} (line ${statement.line}, column ${statement.column})` };
  try {
    const runs = runsOf(query, statement.select, options);
    const usual = withUsualPlan(runs);
    const simulation = meanOf(
      runs.map((run) => run.simulation),
      usual.map((run) => run.simulation),
    );
    const assumptions = runs.length === 1 ? runs[0]!.drawn : [aboutMeans(runs.length, usual.length)];
    const prediction = report({ query: text, settings, device, planned: usual[0]!.planned, assumptions }, simulation);
    return { kind: "predicted", prediction };
  } catch (error) {
    if (error instanceof Unsupported) return { kind: "unsupported", reason: error.message };
    if (error instanceof Cancelled) return { kind: "cancelled" };
    throw error;
  }
}

/** A query with nothing to draw gives the same every time, and is run once. */
function runsOf({ catalog, settings, device, variables, nowUs }: Query, select: Select, options: Options): Run[] {
  const { runs: count = 1 } = options;
  const runs: Run[] = [];
  do {
    const { parameter, random } = variables.draw(runs.length, count, nowUs);
    const planned = planQuery(select, { catalog, settings, nowUs, parameter });
    runs.push({
      planned,
      simulation: simulate(planned.plan, { ...options, settings, device }),
      drawn: [...random.values()],
    });
  } while (runs.length < count && runs[0]!.drawn.length > 0);
  return runs;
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
  const text = `Figures are means of ${runs} runs, each with new random parameters. Conditions, costs and charts are those of one run.${others}`;
  return { text, source: "--runs" };
}
