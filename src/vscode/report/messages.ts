/** What passes between the extension and the report's page. */
import * as v from "valibot";
import type { Advice } from "../../workspace";
import type { Prediction } from "../../report/prediction";
import type { Measured, Problem } from "../worker/protocol";

export interface Report {
  prediction: Prediction;
  /** "orders.sql:12" */
  origin: string;
  /** The other documents that supplied the schema. */
  borrowed: string[];
  /** What was left out of the schema. */
  problems: Problem[];
  measured?: Measured;
  advice?: Advice | "working";
  /** The query is a statement of a SQL document, not a selection. */
  canEdit: boolean;
  /** Why the query, as it now stands, has no newer prediction than this one. */
  outdated?: string;
}

export interface ToPage {
  report: Report;
  /** Changes when the user opens a report, and not when an edit updates it. The page scrolls to the top when it does. */
  reportId: number;
}

/** The page sends no text, so nothing that it says is copied, opened or run. */
export const Action = v.variant("kind", [
  v.object({
    kind: v.picklist([
      "ready",
      "copy-text",
      "copy-json",
      "reveal",
      "configure",
      "set-parameter",
      "compare-values",
      "measure",
      "advise",
      "cancel-advice",
      "show-problems",
    ]),
  }),
  v.object({ kind: v.picklist(["use-remedy", "open-remedy"]), index: v.number() }),
]);
export type Action = v.InferOutput<typeof Action>;
