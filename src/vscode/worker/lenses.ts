/** The lenses of a document. A query is predicted again only if something that it depends on has changed. */
import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import type { LensOutcome, Query, Source } from "../../workspace";
import { formatCounted } from "../../report/format";
import { schemaProblems, withSchemaCause, withValueCause, type Reading } from "./causes";
import type { Lens } from "./protocol";
import { readQuietly } from "./queries";
import type { Task } from "./task";

/** Quicker than this, lenses come all at once. */
const REPORT_INTERVAL_MS = 200;

export async function lenses(source: Source, { environment, cancelled, report }: Task<Lens[]>): Promise<Lens[]> {
  const { workspace } = environment;
  const { queries, messages } = readQuietly(source, environment);
  const reading = { sources: [source], messages, inputs: environment };
  const known = queries.map((query) => workspace.knownLens(query));
  const found = queries.map((query, at) => (known[at] ? lensOf(query, known[at], reading) : []));
  const all = (): Lens[] => [...schemaLens(queries[0], found.flat(), reading), ...found.flat()];
  let [reportedMs, hasNews] = [performance.now(), false];
  const isDue = (): boolean => performance.now() - reportedMs > REPORT_INTERVAL_MS;
  const poll = (): boolean => {
    if (hasNews && isDue()) {
      report(all());
      [reportedMs, hasNews] = [performance.now(), false];
    }
    return cancelled();
  };

  for (const [at, query] of queries.entries()) {
    if (known[at]) continue;
    // Lets a click overtake the rest of a long file.
    await setImmediate();
    if (poll()) break;
    const show = (outcome: LensOutcome): void => {
      found[at] = lensOf(query, outcome, reading);
      hasNews = true;
    };
    const showFirst = (title: () => string): void => {
      if (isDue()) show({ kind: "predicted", title: `refining… · ${title()}` });
    };
    try {
      show(workspace.knownLens(query) ?? workspace.lens(query, { cancelled: poll }, showFirst));
    } catch (error) {
      // A fault of ours in one query should not cost the others their lenses.
      found[at] = [];
      console.error(error);
    }
  }
  return all();
}

/** A query that is at fault itself may be half typed, and gets no lens. */
function lensOf(query: Query, outcome: LensOutcome, reading: Reading): Lens[] {
  // In a program, the place is just inside the string.
  const offset = query.span.start + Number(reading.sources[0]!.embedded !== undefined);
  if (outcome.kind === "cancelled") return [];
  if (outcome.kind === "predicted") return [{ kind: "prediction", offset, title: outcome.title }];
  const { reason, parameter } = withValueCause(outcome, query, reading);
  if (parameter) return [{ kind: "value", offset, title: reason, parameter }];
  const { cause } = withSchemaCause(outcome, query, reading);
  const isInDocument = cause?.place !== undefined && cause.place.uri === undefined;
  return cause && !isInDocument
    ? [{ kind: "schema", offset, title: `No prediction: ${cause.text}`, problems: [cause] }]
    : [];
}

/** A skipped index or hint changes predictions without ending them, so the first query tells what no other lens does. */
function schemaLens(first: Query | undefined, others: readonly Lens[], reading: Reading): Lens[] {
  const told = new Set(others.flatMap((lens) => (lens.kind === "schema" ? lens.problems.map(({ text }) => text) : [])));
  const problems = schemaProblems(reading).filter(({ text }) => !told.has(text));
  if (!first || problems.length === 0) return [];
  const title = `${formatCounted(problems.length, "problem")} in the schema`;
  return [{ kind: "schema", offset: first.span.start, title, problems }];
}
