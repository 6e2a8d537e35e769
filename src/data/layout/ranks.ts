/** Binary search for the ranks of a value, with a cache: a join searches one column many thousand times. */
import type { Value } from "../../expression/expression";
import { CachedField } from "../../common/lazy";
import { countKeptBytes } from "../../common/work";
import { firstNear, firstWhere } from "../../common/search";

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
  pivots: Map<number, Value>;
  last?: { value: Value; range: Range };
}

const MAX_PIVOTS = 4096;
const PIVOT_BYTES = 100;

const searchesOf = new CachedField<Sorted["quantile"], Searches>();

/** The ranks that hold `value`; an empty range marks where it would be. `compare` is the order of the quantiles. */
export function rangeOf({ rows, quantile }: Sorted, value: Value, compare: (a: Value, b: Value) => number): Range {
  let searches = searchesOf.get(quantile);
  if (searches?.rows !== rows) searchesOf.set(quantile, (searches = { rows, pivots: new Map() }));
  if (searches.last?.value === value) return searches.last.range;
  const { pivots } = searches;
  let path = 1;
  const from = firstWhere(0, rows, (rank) => {
    let pivot = path < MAX_PIVOTS ? pivots.get(path) : quantile(rank);
    if (pivot === undefined) {
      countKeptBytes(PIVOT_BYTES);
      pivots.set(path, (pivot = quantile(rank)));
    }
    const isPast = compare(pivot, value) >= 0;
    path = 2 * path + Number(isPast);
    return isPast;
  });
  const range = { from, to: firstNear(from, rows, (rank) => compare(quantile(rank), value) !== 0) };
  searches.last = { value, range };
  return range;
}
