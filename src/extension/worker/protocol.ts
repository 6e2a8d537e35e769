/** What the extension asks of its worker thread, and what comes back. All of it survives structured cloning. */
import type { Message, Scenario, Source, SqlFormat, Metric, Study } from "../../analysis";
import type { Prediction } from "../../report/prediction";
import type { FileAccess } from "../files";
import type { Answer, PanelState } from "../panel/messages";
import type { Span } from "../../sql/syntax";

export type { Message, Source };

export interface Context extends FileAccess {
  /** Only those that the user has set, named as in SQL. */
  settings: [name: string, value: string][];
  nowMs: number;
}

export interface Lens {
  /** Where the query starts. */
  offset: number;
  title: string;
}

/** One way to read a command. The query is in the last source: at the offset, or else the first one there. */
export interface Attempt {
  sources: Source[];
  offset?: number;
}

export type Simulation =
  | { kind: "predicted"; prediction: Prediction; attempt: number; offset: number }
  | { kind: "unsupported"; reason: string };

export interface Refusal {
  reason: string;
}

/** To add a job, declare it here and list its function in jobs.ts. */
export interface Jobs {
  check: { input: Source; output: Message[] };
  lenses: { input: Source; output: Lens[] };
  simulate: { input: Attempt[]; output: Simulation };
  /** Where the queries are. */
  spans: { input: Source; output: Span[] };
  /** What the side panel shows. */
  study: { input: { attempts: Attempt[]; state: PanelState }; output: Answer };
  sql: { input: { attempts: Attempt[]; scenario: Scenario; format: SqlFormat }; output: { text: string } | Refusal };
  document: { input: { study: Study; metric: Metric; format: "markdown" | "csv" }; output: string };
}

export type JobName = keyof Jobs;

export type Output = Jobs[JobName]["output"];

export interface Request<Name extends JobName = JobName> {
  id: number;
  job: Name;
  input: Jobs[Name]["input"];
  context: Context;
  /** Shared memory, because a busy worker reads no messages. Its one element is set to cancel the job. */
  cancelFlag: Int32Array;
}

export type Response = { id: number; output: Output; isFinal: boolean } | { id: number; error: Error };
