/**
 * How many rows of each bucket go with each combination of other columns' buckets. A rule gives only odds, and its
 * errors add up from split to split. These counts keep a pair of values that never occurs from occurring.
 */
import { bucketAt, type Buckets, type Joint } from "./placement";
import type { Placed } from "./repeat";

/** For one split. A group is a combination of the other columns' buckets. */
export interface Quotas {
  /** By place among the rows. */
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

/** A column that another depends on. It is placed only if a split asks for it. */
export interface Feature extends Pick<Grouping, "buckets"> {
  placed: () => Placed;
}

/** Shares out the lower side of a split. Its result holds until it is called again. */
export type QuotaFinder = (rows: Uint32Array, from: number, cut: number, to: number) => Quotas;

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

export function quotaFinder({ cells }: Joint, buckets: Buckets, features: readonly Feature[]): QuotaFinder {
  // Group 0 has the combinations that were never seen.
  const numbers = new Map<number, number>();
  for (const { combination } of cells.flat()) if (!numbers.has(combination)) numbers.set(combination, numbers.size + 1);
  const groupOf = groupsByRow(features, numbers);
  const groups = new Uint32Array(groupOf.length);
  const [counts, lowRows] = [new Uint32Array(numbers.size + 1), new Uint32Array(numbers.size + 1)];
  const [lows, highs] = [new Float64Array(counts.length), new Float64Array(counts.length)];
  const cellGroups = cells.map((own) => own.map(({ combination }) => numbers.get(combination)!));
  let present: number[] = [];

  return (rows, from, cut, to) => {
    for (const group of present) counts[group] = 0;
    present = groupsAmong(rows, from, to, groupOf, groups, counts);
    for (const group of present) lows[group] = highs[group] = 0;
    for (let bucket = bucketAt(buckets, from); buckets.starts[bucket]! < to; bucket++) {
      const side = buckets.starts[bucket]! < cut ? lows : highs;
      cells[bucket]?.forEach((cell, at) => (side[cellGroups[bucket]![at]!]! += cell.rows));
    }
    const shares = present.map((group) =>
      lows[group]! + highs[group]! > 0 ? lows[group]! / (lows[group]! + highs[group]!) : (cut - from) / (to - from),
    );
    const sizes = present.map((group) => counts[group]!);
    let due = 0;
    let given = 0;
    fitted(shares, sizes, cut - from).forEach((low, at) => {
      due += low;
      given += lowRows[present[at]!] = Math.max(0, Math.min(sizes[at]!, Math.round(due) - given));
    });
    return { groups, present, rows: counts, lowRows };
  };
}

/** Notes the group at each place, and counts its rows. */
function groupsAmong(
  rows: Uint32Array,
  from: number,
  to: number,
  groupOf: Uint32Array,
  groups: Uint32Array,
  counts: Uint32Array,
): number[] {
  const present: number[] = [];
  for (let at = from; at < to; at++) if (counts[(groups[at] = groupOf[rows[at]!]!)]!++ === 0) present.push(groups[at]!);
  return present;
}

function groupsByRow(features: readonly Feature[], numbers: ReadonlyMap<number, number>): Uint32Array {
  const combinations = new Float64Array(features[0]!.placed().rows.length);
  for (const { buckets, placed } of features) {
    const { rows } = placed();
    const count = buckets.starts.length - 1;
    for (let bucket = 0, rank = 0; bucket < count; bucket++)
      for (; rank < buckets.starts[bucket + 1]!; rank++)
        combinations[rows[rank]!] = combinations[rows[rank]!]! * count + bucket;
  }
  const groups = new Uint32Array(combinations.length);
  for (let row = 0; row < groups.length; row++) groups[row] = numbers.get(combinations[row]!) ?? 0;
  return groups;
}

/** Each group's rows for the lower side, `total` in all. Shares of 0 and 1 give way only if all others have. */
function fitted(shares: readonly number[], sizes: readonly number[], total: number): number[] {
  const lows = shares.map(() => 0);
  let found = 0;
  let shift = 0;
  for (let round = 1; round <= FITTING_ROUNDS; round++) {
    const factor = Math.exp(shift);
    found = 0;
    for (let at = 0; at < lows.length; at++)
      found += lows[at] = (sizes[at]! * shares[at]! * factor) / (shares[at]! * factor + 1 - shares[at]!);
    if (Math.abs(found - total) < 0.25) return lows;
    shift += (MAX_LOGIT_SHIFT / 2 ** round) * Math.sign(total - found);
  }
  if (found >= total) return lows.map((low) => (low * total) / found);
  const filled = (total - found) / (sizes.reduce((a, b) => a + b) - found);
  return lows.map((low, at) => low + (sizes[at]! - low) * filled);
}
