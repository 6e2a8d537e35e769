/**
 * Finds the query that a command is about. The editor sends several attempts, such as the document alone and then with
 * the tables of other open documents, and the first that works is used.
 */
import { hasLens, inOrder, type Query, type Script } from "../../workspace";
import { SettingError } from "../../settings/settings";
import { statementAt } from "../place";
import { withSchemaCause, withValueCause, type Reading } from "./causes";
import type { Inputs } from "./inputs";
import type { Attempt, Refusal, Source } from "./protocol";

const NO_QUERY = "there is no query here. Put the cursor in a SELECT that reads a table, or select one";

/** Leaves out the queries of included files. A wrong editor setting is no fault of the document's: the status bar reports it. */
export function readQuietly(source: Source, inputs: Inputs): Pick<Script, "queries" | "messages" | "imported"> {
  try {
    const { queries, changes, messages, imported } = inputs.workspace.read([source], inputs);
    const isOwn = (query: Query): boolean => query.source === source.name;
    return { queries: inOrder(queries.filter(isOwn), changes.filter(isOwn).filter(hasLens)), messages, imported };
  } catch (error) {
    if (error instanceof SettingError) return { queries: [], messages: [] };
    throw error;
  }
}

/** The first attempt whose query `use` accepts wins. Failing that, the last one to find a query gives the reason. */
export function firstUsable<Used extends object>(
  attempts: readonly Attempt[],
  inputs: Inputs,
  use: (query: Query, attempt: number, reading: Reading) => Used | Refusal,
): Used | Refusal {
  let refusal: Refusal = { reason: NO_QUERY };
  try {
    for (const [index, attempt] of attempts.entries()) {
      if (attempt.unreadable !== undefined) return { reason: attempt.unreadable };
      const { queries, changes, messages } = inputs.workspace.read(attempt.sources, inputs);
      const query = findQuery(attempt, inOrder(queries, changes.filter(hasLens)));
      if (!query) continue;
      const reading = { sources: attempt.sources, messages, inputs };
      const outcome = use(query, index, reading);
      if (!("reason" in outcome)) return outcome;
      refusal = withValueCause(withSchemaCause(outcome, query, reading), query, reading);
      if (refusal.parameter) break;
    }
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    return { reason: error.message };
  }
  return refusal;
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
