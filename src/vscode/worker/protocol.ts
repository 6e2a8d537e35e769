/** What the extension asks of its worker thread, and what comes back. All of it survives structured cloning. */
import type { MessagePort } from "node:worker_threads";
import type {
  Advice,
  Measurable,
  MeasuredComparison,
  Message,
  Metric,
  Scenario,
  ServerRun,
  Source,
  SqlFormat,
  Study,
  WorkloadReport,
} from "../../workspace";
import type { Prediction } from "../../report/prediction";
import type { DeviceProfile } from "../../settings/profile";
import type { Span } from "../../sql/syntax";
import type { Answer, PanelState } from "../panel/messages";

export type { Message, Source };

export interface FileAccess {
  /** The URIs of the folders in which a relative path is looked up, in order. */
  folders: string[];
  /** In Restricted Mode a document may not make us read outside its folders. */
  trusted: boolean;
}

export interface Context extends FileAccess {
  /** Only those that the user has set, named as in SQL. */
  settings: [name: string, value: string][];
  budgets?: [name: string, value: string][];
  schema: SchemaFile[];
  parameters: [query: string, values: [name: string, value: string][]][];
  nowMs: number;
}

/** A file, or an entry of the setting that stands for none. */
export type SchemaFile = { name: string; uri: string } | { name: string; problem: string };

/** Something that was left out of the schema. */
export interface Problem {
  text: string;
  /** Missing for a fault in the setting. It has no `uri` in the document itself. */
  place?: { uri?: string; line: number };
}

export interface GivenValue {
  query: string;
  name: string;
  value: string;
}

/** What a prediction is set beside. */
export type RealRun = { run: ServerRun } | { pasted: string };

export type Measured = Omit<MeasuredComparison, "prediction">;

/** `offset` is where the query starts. */
export type Lens = { offset: number; title: string } & (
  { kind: "prediction" } | { kind: "schema"; problems: Problem[] } | { kind: "value"; parameter: GivenValue }
);

/** One way to read a command. The query is in the last source: at the offset, or else the first one there. */
export interface Attempt {
  sources: Source[];
  offset?: number;
  /** Why a selection could not be read as SQL. There are no sources then. */
  unreadable?: string;
}

export type Simulation =
  { prediction: Prediction; measured?: Measured; problems: Problem[]; attempt: number; offset: number } | Refusal;

/** Why a job has no result, in words for the user. */
export interface Refusal {
  reason: string;
  unknownTable?: boolean;
  /** What the schema lacks, or the value, that the reason is put down to. */
  cause?: Problem;
  parameter?: GivenValue;
}

/** To add a job, declare it here and list its function in jobs.ts. */
export interface Jobs {
  check: { input: Source; output: Message[] };
  lenses: { input: Source; output: Lens[] };
  simulate: { input: { attempts: Attempt[]; against?: RealRun }; output: Simulation };
  advise: { input: Attempt[]; output: { advice: Advice } | Refusal };
  measurable: { input: Attempt[]; output: Measurable | Refusal };
  fitDevice: { input: { attempts: Attempt[]; pasted: string }; output: DeviceProfile | Refusal };
  /** Where the queries are. */
  spans: { input: Source; output: Span[] };
  /** "14 days old", if the document's tables come from a snapshot. */
  snapshotAge: { input: Source; output: string | undefined };
  workload: { input: { sources: Source[]; clients: number; withIndexes: boolean }; output: WorkloadReport | Refusal };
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

/** The worker's `workerData`. It posts FileRequests, and sleeps until `answered` is set and their answers are there. */
export interface FileChannel {
  port: MessagePort;
  answered: Int32Array;
}

export interface FileRequests {
  requests: FileRequest[];
  access: FileAccess;
}

export interface FileRequest {
  name: string;
  /** Without it, the name is looked up. */
  uri?: string;
  /** Of the content that the worker already has. */
  stamp?: string;
}

export type FileAnswer =
  | { kind: "text"; uri: string; stamp: string; text: string }
  /** For the worker to read from disk. */
  | { kind: "large"; uri: string; stamp: string; path: string }
  | { kind: "unchanged" }
  | { kind: "unreadable"; reason: string };
