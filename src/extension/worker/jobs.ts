/** The editor's three questions, answered with the analysis. */
import { setImmediate } from "node:timers/promises";
import { predict, readScript, type Environment, type Query } from "../../analysis";
import { SettingError } from "../../settings/settings";
import { fileReader } from "../files";
import type { Attempt, JobName, Jobs, Lens, Message, Request, Simulation, Source } from "./protocol";

type Cancelled = () => boolean;

type Job<Name extends JobName> = (
  input: Jobs[Name]["input"],
  environment: Environment,
  cancelled: Cancelled,
) => Jobs[Name]["output"] | Promise<Jobs[Name]["output"]>;

const JOBS: { [Name in JobName]: Job<Name> } = { check, lenses, simulate };

const NO_QUERY = "there is no query here. Put the cursor in a SELECT that reads a table, or select one";

/** A cancelled job returns early, with an answer that nobody reads. */
export async function runJob<Name extends JobName>(request: Request<Name>): Promise<Jobs[Name]["output"]> {
  const { job, input, context, cancelFlag } = request;
  const environment = { settings: context.settings, nowMs: context.nowMs, readFile: fileReader(context) };
  return JOBS[job](input, environment, () => Atomics.load(cancelFlag, 0) !== 0);
}

/** A wrong editor setting is no fault of the document's: the status bar reports it. */
function readQuietly(source: Source, environment: Environment): ReturnType<typeof readScript> {
  try {
    return readScript([source], environment);
  } catch (error) {
    if (error instanceof SettingError) return { queries: [], messages: [] };
    throw error;
  }
}

/** The file may be half typed or in another dialect, so only what is addressed to Scanlens is criticised. */
function check(source: Source, environment: Environment): Message[] {
  return readQuietly(source, environment).messages.filter(({ topic }) => topic === "hint" || topic === "setting");
}

async function lenses(source: Source, environment: Environment, cancelled: Cancelled): Promise<Lens[]> {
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

/** The first attempt that can be predicted wins. Failing that, the last one to find a query gives the reason. */
function simulate(attempts: Attempt[], environment: Environment, cancelled: Cancelled): Simulation {
  let reason = NO_QUERY;
  try {
    for (const [index, attempt] of attempts.entries()) {
      const query = findQuery(attempt, environment);
      if (!query) continue;
      const outcome = predict(query, { cancelled });
      if (outcome.kind === "cancelled") break;
      if (outcome.kind === "predicted") return { ...outcome, attempt: index, offset: query.span.start };
      reason = outcome.reason;
    }
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    reason = error.message;
  }
  return { kind: "unsupported", reason };
}

function findQuery({ sources, offset }: Attempt, environment: Environment): Query | undefined {
  const { name, text } = sources.at(-1)!;
  const queries = readScript(sources, environment).queries.filter(({ source }) => source === name);
  if (offset === undefined) return queries[0];
  const inside = queries.find(({ span }) => span.start <= offset && offset <= span.end);
  return inside ?? queries.findLast(({ span }) => isBeside(text, span, offset));
}

/** In the indentation before a statement, or in the semicolon, spaces and comment after it. */
function isBeside(text: string, { start, end }: Query["span"], offset: number): boolean {
  return offset < start
    ? /^[ \t]*$/.test(text.slice(offset, start))
    : /^;?[ \t]*(-(-.*)?)?$/.test(text.slice(end, offset));
}
