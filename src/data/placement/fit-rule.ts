/** Learns which rows of a split take the lower values, as a classification tree in the manner of CART. */
import { oddsOf, type Odds, type Rule } from "./placement";

/** A rule with all that it could say. `pruned` keeps what is worth its room. */
export interface GrownRule {
  odds: Odds;
  test?: { feature: number; threshold: number; worth: number; below: GrownRule; above: GrownRule };
}

/** The rows on the lower side of a split, and those on the upper. */
export type Sides = [low: Uint32Array, high: Uint32Array];

export interface Feature {
  /** By sampled row. */
  values: Uint32Array;
  /** It has only a few values and shares an index with the column, so a rule asks for it first. */
  comesFirst: boolean;
}

interface Test {
  feature: number;
  threshold: number;
  /** In log likelihood. */
  gain: number;
}

/** The best of some hundred thresholds gains about this much by chance. */
const LEAST_GAIN = 6;
/** For each row of the rarer side. A test that gains less moves that side's share by under a seventh. */
const LEAST_GAIN_PER_ROW = 0.01;
/** A query is nearly as likely to name a rare value as a common one, so a gain counts for less the more rows share it. */
const ROWS_DISCOUNT = 0.4;
const MAX_DEPTH = 32;
const MAX_BINS = 128;
/** Of each side, this many rows are enough to choose a feature by, or a sixteenth of them. */
const TRIED_ROWS = 256;
const TRIED_STRIDE = 16;

export class RuleGrower {
  private readonly counts = [new Float64Array(MAX_BINS), new Float64Array(MAX_BINS)] as const;
  /** n ln n, for each count of rows. */
  private readonly terms: Float64Array;

  /** `designEffectOf` tells how many of some rows it takes to tell as much as one independent row. */
  constructor(
    private readonly features: readonly Feature[],
    private readonly designEffectOf: (sides: Sides) => number,
  ) {
    this.terms = new Float64Array(features[0]!.values.length + 1).map((_, n) => n * Math.log(n || 1));
  }

  /** Reorders the rows of each side. */
  grow(sides: Sides, depth = 0): GrownRule {
    const [low, high] = [sides[0].length, sides[1].length];
    const odds = oddsOf(low / (low + high));
    const rarer = Math.min(low, high);
    const least = Math.max(LEAST_GAIN, LEAST_GAIN_PER_ROW * rarer);
    const test = depth < MAX_DEPTH && this.entropy(low, high) > least ? this.bestTest(sides, least) : undefined;
    if (!test || test.gain < least) return { odds };
    const { feature, threshold, gain } = test;
    const { values, comesFirst } = this.features[feature]!;
    const [lowCut, highCut] = [partition(sides[0], values, threshold), partition(sides[1], values, threshold)];
    const parts: Sides[] = [
      [sides[0].subarray(0, lowCut), sides[1].subarray(0, highCut)],
      [sides[0].subarray(lowCut), sides[1].subarray(highCut)],
    ];
    if (gain < LEAST_GAIN * Math.max(...parts.map(this.designEffectOf))) return { odds };
    const [below, above] = parts.map((part) => this.grow(part, depth + 1)) as [GrownRule, GrownRule];
    return {
      odds,
      test: { feature, threshold, worth: comesFirst ? gain : gain / rarer ** ROWS_DISCOUNT, below, above },
    };
  }

  /** The information, in nats, that it takes to say which of so many rows are low. */
  private entropy(low: number, high: number): number {
    return this.terms[low + high]! - this.terms[low]! - this.terms[high]!;
  }

  /** Finds the feature and about the threshold from a histogram of some rows, and then the very threshold from all. */
  private bestTest(sides: Sides, leastGain: number): Test | undefined {
    const strides = sides.map(({ length }) => Math.max(1, Math.min(TRIED_STRIDE, Math.floor(length / TRIED_ROWS))));
    const bins = Math.min(MAX_BINS, (sides[0].length + sides[1].length) >> 1);
    let best = { feature: -1, gain: 0, from: 0, to: 0 };
    for (const [feature, { values, comesFirst }] of this.features.entries()) {
      const found = this.bestBin(sides, strides, values, bins);
      if (comesFirst && found.gain > leastGain) {
        const test = { feature, ...this.bestThreshold(sides, values, found) };
        if (test.gain >= leastGain) return test;
      } else if (found.gain > best.gain + 1e-9) best = { feature, ...found };
    }
    const values = this.features[best.feature]?.values;
    return values && { feature: best.feature, ...this.bestThreshold(sides, values, best) };
  }

