/** The lenses of a document. A query is predicted again only if something that it depends on has changed. */
import { keep } from "../../analysis/memory";
import { predict } from "../../analysis/predict";
import type { Query, Source } from "../../analysis/script";
import type { Catalog } from "../../catalog/catalog";
import { memoize } from "../../catalog/lazy";
import type { Lens } from "./protocol";
import { readQuietly } from "./queries";
import type { Task } from "./task";
import { setImmediate } from "node:timers/promises";

const MAX_DOCUMENTS = 32;

type Known = Map<string, { catalog: Catalog; title: string | undefined }>;

const byDocument = new Map<string, Known>();

export async function lenses(source: Source, { environment, cancelled }: Task): Promise<Lens[]> {
  const { queries } = readQuietly(source, environment);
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
      entry = { catalog: query.catalog, title: titleOf(query, cancelled) };
      if (cancelled()) break;
      known.set(keys[at]!, entry);
    }
    if (entry.title !== undefined) found.push({ offset: query.span.start, title: entry.title });
  }
  return found;
}

function titleOf(query: Query, cancelled: Task["cancelled"]): string | undefined {
  try {
    const outcome = predict(query, { cancelled });
    return outcome.kind === "predicted" ? outcome.prediction.lens : undefined;
  } catch (error) {
    // A fault of ours in one query should not cost the others their lenses.
    console.error(error);
    return undefined;
  }
}
