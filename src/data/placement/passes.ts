/**
 * The passes that place.ts makes over the rows of a split. Each loop ends a function of its own: V8 compiles a long loop
 * while it runs, and throws that work away at any code after the loop that has not run yet.
 */
import { mix, uniform } from "../../common/random";
import type { Dividing } from "./divide";
import type { Quotas } from "./joint";
import { ALWAYS, oddsOf, type Level, type Odds } from "./placement";

/** A lookup is quicker than a logarithm. */
const SHARE_STEPS = 4096;
const ODDS_OF_SHARE = Uint8Array.from({ length: SHARE_STEPS + 1 }, (_, step) => oddsOf(step / SHARE_STEPS));

export function heapOrder(count: number): Uint32Array {
  const rows = new Uint32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  return rows;
}

/** Replaces each number by its entry in the table. */
export function lookUp(numbers: Uint32Array, table: Uint32Array): Uint32Array {
  for (let at = 0; at < numbers.length; at++) numbers[at] = table[numbers[at]!]!;
  return numbers;
}

/** Lomuto's partition, of the places whose row ranks below the threshold. Returns where those end. */
export function moveBelowToFront(
  places: Uint32Array,
  from: number,
  to: number,
  rows: Uint32Array,
  ranks: Uint32Array,
  threshold: number,
): number {
  let below = from;
  for (let at = from; at < to; at++) {
    const place = places[at]!;
    places[at] = places[below]!;
    places[below] = place;
    below += +(ranks[rows[place]!]! < threshold);
  }
  return below;
}

export function setOdds(odds: Uint8Array, places: Uint32Array, from: number, to: number, value: Odds): void {
  for (let at = from; at < to; at++) odds[places[at]!] = value;
}

export function setTypicalOdds(odds: Uint8Array, dividing: Dividing, level: Level): void {
  for (let at = dividing.from; at < dividing.to; at++)
    odds[at] = ODDS_OF_SHARE[(lowChance(level, dividing, at) * SHARE_STEPS + 0.5) | 0]!;
}

/** For the row at this place among those that are being divided, which are in heap order. */
function lowChance({ order, overlap }: Level, { from, cut, to }: Dividing, at: number): number {
  const rows = to - from;
  const before = order > 0 ? at + 0.5 - from : to - at - 0.5;
  const ordered = Math.max(0, Math.min(1, 0.5 + (cut - from - before) / Math.max(1, overlap * rows)));
  return Math.abs(order) * ordered + ((1 - Math.abs(order)) * (cut - from)) / rows;
}

/** The rows of a group that goes wholly to one side are certain, whatever the rule says. NEVER is 0. */
export function settleByQuotas(odds: Uint8Array, from: number, to: number, { groups, rows, lowRows }: Quotas): void {
  for (let at = from; at < to; at++) {
    const low = lowRows[groups[at]!]!;
    odds[at] = Math.max(odds[at]! * +(low > 0), ALWAYS * +(low === rows[groups[at]!]));
  }
}

export function scoreByRank(
  scores: Float64Array,
  { from, to }: Dividing,
  rows: Uint32Array,
  ranks: Uint32Array,
  sign: 1 | -1,
): void {
  for (let at = from; at < to; at++) scores[at] = sign * ranks[rows[at]!]!;
}

export function scoreAtRandom(scores: Float64Array, { from, to }: Dividing, seed: number): void {
  for (let at = from; at < to; at++) scores[at] = uniform(seed, at);
}

export function shuffle(rows: Uint32Array, from: number, to: number, seed: number): void {
  for (let at = to - 1; at > from; at--) {
    const other = from + Math.floor((mix(seed, at) / 2 ** 32) * (at + 1 - from));
    const row = rows[at]!;
    rows[at] = rows[other]!;
    rows[other] = row;
  }
}
