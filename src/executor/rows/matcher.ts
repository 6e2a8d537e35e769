/** Finds the rows whose keys equal those of a given row, for a join or for = ANY (subquery). */
import { standInAmong } from "../../data/hidden/constants";
import { countDistinct, nonNullRows, ranksOf, type Column } from "../../data/layout/column";
import { spread } from "../../data/layout/permutation";
import { seedOf, uniform } from "../../common/random";
import { lazy, memoize } from "../../common/lazy";
import type { Expression, Value } from "../../expression/expression";
import { keyOfValues } from "../../types/values";
import type { Evaluator, Reader } from "../expressions/evaluator";
import type { Expand } from "./flat-map";
import type { Rows } from "./rows";
import { joined, NO_ROW, subsample, type Tuple } from "./tuple";
import { groupBy } from "../../common/group-by";

/** The side in which matches are looked for. */
export interface Searched {
  rows: Rows;
  scope: string;
  keys: readonly Expression[];
  /** The rows do not depend on the outer row. */
  independent: boolean;
}

export interface ProbingSide extends Pick<Searched, "scope" | "keys"> {
  /** About how many rows probe, if that is known. */
  rows?: number;
}

/** How many of a key's values are tried, to see what share of them the other side has. */
const COMPARED_VALUES = 32;
/** Where no key can be looked up, a sample of this many rows is hashed. Its counts are noisy but unbiased. */
const HASHED_ROWS = 32_768;

/** NULL matches nothing. */
export function matcher(
  evaluator: Evaluator,
  { rows, scope, keys, independent }: Searched,
  probing: ProbingSide,
): Expand {
  // Where a snapshot hides only one side's values, the other side's become their stand-ins.
  const translators = keys.map((key, at) => standInsFor(evaluator, key, scope, probing.keys[at]!, probing.scope));
  const readers = keys.map((key, at) => translators[at] ?? evaluator.key(key, scope));
  const probes = probing.keys.map(
    (probe, at) =>
      standInsFor(evaluator, probe, probing.scope, keys[at]!, scope) ?? evaluator.key(probe, probing.scope),
  );
  const agree = (tuple: Tuple, except: number): boolean =>
    readers.every((read, at) => at === except || (read(tuple) ?? NaN) === probes[at]!(tuple));
  const lookups = keys.flatMap((key, at) => {
    const lookup = translators[at] ? undefined : rows.lookup(key);
    return lookup ? { ...lookup, at } : [];
  });
  if (lookups.length > 0) {
    const narrowest = lazy(() => {
      const lookup = lookups.reduce((best, each) => (each.distinct() > best.distinct() ? each : best));
      const [key] = evaluator.columnsOf(keys[lookup.at]!, scope);
      const [probe] = evaluator.columnsOf(probing.keys[lookup.at]!, probing.scope);
      return { ...lookup, share: key && probe ? standInShare(key, probe, probing.rows ?? 1) : 1 };
    });
    return (tuple, limit) => {
      const { find, existing, share, at } = narrowest();
      const value = probes[at]!(tuple);
      if (value === null || (share < 1 && uniform(14, seedOf(String(value))) >= share && existing(value) !== value))
        return [];
      const found = find(value, tuple, limit);
      return keys.length === 1 ? found : found.filter((both) => agree(both, at));
    };
  }
  if (!independent) return (tuple, limit) => rows.sample(tuple, limit).filter((both) => agree(both, -1));

  let table: Map<string, Tuple[]> | undefined;
  const keyOf = (from: readonly Reader[], tuple: Tuple): string => keyOfValues(from.map((read) => read(tuple)));
  return (tuple, limit) => {
    table ??= groupBy(rows.sample(NO_ROW, HASHED_ROWS), (each) => keyOf(readers, each));
    const bucket = probes.some((read) => read(tuple) === null) ? [] : (table.get(keyOf(probes, tuple)) ?? []);
    return subsample(bucket, limit).map((inner) => joined(tuple, inner));
  };
}

/**
 * Where a key's values are guessed, a value that it lacks is replaced by one that it has. But a key with 200 values
 * cannot match a million different ones, so only this share of the lacking values is replaced.
 */
function standInShare(key: Column, probe: Column, probingRows: number): number {
  if (key.fidelity !== "guess" && !key.evidence) return 1;
  const [keys, probes] = [countDistinct(key), countDistinct(probe)];
  const found = spread(nonNullRows(key), COMPARED_VALUES).map((rank) => ranksOf(probe, key.quantile(rank)));
  const shared = (keys * found.filter(({ from, to }) => from < to).length) / Math.max(1, found.length);
  // A foreign key that takes its values from the parent's lacks just those of the parents that have no children.
  if (key.fidelity !== "guess") return shared === keys ? 0 : 1;
  if (keys >= Math.min(probes, probingRows)) return 1;
  return keys / Math.min(probes, probingRows) - shared / probes;
}

/** If a snapshot hides the values of `other` but not those of `plain`, reads `plain` as the stand-ins of its values. */
function standInsFor(
  evaluator: Evaluator,
  plain: Expression,
  scope: string,
  other: Expression,
  otherScope: string,
): Reader | undefined {
  const hidden = evaluator.columnsOf(other, otherScope).filter((column) => column.hidden);
  if (hidden.length === 0 || !evaluator.isPlain(plain, scope)) return undefined;
  const [read, translate] = [evaluator.key(plain, scope), memoize((value: Value) => standInAmong(hidden, "=", value))];
  return (tuple) => translate(read(tuple));
}
