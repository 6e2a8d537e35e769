/** What passes between the extension and the workload's page. */
import * as v from "valibot";
import type { WorkloadReport } from "../../workspace";

export interface ToPage {
  report?: WorkloadReport;
  /** What is being worked out, or why there is no report. */
  status?: string;
  hasIndexes: boolean;
}

export const Action = v.variant("kind", [
  v.object({ kind: v.literal("ready") }),
  v.object({
    kind: v.literal("run"),
    clients: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(10_000)),
    withIndexes: v.boolean(),
  }),
  v.object({ kind: v.literal("reveal"), place: v.string() }),
  v.object({ kind: v.literal("copy"), index: v.number() }),
]);

export type Action = v.InferOutput<typeof Action>;