  private bestBin(
    sides: Sides,
    strides: number[],
    values: Uint32Array,
    bins: number,
  ): { gain: number; from: number; to: number } {
    let least = Infinity;
    let most = 0;
    for (let side = 0; side < 2; side++)
      for (let at = 0, rows = sides[side]!, stride = strides[side]!; at < rows.length; at += stride) {
        least = Math.min(least, values[rows[at]!]!);
        most = Math.max(most, values[rows[at]!]!);
      }
    if (least === most) return { gain: 0, from: 0, to: 0 };
    const width = (most + 1 - least) / bins;
    for (let side = 0; side < 2; side++) {
      const counts = this.counts[side as 0 | 1].fill(0, 0, bins);
      for (let at = 0, rows = sides[side]!, stride = strides[side]!; at < rows.length; at += stride)
        counts[Math.floor((values[rows[at]!]! - least) / width)]! += Math.min(stride, rows.length - at);
    }
    const [lows, highs] = this.counts;
    const [low, high] = [sides[0].length, sides[1].length];
    let [bestBin, bestEntropy] = [0, Infinity];
    for (let bin = 0, lowBelow = 0, highBelow = 0; bin < bins - 1; bin++) {
      lowBelow += lows[bin]!;
      highBelow += highs[bin]!;
      const entropy = this.entropy(lowBelow, highBelow) + this.entropy(low - lowBelow, high - highBelow);
      if (entropy >= bestEntropy) continue;
      bestBin = bin;
      bestEntropy = entropy;
    }
    const gain = this.entropy(low, high) - bestEntropy;
    return { gain, from: least + bestBin * width, to: least + (bestBin + 2) * width };
  }

  private bestThreshold(
    sides: Sides,
    values: Uint32Array,
    { from, to }: { from: number; to: number },
  ): Omit<Test, "feature"> {
    // A value and its row's side share one number, so that a plain sort orders both.
    const near: number[] = [];
    const below = [0, 0];
    let next = Infinity;
    for (let side = 0; side < 2; side++)
      for (let at = 0, rows = sides[side]!; at < rows.length; at++) {
        const value = values[rows[at]!]!;
        if (value >= to) next = Math.min(next, value);
        else if (value >= from) near.push(2 * value + side);
        else below[side]! += 1;
      }
    const sorted = new Uint32Array(near).sort();
    const [low, high] = [sides[0].length, sides[1].length];
    let best = { threshold: 0, gain: 0 };
    for (let at = 0; at < sorted.length; at++) {
      below[sorted[at]! & 1]! += 1;
      const threshold = at + 1 < sorted.length ? sorted[at + 1]! >>> 1 : next;
      if (threshold === sorted[at]! >>> 1 || threshold === Infinity) continue;
      const gain =
        this.entropy(low, high) - this.entropy(below[0]!, below[1]!) - this.entropy(low - below[0]!, high - below[1]!);
      if (gain > best.gain) best = { threshold, gain };
    }
    return best;
  }
}

/** Moves the rows whose value is below the threshold to the front, and counts them. */
function partition(rows: Uint32Array, values: Uint32Array, threshold: number): number {
  let cut = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at]!;
    if (values[row]! >= threshold) continue;
    rows[at] = rows[cut]!;
    rows[cut++] = row;
  }
  return cut;
}

/** Keeps the tests that, with those below them, are worth more than `price` each. */
export function pruned({ odds, test }: GrownRule, price: number): { rule: Rule; surplus: number } {
  if (!test) return { rule: odds, surplus: 0 };
  const [below, above] = [pruned(test.below, price), pruned(test.above, price)];
  const surplus = test.worth - price + below.surplus + above.surplus;
  if (surplus <= 0) return { rule: odds, surplus: 0 };
  return { rule: { feature: test.feature, threshold: test.threshold, below: below.rule, above: above.rule }, surplus };
}
