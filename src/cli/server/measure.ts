/**
 * `scanlens measure`: runs one SELECT on a server under EXPLAIN ANALYZE, or reads a saved plan, and prints it beside
 * the prediction.
 */
import { MeasureError, type MeasuredPlan, type Query, type ServerRun, type Workspace } from "../../workspace";
import { describeTarget, measureOnServer, VolatileError } from "../../connection";
import { UsageError, type Call, type Command } from "../command";
import { headingOf, QUERY_OPTIONS } from "../queries";
import { complain, print, printJson } from "../terminal";
import { comparisonJson, comparisonText } from "./comparison";
import { ABOUT_CONNECTING, CONNECTION_OPTIONS, connectionOf, onServer } from "./connection";
import { ask, canAsk, reporting } from "./dialogue";
import { oneQuery, plansIn, withQueries } from "./plans";

type Measured = [Query, ServerRun | MeasuredPlan];

export const measure: Command = {
  operands: "FILE...",
  summary: "set a real run of a query beside its prediction",
  details: `The files describe the database. Only the one SELECT is sent to the server, under
EXPLAIN (ANALYZE, BUFFERS), in a read-only transaction that is rolled back. A
query that calls a volatile function is refused, unless that is known to be harmless.\n\n${ABOUT_CONNECTING}`,
  options: {
    query: QUERY_OPTIONS.query,
    set: QUERY_OPTIONS.set,
    param: QUERY_OPTIONS.param,
    plan: { value: "FILE", help: "do not connect, but read the output of EXPLAIN ANALYZE or auto_explain" },
    ...CONNECTION_OPTIONS,
    yes: { help: "run the query without asking first" },
    "allow-function": { value: "NAME", help: "let the query call this volatile function; may be repeated" },
    format: { value: "FORMAT", help: "text (the default) or json" },
  },
  run: (call, workspace) =>
    reporting(async () => {
      const format = call.choice("format", ["text", "json"]);
      const runs = call.has("plan") ? await fromPlans(call, workspace) : [await fromServer(call, workspace)];
      const documents = runs.map(([query, real], at) => {
        try {
          const comparison = workspace.compareWith(query, real);
          if (format === "text") print(`${at > 0 ? "\n" : ""}${headingOf(query)}\n${comparisonText(comparison)}`);
          return comparisonJson(comparison);
        } catch (error) {
          if (!(error instanceof MeasureError)) throw error;
          complain(`scanlens: ${error.message}`);
          return { "Query Text": query.text, Unsupported: error.message };
        }
      });
      if (format === "json") printJson(documents);
      return documents.some((document) => "Unsupported" in document) ? 1 : 0;
    }),
};

function fromPlans(call: Call, workspace: Workspace): Promise<Measured[]> {
  if (call.has("dbname")) throw new UsageError("--plan does not connect, so it cannot go with --dbname");
  return withQueries(call, workspace, plansIn(call.last("plan")!));
}

async function fromServer(call: Call, workspace: Workspace): Promise<Measured> {
  const [query, connection] = [await oneQuery(call, workspace), connectionOf(call)];
  const request = workspace.measurable(query);
  const server = describeTarget(connection);
  if (!call.has("yes")) {
    if (!canAsk()) throw new UsageError(`this would run the query on ${server}; confirm that with --yes`);
    complain(`${request.script}\n\nThis runs the query on ${server}, in a read-only transaction.`);
    if (!/^y(es)?$/i.test((await ask("Go on? [y/N] ")).trim())) throw new UsageError("the query was not run");
  }
  const allowedFunctions = call.all("allow-function");
  try {
    const run = await onServer(connection, (options) => measureOnServer(request, { ...options, allowedFunctions }));
    return [query, run];
  } catch (cause) {
    if (!(cause instanceof VolatileError)) throw cause;
    throw new UsageError(`${cause.message}; to run it anyway, name each after --allow-function`, { cause });
  }
}
