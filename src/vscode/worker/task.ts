/** What a job is given beside its input. */
import type { Inputs } from "./inputs";
import type { JobName, Jobs } from "./protocol";

export interface Task<Output = never> {
  environment: Inputs;
  cancelled: () => boolean;
  /** Passes on what a long job has so far. */
  report: (soFar: Output) => void;
}

export type Job<Name extends JobName> = (
  input: Jobs[Name]["input"],
  task: Task<Jobs[Name]["output"]>,
) => Jobs[Name]["output"] | Promise<Jobs[Name]["output"]>;
