/** Estimates, from a sample, how many rows of a set come before each position in an order of the table. */
import { firstWhere } from "../../common/search";

const SAMPLES_PER_KNOT = 128;
/** The sample misses the outermost members. They lie within this many times the span of its outermost few. */
const MARGIN = 3;
const OUTERMOST = 8;
/** So many mean spacings without a sampled member are no chance, and get knots of their own. */
const GAP_SPACINGS = 16;

/** A piecewise-linear count of the members before each position. It rises strictly from its first knot to its last. */
export class Occupancy {
  private constructor(
    private readonly positions: readonly number[],
    private readonly counts: readonly number[],
  ) {}

  static even(length: number, members: number): Occupancy {
    return new Occupancy([0, length], [0, members]);
  }

  /** `sample` has the positions, below `length`, of some of the `members`. */
  static of(sample: readonly number[], length: number, members: number): Occupancy {
    const sorted = new Float64Array(sample).sort();
    const last = sorted.length - 1;
    if (last < 0 || looksEven(sorted, 0, length)) return Occupancy.even(length, members);
    const [low, high] = [sorted[0]!, sorted[last]! + 1];
    const inner = Math.min(OUTERMOST, last);
    const knots = new Map([[Math.max(0, low - MARGIN * (sorted[inner]! - low)), 0]]);
    const mark = (position: number, count: number): void => {
      if (!knots.has(position)) knots.set(position, (members * count) / sorted.length);
    };
    const end = Math.min(length, high + MARGIN * (high - sorted[last - inner]!));
    const isGap = (at: number): boolean => sorted[at + 1]! - sorted[at]! > (GAP_SPACINGS * (high - low)) / last;
    mark(low, 0.25);
    if (!looksEven(sorted, low, high))
      for (let at = 1; at < last; at++)
        if (at % SAMPLES_PER_KNOT === 0 || isGap(at - 1) || isGap(at)) mark(sorted[at]!, at);
    if (high < end) mark(high, sorted.length - 0.25);
    mark(end, sorted.length);
    return new Occupancy([...knots.keys()], [...knots.values()]);
  }

  get isEven(): boolean {
    return this.positions.length === 2;
  }

  countBefore(position: number): number {
    return interpolate(this.positions, this.counts, position);
  }

  /** The inverse of `countBefore`. */
  positionOf(count: number): number {
    return interpolate(this.counts, this.positions, count);
  }
}

/** A Kolmogorov-Smirnov test at the 0.1% level. An even spread needs no knots, and so has no sampling error. */
function looksEven(sorted: Float64Array, from: number, to: number): boolean {
  const allowed = 1.95 / Math.sqrt(sorted.length);
  return sorted.every((position, at) => Math.abs((position - from) / (to - from) - at / sorted.length) <= allowed);
}

export function interpolate(xs: readonly number[], ys: readonly number[], x: number): number {
  const last = xs.length - 1;
  if (x <= xs[0]!) return ys[0]!;
  if (x >= xs[last]!) return ys[last]!;
  const at = last === 1 ? 0 : firstWhere(1, last, (next) => xs[next]! > x) - 1;
  return ys[at]! + (x - xs[at]!) * ((ys[at + 1]! - ys[at]!) / (xs[at + 1]! - xs[at]!));
}
