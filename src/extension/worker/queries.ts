/** Finding the query that the editor means. */
import { readScript, type Environment, type Query, type Script } from "../../analysis";
import { SettingError } from "../../settings/settings";
import { statementAt } from "../subject";
import type { Attempt, Refusal, Source } from "./protocol";

const NO_QUERY = "there is no query here. Put the cursor in a SELECT that reads a table, or select one";

/** Leaves out what is in included files. A wrong editor setting is no fault of the document's: the status bar reports it. */
export function readQuietly(source: Source, environment: Environment): Pick<Script, "queries" | "messages"> {
  try {
    const { queries, messages } = readScript([source], environment);
    const isOwn = (each: { source: string }): boolean => each.source === source.name;
    return { queries: queries.filter(isOwn), messages: messages.filter(isOwn) };
  } catch (error) {
    if (error instanceof SettingError) return { queries: [], messages: [] };
    throw error;
  }
}

/** The first attempt whose query `use` accepts wins. Failing that, the last one to find a query gives the reason. */
export function firstUsable<Used extends object>(
  attempts: readonly Attempt[],
  environment: Environment,
  use: (query: Query, attempt: number) => Used | Refusal,
): Used | Refusal {
  let outcome: Used | Refusal = { reason: NO_QUERY };
  try {
    for (const [index, attempt] of attempts.entries()) {
      const { queries, messages } = readScript(attempt.sources, environment);
      const query = findQuery(attempt, queries);
      if (query) outcome = use(query, index);
      if (!("reason" in outcome)) break;
      // A file that was refused is the likelier cause of an unknown table.
      const fault = messages.find(({ topic }) => topic === "file");
      if (fault && outcome.unknownTable) outcome = { reason: `${fault.source}: ${fault.text}` };
    }
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    return { reason: error.message };
  }
  return outcome;
}

function findQuery({ sources, offset }: Attempt, all: readonly Query[]): Query | undefined {
  const { name, text } = sources.at(-1)!;
  const queries = all.filter(({ source }) => source === name);
  if (offset === undefined) return queries[0];
  const found = statementAt(
    text,
    queries.map(({ span }) => span),
    offset,
  );
  return queries.find(({ span }) => span === found);
}
