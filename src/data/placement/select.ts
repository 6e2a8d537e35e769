/** The nth greatest of many numbers, as Floyd and Rivest find it: a sample brackets it, and one pass keeps what lies between. */
import quickselect from "quickselect";

/** Fewer numbers than this are not worth a sample. */
const LEAST_SAMPLED = 512;
/** The bracket reaches this many standard deviations to either side. Where it misses, all the numbers are searched. */
const DEVIATIONS = 3;

/** The least of the `count` greatest keys in [from, to). `scratch` has room for them all. */
export function leastOfTop(keys: Float64Array, from: number, to: number, count: number, scratch: Float64Array): number {
  const length = to - from;
  if (count <= 0 || count > length) return count <= 0 ? Infinity : -Number.MAX_VALUE;
  if (count === 1 || count === length)
    return Math.max(-Number.MAX_VALUE, extreme(keys, from, to, count === 1 ? 1 : -1));
  const bracketed = length < LEAST_SAMPLED ? undefined : withinBracket(keys, from, to, count, scratch);
  const least =
    bracketed ?? nthLeast(scratch, keepBetween(keys, from, to, -Infinity, Infinity, scratch), length - count);
  return Math.max(-Number.MAX_VALUE, least);
}

export function countAbove(keys: Float64Array, from: number, to: number, limit: number): number {
  let count = 0;
  for (let at = from; at < to; at++) count += +(keys[at]! > limit);
  return count;
}

function extreme(keys: Float64Array, from: number, to: number, sign: 1 | -1): number {
  let best = keys[from]!;
  for (let at = from + 1; at < to; at++) best = sign * Math.max(sign * best, sign * keys[at]!);
  return best;
}

function withinBracket(
  keys: Float64Array,
  from: number,
  to: number,
  count: number,
  scratch: Float64Array,
): number | undefined {
  const sampled = Math.ceil((to - from) ** (2 / 3));
  const step = (to - from) / sampled;
  for (let at = 0; at < sampled; at++) scratch[at] = keys[from + Math.floor(at * step)]!;
  const middle = (to - from - count) / step;
  const margin = 1 + DEVIATIONS * Math.sqrt((middle * (sampled - middle)) / sampled);
  const low = middle < margin ? -Infinity : nthLeast(scratch, sampled, Math.floor(middle - margin));
  const high = middle + margin >= sampled ? Infinity : nthLeast(scratch, sampled, Math.floor(middle + margin));
  const above = countAbove(keys, from, to, high);
  const kept = keepBetween(keys, from, to, low, high, scratch);
  return above < count && count <= above + kept ? nthLeast(scratch, kept, above + kept - count) : undefined;
}

function keepBetween(
  keys: Float64Array,
  from: number,
  to: number,
  low: number,
  high: number,
  into: Float64Array,
): number {
  let kept = 0;
  for (let at = from; at < to; at++) {
    const key = (into[kept] = keys[at]!);
    kept += +(key >= low) & +(key <= high);
  }
  return kept;
}

function nthLeast(numbers: Float64Array, length: number, nth: number): number {
  quickselect(numbers as unknown as number[], nth, 0, length - 1);
  return numbers[nth]!;
}
