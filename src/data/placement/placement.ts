/**
 * Where a sampled column's values lie in the heap, and which values of other columns they go with.
 *
 * The rows are split in two by value, again and again, as in a wavelet tree. Each split says which rows take the lower
 * values: by their place in the heap or by an earlier column, and on how many pages the two sides meet. So any range of
 * values has the right rows on the right number of pages. fit.ts finds a placement, and place.ts follows one.
 */

export interface Placement {
  root: Split;
  /** For the splits that are "typical", by the base 2 logarithm of their rows. */
  levels: Level[];
  /** If set, a typical split follows this feature instead. */
  follows?: Direction;
  joint?: Joint;
}

/** A contingency table of the column's buckets against those of the first columns that it depends on. */
export interface Joint {
  /** How many columns those are. */
  features: number;
  /** By bucket, in the order of their combinations. Empty cells are left out. */
  cells: { combination: number; rows: number }[][];
}

/** Feature 0 is the row's place in the heap. The others are its ranks in the columns that this one depends on. */
export const PLACE = 0;

export interface Direction {
  feature: number;
  descending: boolean;
}

export type Split =
  /** Not described on its own, and nor are the splits below it. */
  | { kind: "typical" }
  /** The lower values go to the rows that come first in this direction. */
  | ({ kind: "ordered"; low: Split; high: Split } & Direction)
  | ({ kind: "rule"; rule: Rule; low: Split; high: Split } & PageCounts);

export const TYPICAL: Split = { kind: "typical" };

export interface PageCounts {
  /** The pages that hold rows of both sides. */
  mixedPages: number;
  /** The pages that hold rows of the lower side only, and those rows. */
  lowPages: number;
  lowPageRows: number;
  /** How far the odds differ from one mixed page to the next, against how far they do from row to row. */
  pageNoise: number;
}

/** A decision tree whose leaves give the odds that a row takes the lower values. */
export type Rule = Odds | { feature: number; threshold: number; below: Rule; above: Rule };

/** Log odds in tenths, counted from EVEN. The two ends mean never and always. */
export type Odds = number;
export const NEVER = 0;
export const EVEN = 128;
export const ALWAYS = 255;
export const ODDS_PER_LOGIT = 10;

export function oddsOf(share: number): Odds {
  if (share <= 0 || share >= 1) return share <= 0 ? NEVER : ALWAYS;
  return Math.max(NEVER + 1, Math.min(ALWAYS - 1, EVEN + Math.round(ODDS_PER_LOGIT * Math.log(share / (1 - share)))));
}

export interface Level {
  /** 1 if the lower values come first in the heap, -1 if they come last, and 0 if they lie anywhere. */
  order: number;
  /** The share of the rows, around the turn from one side to the other, in which the sides overlap. */
  overlap: number;
  /** The pages that hold both sides: 0 for as many as if the rows were in order, and 1 for as many as by chance. */
  mixing: number;
}

export function levelOf(rows: number): number {
  return 31 - Math.clz32(Math.min(rows, 2 ** 31));
}

/** The chance that a page of so many rows holds both sides, if each row is low with this chance. */
export function mixingChance(rows: number, lowShare: number): number {
  return 1 - lowShare ** rows - (1 - lowShare) ** rows;
}

/** A column's ranks, in stretches that each hold one value, a range of values, or the NULLs. */
export interface Buckets {
  /** Each one's first rank, and then the number of rows. */
  starts: readonly number[];
  distinct: readonly number[];
  hasNulls: boolean;
}

export function bucketAt({ starts }: Pick<Buckets, "starts">, rank: number): number {
  let low = 0;
  for (let count = starts.length - 1, half; (half = count >> 1) > 0; count -= half)
    low += half * +(starts[low + half]! <= rank);
  return low;
}

/** Where the ranks from `from` to `to` are split: between two buckets if they span any, or else between two values. */
export function cutBetween(buckets: Buckets, from: number, to: number): number | undefined {
  // NULLs often lie quite unlike any value.
  const firstNull = buckets.starts.at(-2)!;
  if (buckets.hasNulls && from < firstNull && to > firstNull) return firstNull;
  const middle = (from + to) / 2;
  const bucket = bucketAt(buckets, middle);
  const [start, end] = [buckets.starts[bucket]!, buckets.starts[bucket + 1]!];
  if (start > from && (end >= to || middle - start <= end - middle)) return start;
  if (end < to) return end;
  const rowsPerValue = Math.max(1, (end - start) / buckets.distinct[bucket]!);
  const cut = start + Math.ceil(Math.round((middle - start) / rowsPerValue) * rowsPerValue - 1e-6);
  return cut > from && cut < to ? cut : undefined;
}
