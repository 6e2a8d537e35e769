/** Binary search for the ranks of a value, with a cache: a join searches one column many thousand times. */
import type { Value } from "../../expression/expression";
import { CachedField } from "../../common/lazy";
import { countWork } from "../../common/work";
import { firstNear } from "../../common/search";

/** Ranks from `from` up to, but not including, `to`. */
interface Range {
  from: number;
  to: number;
}

interface Sorted {
  rows: number;
  quantile: (rank: number) => Value;
}

interface Searches {
  rows: number;
  /** Every search begins with the same few ranks. Their values, by the path to each: 1, then 2 or 3, then 4 to 7. */
  pivots: (Value | undefined)[];
  last?: { value: Value; range: Range };
}

const MAX_PIVOTS = 1024;

const searchesOf = new CachedField<Sorted["quantile"], Searches>();

/** The ranks that hold `value`; an empty range marks where it would be. `compare` is the order of the quantiles. */
export function rangeOf({ rows, quantile }: Sorted, value: Value, compare: (a: Value, b: Value) => number): Range {
  let searches = searchesOf.get(quantile);
  if (searches?.rows !== rows) searchesOf.set(quantile, (searches = { rows, pivots: [] }));
  if (searches.last?.value === value) return searches.last.range;
  const { pivots } = searches;
  countWork(Math.log2(rows + 1) / 4);
  let from = 0;
  for (let to = rows, path = 1; from < to;) {
    const middle = Math.floor((from + to) / 2);
    const pivot = path < MAX_PIVOTS ? (pivots[path] ??= quantile(middle)) : quantile(middle);
    const isPast = compare(pivot, value) >= 0;
    if (isPast) to = middle;
    else from = middle + 1;
    path = Math.min(MAX_PIVOTS, 2 * path + +isPast);
  }
  const range = { from, to: firstNear(from, rows, (rank) => compare(quantile(rank), value) !== 0) };
  searches.last = { value, range };
  return range;
}
