/** The work that the command line shares among its threads. Every input and result survives structured cloning. */
import type { Advice, Options, Outcome, Query, Scenario, Trial, Workspace } from "../workspace";

export type TaskOptions = Pick<Options, "runs" | "previewPatch">;

export interface Results {
  predict: Outcome;
  advise: Advice | { reason: string };
  scenario: Trial;
}

export interface Task<Q = Query> {
  query: Q;
  scenario?: Scenario;
}

export const TASKS: {
  [Name in keyof Results]: (workspace: Workspace, task: Task, options: TaskOptions) => Results[Name];
} = {
  predict: (workspace, { query }, options) => workspace.predict(query, options),
  advise: (workspace, { query }, options) => workspace.advise(query, options),
  scenario: (workspace, { query, scenario }, options) => workspace.scenarios(query).run(scenario!, options),
};
