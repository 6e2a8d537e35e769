/** The editor's questions, answered with the analysis. */
import { setImmediate } from "node:timers/promises";
import { Cancelled, predict } from "../../analysis";
import type { Span } from "../../sql/syntax";
import { fileReader } from "../files";
import type { Attempt, JobName, Jobs, Lens, Message, Request, Simulation, Source } from "./protocol";
import { firstUsable, readQuietly } from "./queries";
import { document, sql, study } from "./studies";
import type { Job, Task } from "./task";

const JOBS: { [Name in JobName]: Job<Name> } = { check, lenses, simulate, spans, study, sql, document };

/** A cancelled job returns early or throws Cancelled. Nobody reads its answer. */
export async function runJob<Name extends JobName>(
  request: Request<Name>,
  report: (soFar: Jobs[Name]["output"]) => void,
): Promise<Jobs[Name]["output"]> {
  const { job, input, context, cancelFlag } = request;
  const environment = { settings: context.settings, nowMs: context.nowMs, readFile: fileReader(context) };
  return JOBS[job](input, { environment, report, cancelled: () => Atomics.load(cancelFlag, 0) !== 0 });
}

/** The file may be half typed or in another dialect, so only what is addressed to Scanlens is criticised. */
function check(source: Source, { environment }: Task): Message[] {
  return readQuietly(source, environment).messages.filter(({ topic }) => topic === "hint" || topic === "setting");
}

function spans(source: Source, { environment }: Task): Span[] {
  return readQuietly(source, environment).queries.map(({ span }) => span);
}

async function lenses(source: Source, { environment, cancelled }: Task): Promise<Lens[]> {
  const found: Lens[] = [];
  for (const query of readQuietly(source, environment).queries) {
    // Lets a click overtake the rest of a long file.
    await setImmediate();
    if (cancelled()) break;
    try {
      const outcome = predict(query, { cancelled });
      if (outcome.kind === "predicted") found.push({ offset: query.span.start, title: outcome.prediction.lens });
    } catch (error) {
      // A fault of ours in one query should not cost the others their lenses.
      console.error(error);
    }
  }
  return found;
}

function simulate(attempts: Attempt[], { environment, cancelled }: Task): Simulation {
  const found = firstUsable<Simulation>(attempts, environment, (query, attempt) => {
    const outcome = predict(query, { cancelled });
    if (outcome.kind === "cancelled") throw new Cancelled();
    return outcome.kind === "predicted" ? { ...outcome, attempt, offset: query.span.start } : outcome;
  });
  return "reason" in found ? { kind: "unsupported", reason: found.reason } : found;
}
