/** Seeded randomness that needs no state: the same arguments always give the same draw. */
import { lazy } from "./lazy";

/** Scrambles a 32-bit integer. */
export function mix(seed: number, input: number): number {
  let bits = Math.imul(input ^ seed, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** A draw in (0, 1) for any safe integer. */
export function uniform(seed: number, input: number): number {
  return (mix(mix(seed, input / 2 ** 32), input) + 0.5) / 2 ** 32;
}

export function seedOf(text: string): number {
  let seed = 0;
  for (let at = 0; at < text.length; at++) seed = mix((seed + 1) | 0, text.charCodeAt(at)) | 0;
  return seed >>> 0;
}

const GAPS = 16384;
const GAPS_PER_STRETCH = 64;
/** A constant table, filled at its first use. */
const arrivals = lazy(poissonArrivals);

/**
 * Arrival times of a Poisson process of rate 1. Each stretch is scaled to its mean length: neighbours collide as often
 * as real draws do, yet a count over a range stays at its expectation, which is the best guess at a draw we cannot know.
 */
function poissonArrivals(): Float64Array {
  const times = new Float64Array(GAPS);
  for (let start = 0; start < GAPS; start += GAPS_PER_STRETCH) {
    const stretch = times.subarray(start, start + GAPS_PER_STRETCH);
    for (let at = 1; at < GAPS_PER_STRETCH; at++) stretch[at] = uniform(1, start + at) * GAPS_PER_STRETCH;
    stretch.sort().forEach((time, at) => (stretch[at] = start + time));
  }
  return times;
}

function arrival(ordinal: number): number {
  const phase = ordinal % GAPS;
  return ordinal - phase + arrivals()[phase]!;
}

/** The draw of the given rank among `count` uniform draws in (0, 1). */
export function sortedUniform(seed: number, count: number, rank: number): number {
  const first = seed % GAPS;
  const origin = arrival(first);
  return (arrival(first + rank + 1) - origin) / (arrival(first + count + 1) - origin);
}

/** The standard normal quantile, by Winitzki's closed form for the inverse error function (within 0.2%). */
export function normalQuantile(share: number): number {
  const shape = 0.147;
  const log = Math.log(4 * share * (1 - share));
  const middle = 2 / (Math.PI * shape) + log / 2;
  return Math.sign(share - 0.5) * Math.sqrt(2 * (Math.sqrt(middle * middle - log / shape) - middle));
}
