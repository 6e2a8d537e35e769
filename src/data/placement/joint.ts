/**
 * How many rows of each bucket go with each combination of other columns' buckets. A rule gives only odds, and its
 * errors add up from split to split. These counts keep a pair of values that never occurs from occurring.
 */
import { bucketAt, type Buckets, type Joint } from "./placement";

/** For one split. A group is a combination of the other columns' buckets. */
export interface Quotas {
  /** By row. */
  groups: Uint32Array;
  /** The groups that have rows here. The other lists are by group, and hold only for these. */
  present: number[];
  rows: Uint32Array;
  lowRows: Uint32Array;
}

/** A column that another's counts are broken down by. */
export interface Grouping {
  buckets: Pick<Buckets, "starts">;
  /** By row. */
  ranks: Uint32Array;
}

/** Rounds of bisection, where the counts do not fit the rows as they were placed. */
const FITTING_ROUNDS = 24;
const MAX_LOGIT_SHIFT = 16;

/** The number that Joint's cells give the combination of buckets that a row has. */
export function combinationOf(groupings: readonly Grouping[], row: number): number {
  let combination = 0;
  for (const { buckets, ranks } of groupings)
    combination = combination * (buckets.starts.length - 1) + bucketAt(buckets, ranks[row]!);
  return combination;
}

/** Returns a function that shares out the lower side of a split. Its result holds until it is called again. */
export function quotaFinder(
  { cells }: Joint,
  buckets: Buckets,
  groupings: readonly Grouping[],
): (rows: Uint32Array, from: number, cut: number, to: number) => Quotas {
  // Group 0 has the combinations that were never seen.
  const numbers = new Map<number, number>();
  for (const { combination } of cells.flat()) if (!numbers.has(combination)) numbers.set(combination, numbers.size + 1);
  const groups = groupings[0]!.ranks.map((_, row) => numbers.get(combinationOf(groupings, row)) ?? 0);
  const [counts, lowRows] = [new Uint32Array(numbers.size + 1), new Uint32Array(numbers.size + 1)];
  const [lows, highs] = [new Float64Array(counts.length), new Float64Array(counts.length)];
  let present: number[] = [];

  return (rows, from, cut, to) => {
    for (const group of present) counts[group] = 0;
    present = [];
    for (let at = from; at < to; at++) if (counts[groups[rows[at]!]!]!++ === 0) present.push(groups[rows[at]!]!);
    for (const group of present) lows[group] = highs[group] = 0;
    for (let bucket = bucketAt(buckets, from); buckets.starts[bucket]! < to; bucket++)
      for (const cell of cells[bucket] ?? [])
        (buckets.starts[bucket]! < cut ? lows : highs)[numbers.get(cell.combination)!]! += cell.rows;
    const shares = present.map((group) =>
      lows[group]! + highs[group]! > 0 ? lows[group]! / (lows[group]! + highs[group]!) : (cut - from) / (to - from),
    );
    const sizes = present.map((group) => counts[group]!);
    let [due, given] = [0, 0];
    for (const [at, low] of fitted(shares, sizes, cut - from).entries()) {
      due += low;
      given += lowRows[present[at]!] = Math.max(0, Math.min(sizes[at]!, Math.round(due) - given));
    }
    return { groups, present, rows: counts, lowRows };
  };
}

/** Each group's rows for the lower side, `total` in all. Shares of 0 and 1 give way only if all others have. */
function fitted(shares: readonly number[], sizes: readonly number[], total: number): number[] {
  const sum = (list: readonly number[]): number => list.reduce((a, b) => a + b, 0);
  let lows = shares.map((share, at) => share * sizes[at]!);
  for (let [round, shift, step] = [0, 0, MAX_LOGIT_SHIFT]; round < FITTING_ROUNDS; round++) {
    if (Math.abs(sum(lows) - total) < 0.25) return lows;
    shift += (step /= 2) * Math.sign(total - sum(lows));
    const factor = Math.exp(shift);
    lows = shares.map((share, at) => (sizes[at]! * share * factor) / (share * factor + 1 - share));
  }
  const found = sum(lows);
  if (found >= total) return lows.map((low) => (low * total) / found);
  const filled = (total - found) / (sum(sizes) - found);
  return lows.map((low, at) => low + (sizes[at]! - low) * filled);
}
