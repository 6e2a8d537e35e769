/** The lenses of a document. A query is predicted again only if something that it depends on has changed. */
import { keep } from "../../workspace/script/memory";
import { predict } from "../../workspace/predict";
import type { Query, Source } from "../../workspace/script/script";
import type { Catalog } from "../../schema/catalog";
import { memoize } from "../../common/lazy";
import { formatCounted } from "../../report/format";
import { schemaProblems, withSchemaCause, withValueCause, type Reading } from "./causes";
import type { Lens, Refusal } from "./protocol";
import { readQuietly } from "./queries";
import type { Task } from "./task";
import { setImmediate } from "node:timers/promises";

const MAX_DOCUMENTS = 32;

/** The title of a prediction, or why there is none. */
type Result = string | Refusal | undefined;

type Known = Map<string, { catalog: Catalog; result: Result }>;

const byDocument = new Map<string, Known>();

export async function lenses(source: Source, { environment, cancelled }: Task): Promise<Lens[]> {
  const { queries, messages } = readQuietly(source, environment);
  const reading = { sources: [source], messages, inputs: environment };
  const configurationKey = memoize(
    ({ assignments, device }: Query) => JSON.stringify([assignments, device]),
    ({ settings }) => settings,
  );
  const keys = queries.map(
    (query) => `${configurationKey(query)}${query.variables.key}${query.body ?? ""}${query.text}`,
  );
  const old = byDocument.get(source.name);
  const known: Known = new Map(keys.flatMap((key) => (old?.has(key) ? [[key, old.get(key)!]] : [])));
  keep(byDocument, source.name, known, MAX_DOCUMENTS);

  const found: Lens[] = [];
  for (const [at, query] of queries.entries()) {
    let entry = known.get(keys[at]!);
    if (entry?.catalog !== query.catalog) {
      // Lets a click overtake the rest of a long file.
      await setImmediate();
      entry = { catalog: query.catalog, result: resultOf(query, reading, cancelled) };
      if (cancelled()) break;
      known.set(keys[at]!, entry);
    }
    found.push(...lensOf(query, entry.result, reading));
  }
  return [...schemaLens(queries[0], found, reading), ...found];
}

/** A query that is at fault itself may be half typed, and gets no lens. */
function lensOf(query: Query, result: Result, reading: Reading): Lens[] {
  const offset = query.span.start;
  if (result === undefined) return [];
  if (typeof result === "string") return [{ kind: "prediction", offset, title: result }];
  if (result.parameter) return [{ kind: "value", offset, title: result.reason, parameter: result.parameter }];
  const { cause } = withSchemaCause(result, query, reading);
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

function resultOf(query: Query, reading: Reading, cancelled: Task["cancelled"]): Result {
  try {
    const outcome = predict(query, { cancelled });
    if (outcome.kind === "unsupported") return withValueCause(outcome, query, reading);
    return outcome.kind === "predicted" ? outcome.prediction.lens : undefined;
  } catch (error) {
    // A fault of ours in one query should not cost the others their lenses.
    console.error(error);
    return undefined;
  }
}
