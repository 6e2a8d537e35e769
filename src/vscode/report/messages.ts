/** What passes between the extension and the report's page. */
import type { Advice } from "../../workspace/advice/advise";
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
  kind: "report";
  report: Report;
}

const ACTIONS = [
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
] as const;

/** The page sends a word, at most with a number, and no data, so nothing that it says is copied, opened or run. */
export type Action = (typeof ACTIONS)[number] | `${"use" | "open"}-remedy ${number}`;

export function isAction(message: unknown): message is Action {
  return (
    ACTIONS.some((action) => action === message) ||
    (typeof message === "string" && /^(use|open)-remedy \d+$/.test(message))
  );
}
