/** Reads the EXPLAIN or auto_explain output that --plan names, and finds the query that each plan belongs to. */
import { isLoggedFor, MeasureError, readPlans, type MeasuredPlan, type Query, type Workspace } from "../../workspace";
import { Call, UsageError } from "../command";
import { readSource } from "../files";
import { placeOf, queriesOf } from "../queries";

export function plansIn(path: string): MeasuredPlan[] {
  const { name, text } = readSource(path);
  try {
    return readPlans(text);
  } catch (cause) {
    throw cause instanceof MeasureError ? new UsageError(`${name}: ${cause.message}`, { cause }) : cause;
  }
}

export async function oneQuery(call: Call, workspace: Workspace): Promise<Query> {
  const [query, ...others] = await queriesOf(call, workspace);
  if (!query) throw new UsageError(`${call.name} needs a query`);
  if (others.length === 0) return query;
  throw new UsageError(
    `${call.name} takes one query, but there is another at ${placeOf(others[0]!)}; give one with --query`,
  );
}

/** A logged plan brings its own query, unless --query names one. Of other plans, the last is taken. */
export async function withQueries(
  call: Call,
  workspace: Workspace,
  plans: readonly MeasuredPlan[],
): Promise<[Query, MeasuredPlan][]> {
  const logged = plans.filter(({ query = "" }) =>
    /^(\s|\(|--.*\n|\/\*[^*]*\*\/)*(select|with|table|update|delete)\b/i.test(query),
  );
  if (logged.length === 0 || call.has("query")) {
    const query = await oneQuery(call, workspace);
    return [[query, plans.findLast((plan) => isLoggedFor(query, plan)) ?? plans.at(-1)!]];
  }
  let script = "";
  const ends = logged.map(({ query = "" }) => (script += `${query}\n;\n`).length);
  const given = [...call.all("set").map((text) => ["set", text] as const), ["query", script] as const];
  const queries = await queriesOf(new Call(call.name, call.operands, given), workspace);
  return queries.map((query) => [query, logged[ends.findIndex((end) => query.span.start < end)]!]);
}
