/** The editor's questions, answered with the analysis. */
import { Memory } from "../../analysis/memory";
import type { Environment } from "../../analysis/script";
import type { Span } from "../../sql/syntax";
import { fileReader } from "../files";
import { lenses } from "./lenses";
import type { Context, JobName, Jobs, Message, Request, Source } from "./protocol";
import { readQuietly } from "./queries";
import { fitDevice, measurable, remedies, simulate } from "./reports";
import { document, sql, study } from "./studies";
import type { Job, Task } from "./task";

const JOBS: { [Name in JobName]: Job<Name> } = {
  check,
  lenses,
  simulate,
  advise: remedies,
  measurable,
  fitDevice,
  spans,
  study,
  sql,
  document,
};

const memory = new Memory();

/** A cancelled job returns early or throws Cancelled. Nobody reads its answer. */
export async function runJob<Name extends JobName>(
  request: Request<Name>,
  report: (soFar: Jobs[Name]["output"]) => void,
): Promise<Jobs[Name]["output"]> {
  const { job, input, context, cancelFlag, heartbeat } = request;
  const cancelled = (): boolean => {
    Atomics.add(heartbeat, 0, 1);
    return Atomics.load(cancelFlag, 0) !== 0;
  };
  return JOBS[job](input, { environment: environmentOf(context), report, cancelled });
}

/** The file may be half typed or in another dialect, so only what is addressed to Scanlens is criticised. */
function check(source: Source, { environment }: Task): Message[] {
  return readQuietly(source, environment).messages.filter(({ topic }) => topic !== "syntax" && topic !== "schema");
}

function spans(source: Source, { environment }: Task): Span[] {
  return readQuietly(source, environment).queries.map(({ span }) => span);
}

/** A file that has gone since it was listed is left out. The watcher will list them again. */
function environmentOf(context: Context): Environment {
  const readFile = fileReader(context);
  const schema = context.schema.flatMap(({ name, path }) => {
    try {
      return { name, text: readFile(path) };
    } catch {
      return [];
    }
  });
  const parameters = new Map(context.parameters);
  return {
    settings: context.settings,
    nowMs: context.nowMs,
    readFile,
    schema,
    memory,
    parameters: (query) => parameters.get(query) ?? [],
  };
}
