/** Invents numbers between the bounds of a pg_stats histogram, and smooths away the noise of ANALYZE's sample. */
import { interpolate } from "../../data/layout/occupancy";
import { sortedUniform } from "../../common/random";

/** The rows that a histogram describes. */
export interface Population {
  rows: number;
  distinct: number;
  /** How many of them ANALYZE saw. */
  sampleRows: number;
  seed: number;
}

/** Kolmogorov and Smirnov's bound at the 1% level, times the root of the sample's size. */
const CHANCE_DEVIATION = 1.63;
/** The least value lies fewer than this many mean gaps below the sample's, in all but one table in 400. */
const END_GAPS = 6;
/** About how far ANALYZE's count of distinct values falls short for even groups. */
const DISTINCT_TOLERANCE = 0.12;

/** Which of the distinct values a rank has. Larger and smaller groups take turns, so that no range is denser. */
export function levelOf(rank: number, { rows, distinct }: Population): number {
  return Math.floor(((rank + 0.5) / rows) * distinct);
}

export function spreadFractions(bounds: readonly number[], population: Population): (rank: number) => number {
  const { shares, values } = knotsOf(bounds, population);
  return (rank) => interpolate(shares, values, levelOf(rank, population) / Math.max(1, population.distinct - 1));
}

/** Integers, of which there may be just as many as the range holds: then none is missing, and keys join up. */
export function spreadIntegers(bounds: readonly number[], population: Population): (rank: number) => number {
  const { rows, distinct, sampleRows, seed } = population;
  const { shares, values } = knotsOf(bounds, population);
  const last = values.length - 1;
  const gapAt = (knot: number): number =>
    sampleRows >= rows ? 0 : (values[knot + 1]! - values[knot]!) / (shares[knot + 1]! - shares[knot]!) / sampleRows;
  const [lowGap, highGap] = [gapAt(0), gapAt(last - 1)];
  const countsFromOne = values[0]! >= 1 && values[0]! - 1 <= END_GAPS * lowGap;
  if (countsFromOne) values[0] = 1;
  else if (values[0] !== 0) values[0] = Math.round(values[0]! - lowGap);
  values[last] = Math.round(values[last]! + highGap) + 1;
  const span = values[last] - values[0];

  if (distinct === rows) {
    if (last === 1 && span <= rows + 2 * END_GAPS * highGap) return (rank) => values[0]! + rank;
    const ranks = shares.map((share) => Math.round(share * rows));
    for (let knot = 1; knot <= last; knot++)
      values[knot] = Math.max(values[knot]!, values[knot - 1]! + ranks[knot]! - ranks[knot - 1]!);
    return (rank) => Math.floor(interpolate(ranks, values, rank + 0.5));
  }
  const at = (share: number): number => Math.floor(interpolate(shares, values, share));
  if (distinct >= (1 - DISTINCT_TOLERANCE) * span) return (rank) => at((rank + 0.5) / rows);
  // Among uniform draws a row shares its value with rows/span others, which is what ANALYZE's estimator goes by.
  if (Math.abs((distinct * (1 + rows / span)) / rows - 1) < DISTINCT_TOLERANCE)
    return (rank) => at(sortedUniform(seed, rows, rank));
  return (rank) => Math.min(values[last]! - 1, at(levelOf(rank, population) / Math.max(1, distinct - 1)));
}

/** Keeps only the bounds that chance would not have put so far off the line between their neighbours. */
function knotsOf(bounds: readonly number[], { rows, sampleRows }: Population): { shares: number[]; values: number[] } {
  const buckets = bounds.length - 1;
  const between = (from: number, to: number): number[] => {
    const width = bounds[to]! - bounds[from]!;
    let [worst, deviation] = [from, 0];
    for (let at = from + 1; at < to && width > 0; at++) {
      const off = Math.abs((bounds[at]! - bounds[from]!) / width - (at - from) / (to - from));
      if (off > deviation) [worst, deviation] = [at, off];
    }
    const allowed = sampleRows >= rows ? 1e-9 : CHANCE_DEVIATION / Math.sqrt((sampleRows * (to - from)) / buckets);
    return deviation <= allowed ? [] : [...between(from, worst), worst, ...between(worst, to)];
  };
  const knots = [0, ...between(0, buckets), buckets];
  return { shares: knots.map((knot) => knot / buckets), values: knots.map((knot) => bounds[knot]!) };
}
