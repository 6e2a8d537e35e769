/** What the extension asks of its worker thread, and what comes back. All of it survives structured cloning. */
import type { Message, Metric, Scenario, Source, SqlFormat, Study } from "../../analysis";
import type { Advice } from "../../analysis/advice/advise";
import type { MeasuredComparison } from "../../analysis/measured/comparison";
import type { Measurable, ServerRun } from "../../analysis/measured/request";
import type { Prediction } from "../../report/prediction";
import type { DeviceProfile } from "../../settings/profile";
import type { Span } from "../../sql/syntax";
import type { FileAccess } from "../files";
import type { Answer, PanelState } from "../panel/messages";

export type { Message, Source };

export interface Context extends FileAccess {
  /** Only those that the user has set, named as in SQL. */
  settings: [name: string, value: string][];
  schema: SchemaFile[];
  parameters: [query: string, values: [name: string, value: string][]][];
  nowMs: number;
}

export interface SchemaFile {
  name: string;
  path: string;
}

/** What a prediction is set beside. */
export type RealRun = { run: ServerRun } | { pasted: string };

export type Measured = Omit<MeasuredComparison, "prediction">;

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

export type Simulation = { prediction: Prediction; measured?: Measured; attempt: number; offset: number } | Refusal;

export interface Refusal {
  reason: string;
  unknownTable?: boolean;
}

/** To add a job, declare it here and list its function in jobs.ts. */
export interface Jobs {
  check: { input: Source; output: Message[] };
  lenses: { input: Source; output: Lens[] };
  simulate: { input: { attempts: Attempt[]; against?: RealRun }; output: Simulation };
  advise: { input: Attempt[]; output: { advice: Advice; span: Span } | Refusal };
  measurable: { input: Attempt[]; output: Measurable | Refusal };
  fitDevice: { input: { attempts: Attempt[]; pasted: string }; output: DeviceProfile | Refusal };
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
  /** Counted up whenever the worker looks at that flag. */
  heartbeat: Int32Array;
}

export type Response = { id: number; output: Output; isFinal: boolean } | { id: number; error: Error };
