/**
 * Runs the jobs that the extension sends to its worker thread. Each reads the files that it needs, and asks the
 * Workspace.
 */
import { snapshotAge, type Workspace } from "../../workspace";
import type { Span } from "../../sql/syntax";
import { Files } from "./files";
import { inputsOf } from "./inputs";
import { lenses } from "./lenses";
import type { JobName, Jobs, Message, Request, Source } from "./protocol";
import { readQuietly } from "./queries";
import { fitDevice, measurable, remedies, simulate, workload } from "./reports";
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
  snapshotAge: (source, { environment }) => snapshotAge(readQuietly(source, environment).imported, environment.nowMs),
  workload,
  study,
  sql,
  document,
};

/** A cancelled job returns early or throws Cancelled. Nobody reads its answer. */
export async function runJob<Name extends JobName>(
  request: Request<Name>,
  workspace: Workspace,
  report: (soFar: Jobs[Name]["output"]) => void,
  files = new Files(({ requests }) => requests.map(() => ({ kind: "unreadable", reason: "no such file" }))),
): Promise<Jobs[Name]["output"]> {
  const { job, input, context, cancelFlag, heartbeat } = request;
  const cancelled = (): boolean => {
    Atomics.add(heartbeat, 0, 1);
    return Atomics.load(cancelFlag, 0) !== 0;
  };
  return JOBS[job](input, { environment: inputsOf(context, files, workspace, cancelled), report, cancelled });
}

/** Outside the schema a file may be half typed or in another dialect, so only what is meant for Scanlens is criticised. */
function check(source: Source, { environment }: Task): Message[] {
  const isSchema = environment.schema?.some(({ name }) => name === source.name);
  return readQuietly(source, environment).messages.filter(
    (message) =>
      message.source === source.name && (isSchema || (message.topic !== "syntax" && message.topic !== "schema")),
  );
}

function spans(source: Source, { environment }: Task): Span[] {
  return readQuietly(source, environment).queries.map(({ span }) => span);
}
