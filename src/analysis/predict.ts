/** From a query to its prediction: plan, simulate, report. */
import type { Prediction } from "../report/prediction";
import { report } from "../report/report";
import { lacksOf } from "../settings/availability";
import { elapsedUs } from "../simulator/counters";
import type { Conditions } from "../simulator/simulate";
import type { Select } from "../sql/syntax";
import { UnknownRelation, Unsupported } from "../sql/unsupported";
import { Cancelled, OverBudget, withBudget, type Budget } from "../sql/work";
import { withTypicalValues } from "./parameters/typical";
import { previewPatch } from "./patch-preview";
import { runsOf, together } from "./runs";
import type { Query } from "./script";

export interface Options extends Budget, Pick<Conditions, "workLimit"> {
  /** How often to draw the random parameters. By default up to 100 times, and less often for a long query. */
  runs?: number;
  /** False saves the second simulation that says what the index prefetching patch would do. */
  previewPatch?: boolean;
}

export type Outcome =
  | { kind: "predicted"; prediction: Prediction } /** `unknownTable` asks the user for a schema. */
  | { kind: "unsupported"; reason: string; unknownTable?: boolean }
  | { kind: "cancelled" };

export function predict(query: Query, options: Options = {}): Outcome {
  const { statement } = query;
  if (statement.kind === "syntaxError")
    return { kind: "unsupported", reason: `${statement.message} (line ${statement.line}, column ${statement.column})` };
  try {
    return {
      kind: "predicted",
      prediction: withBudget(options, () => predictSelect(query, statement.select, options)),
    };
  } catch (error) {
    if (error instanceof UnknownRelation) return { kind: "unsupported", reason: error.message, unknownTable: true };
    if (error instanceof Unsupported || error instanceof OverBudget)
      return { kind: "unsupported", reason: error.message };
    if (error instanceof RangeError && error.message.includes("call stack"))
      return { kind: "unsupported", reason: "the statement is nested too deeply" };
    if (error instanceof Cancelled) return { kind: "cancelled" };
    throw error;
  }
}

function predictSelect(query: Query, select: Select, options: Options): Prediction {
  const { text, settings, device, assignments } = query;
  const conditions = { workLimit: options.workLimit, settings, device };
  const parameters = withTypicalValues(query, select);
  const runs = runsOf({ ...query, variables: parameters.variables }, select, conditions, options.runs);
  const { planned, simulation, assumptions } = together(runs);
  const ignored = lacksOf(settings, assignments).map(({ name, text }) => ({
    text: `${text}. It is ignored.`,
    source: name,
  }));
  const subject = {
    query: text,
    settings,
    device,
    planned,
    parameters: parameters.shown,
    assumptions: [...parameters.assumptions, ...assumptions, ...ignored],
    timesMs: runs.map((run) => elapsedUs(run.simulation.counters) / 1000),
    patch: options.previewPatch === false ? undefined : previewPatch(runs, simulation, assignments, conditions),
  };
  return report(subject, simulation);
}
