/** Computes pg_stats.correlation for a layout, as compute_scalar_stats() does, and makes a layout that has a given one. */
import { jitter } from "./jitter";
import {
  compose,
  concatenated,
  IDENTITY,
  invert,
  ordinals,
  reversed,
  scattered,
  randomSplit,
  type Permutation,
} from "./permutation";
import { firstWhere } from "../../common/search";

export interface CorrelatedLayout {
  order: Permutation;
  random: boolean;
  /** Words that complete "the column lies …". */
  label: string;
}

/** Above this, every row is taken to lie near its place in the order. Below it, some lie anywhere and the rest in order. */
const NOISE_CORRELATION = 0.95;

/** A sample's correlation has a standard deviation of 1 / √n, and is this many of them off once in 1,000 times. */
export const CORRELATION_DEVIATIONS = 3.3;

/** Spearman's, between two lists without ties. */
export function rankCorrelation(xs: readonly number[], ys: readonly number[]): number {
  const byX = ordinals(xs.length).sort((a, b) => xs[a]! - xs[b]!);
  return risingCorrelation(new Float64Array(byX.map((at) => ys[at]!)));
}

/** The same, between a list and its order. */
export function risingCorrelation(ys: Float64Array): number {
  const count = ys.length;
  if (count < 2) return 1;
  const sorted = ys.toSorted();
  const squares = ys.reduce((sum, y, x) => sum + (x - firstWhere(0, count, (at) => sorted[at]! >= y)) ** 2, 0);
  return 1 - (6 * squares) / (count * (count * count - 1));
}

/** The simplest layout with the correlation that a sample showed. */
export function correlated(rows: number, correlation: number, sampleRows: number, seed: number): CorrelatedLayout {
  const strength = Math.abs(correlation);
  if (strength < 1 && strength < CORRELATION_DEVIATIONS / Math.sqrt(sampleRows))
    return { order: scattered(rows, seed), random: true, label: "scattered over the table" };
  const layout = (disorder: Permutation, remark: string): CorrelatedLayout => ({
    order: compose(correlation < 0 ? reversed(rows) : IDENTITY, disorder),
    random: false,
    label: `in ${correlation < 0 ? "descending" : "ascending"} order${remark}`,
  });
  if (strength < NOISE_CORRELATION)
    return layout(
      partlyScattered(rows, 1 - strength, seed),
      `, but for ${Math.round(100 * (1 - strength))}% of the rows`,
    );
  // Displacements spread evenly over w rows have a variance of w²/12, which lowers the correlation by w²/2n².
  const widthRows = Math.round(rows * Math.sqrt(2 * Math.max(0, 1 - strength)));
  if (widthRows <= 1) return layout(IDENTITY, "");
  const within = ` to within ${widthRows.toLocaleString("en-US", { maximumSignificantDigits: 2 })} rows`;
  return layout(
    jitter(rows, (share) => share * widthRows, seed),
    within,
  );
}

/** A share of the rows change places among themselves, and the rest stay. */
export function partlyScattered(rows: number, share: number, seed: number): Permutation {
  const dealt = randomSplit(rows, [1 - share, share], seed);
  const kept = dealt.starts[1]!;
  return compose(dealt, compose(concatenated([0, kept], [IDENTITY, scattered(rows - kept, seed)]), invert(dealt)));
}
