/** What the extension asks of its worker thread, and what comes back. All of it survives structured cloning. */
import type { Message, Source } from "../../analysis";
import type { Prediction } from "../../report/prediction";
import type { FileAccess } from "../files";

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

export interface Jobs {
  check: { input: Source; output: Message[] };
  lenses: { input: Source; output: Lens[] };
  simulate: { input: Attempt[]; output: Simulation };
}

export type JobName = keyof Jobs;

export interface Request<Name extends JobName = JobName> {
  id: number;
  job: Name;
  input: Jobs[Name]["input"];
  context: Context;
  /** Shared memory, because a busy worker reads no messages. Its one element is set to cancel the job. */
  cancelFlag: Int32Array;
}

export type Response = { id: number; output: Jobs[JobName]["output"] } | { id: number; error: Error };
