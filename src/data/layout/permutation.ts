/** Where a column's values lie in the heap: invertible mappings between rank and row that store no rows. */
import { checkRoomFor, countKeptBytes, countWork } from "../../common/work";
import { lazy } from "../../common/lazy";
import { mix, uniform } from "../../common/random";
import { firstWhere } from "../../common/search";

export interface Permutation {
  rowAt: (rank: number) => number;
  rankOf: (row: number) => number;
}

/** Equal stretches of `length`, of which the first whole one begins at `phase`. */
export interface Period {
  length: number;
  phase: number;
}

export const IDENTITY: Permutation = { rowAt: (rank) => rank, rankOf: (row) => row };

/** `inner` rearranges the ranks of `outer`. */
export function compose(outer: Permutation, inner: Permutation): Permutation {
  if (outer === IDENTITY) return inner;
  if (inner === IDENTITY) return outer;
  return { rowAt: (rank) => outer.rowAt(inner.rowAt(rank)), rankOf: (row) => inner.rankOf(outer.rankOf(row)) };
}

export function invert(order: Permutation): Permutation {
  return order === IDENTITY ? order : { rowAt: (rank) => order.rankOf(rank), rankOf: (row) => order.rowAt(row) };
}

export function reversed(rows: number): Permutation {
  const mirror = (at: number): number => rows - 1 - at;
  return { rowAt: mirror, rankOf: mirror };
}

const SHUFFLE_WORK = 5;

/**
 * A random permutation of 0 to `count` - 1 that needs no memory; direction -1 is its inverse. It is a Feistel network over a
 * near-square grid, applied again while the result is beyond `count`.
 */
export function shuffle(seed: number, count: number, at: number, direction: 1 | -1): number {
  countWork(SHUFFLE_WORK);
  const width = Math.ceil(Math.sqrt(count)) | 0;
  const height = Math.ceil(count / width) | 0;
  const key = seed | 0;
  do {
    let y = Math.floor(at / width) | 0;
    let x = (at - y * width) | 0;
    for (let step = 0; step < 2; step++) {
      const round = direction === 1 ? 2 * step : 2 - 2 * step;
      if (direction === -1) y = turned(y, height, -offsetIn(height, key, round + 1, x));
      x = turned(x, width, direction * offsetIn(width, key, round, y));
      if (direction === 1) y = turned(y, height, offsetIn(height, key, round + 1, x));
    }
    at = y * width + x;
  } while (at >= count);
  return at;
}

function offsetIn(size: number, key: number, round: number, other: number): number {
  return ((mix((key + Math.imul(round, 0x3c6ef372)) | 0, other) / 2 ** 32) * size) | 0;
}

/** The sum modulo `size`, without a branch, which would go either way at random. */
function turned(value: number, size: number, offset: number): number {
  const sum = (value + (offset | 0)) | 0;
  return sum + (size & (sum >> 31)) - (size & ((size - 1 - sum) >> 31));
}

export function scattered(rows: number, seed: number): Permutation {
  return { rowAt: (rank) => shuffle(seed, rows, rank, 1), rankOf: (row) => shuffle(seed, rows, row, -1) };
}

/** Cuts `count` into parts that differ by at most one, the longer ones first. */
export function evenParts(count: number, parts: number): { startOf(part: number): number; partAt(at: number): number } {
  const length = Math.floor(count / parts);
  const longer = count % parts;
  return {
    startOf: (part) => part * length + Math.min(part, longer),
    partAt: (at) => Math.floor(at < longer * (length + 1) ? at / (length + 1) : (at - longer) / length),
  };
}

/** Rows by their place in a repeating cycle, then by cycle: the order of `i % length`. */
export function cyclic(rows: number, { length, phase }: Period): Permutation {
  const places = evenParts(rows, length);
  const shift = places.startOf(phase);
  return {
    rowAt(rank) {
      const at = (rank + shift) % rows;
      const place = places.partAt(at);
      return (at - places.startOf(place)) * length + place;
    },
    rankOf: (row) => (places.startOf(row % length) + Math.floor(row / length) - shift + rows) % rows,
  };
}

/** Whole runs change places; the rows in each stay together. */
export function scatteredRuns(rows: number, { length, phase }: Period, seed: number): Permutation {
  const runs = Math.floor((rows - phase) / length);
  const move = (at: number, direction: 1 | -1): number => {
    const run = Math.floor((at - phase) / length);
    return run < 0 || run >= runs ? at : at + (shuffle(seed, runs, run, direction) - run) * length;
  };
  return { rowAt: (rank) => move(rank, 1), rankOf: (row) => move(row, -1) };
}

/** The first row of the run that holds `at`, and its length. */
export function runAround(rows: number, { length, phase }: Period, at: number): [start: number, count: number] {
  const start = phase + Math.floor((at - phase) / length) * length;
  return [Math.max(0, start), Math.min(rows, start + length) - Math.max(0, start)];
}

/** Runs stay in place; the rows in each are shuffled. */
export function scatteredWithinRuns(rows: number, period: Period, seed: number): Permutation {
  const move = (at: number, direction: 1 | -1): number => {
    const [start, count] = runAround(rows, period, at);
    return start + shuffle(mix(seed, start), count, at - start, direction);
  };
  return { rowAt: (rank) => move(rank, 1), rankOf: (row) => move(row, -1) };
}

/** A permutation that is stored as an array. */
export function listed(rowsByRank: readonly number[]): Permutation {
  if (rowsByRank.every((row, rank) => row === rank)) return IDENTITY;
  countKeptBytes(12 * rowsByRank.length);
  const ranksByRow = new Uint32Array(rowsByRank.length);
  rowsByRank.forEach((row, rank) => (ranksByRow[row] = rank));
  return { rowAt: (rank) => rowsByRank[rank]!, rankOf: (row) => ranksByRow[row]! };
}

/** The work and memory charged for each listed row, for what the caller will do with it. */
const ROW_WORK = 2;
const ROW_BYTES = 32;

/** 0 to `count` - 1, charged to the work budget. */
export function ordinals(count: number): number[] {
  countWork(count * ROW_WORK);
  checkRoomFor(count * ROW_BYTES);
  const list: number[] = [];
  for (let ordinal = 0; ordinal < count; ordinal++) list.push(ordinal);
  return list;
}

/** Repeats a local pattern along the table. `pattern` is asked once for the whole tiles and once for the remainder. */
export function tiled(rows: number, length: number, pattern: (count: number) => Permutation): Permutation {
  const end = rows - (rows % length);
  const whole = end > 0 ? pattern(length) : IDENTITY;
  const rest = pattern(rows - end);
  if (whole === IDENTITY && rest === IDENTITY) return IDENTITY;
  return {
    rowAt: (rank) => rank - (rank % length) + (rank < end ? whole : rest).rowAt(rank % length),
    rankOf: (row) => row - (row % length) + (row < end ? whole : rest).rankOf(row % length),
  };
}

/** Lays permutations end to end. `starts` has each one's first row. */
export function concatenated(starts: readonly number[], parts: readonly Permutation[]): Permutation {
  if (parts.every((part) => part === IDENTITY)) return IDENTITY;
  return {
    rowAt: piecewise(starts, (part, rank) => starts[part]! + parts[part]!.rowAt(rank)),
    rankOf: piecewise(starts, (part, row) => starts[part]! + parts[part]!.rankOf(row)),
  };
}

/** A piecewise function: `within` gets the number of the piece that holds the argument, and the offset in that piece. */
export function piecewise<T>(starts: readonly number[], within: (piece: number, at: number) => T): (at: number) => T {
  return (at) => {
    const piece = firstWhere(1, starts.length, (next) => starts[next]! > at) - 1;
    return within(piece, at - starts[piece]!);
  };
}

/** Prefix sums, from 0 to the total. */
export function startsOf(lengths: readonly number[]): number[] {
  let end = 0;
  return [0, ...lengths.map((length) => (end += length))];
}

const SPLIT_TILE_ROWS = 32749;

/** Splits the rows at random into classes of the given shares. Ranks go class by class, each in its original order. */
export function randomSplit(rows: number, shares: readonly number[], seed: number): Permutation & { starts: number[] } {
  const length = Math.min(rows, SPLIT_TILE_ROWS);
  const limits = startsOf(shares).map((share) => Math.round(share * length));
  const drawOf = (row: number): number => shuffle(seed, length, row, 1);
  const kindOf = (draw: number): number => firstWhere(1, shares.length, (next) => limits[next]! > draw) - 1;
  const sizes = shares.map((_, kind) => (kind === shares.length - 1 ? length : limits[kind + 1]!) - limits[kind]!);
  const tiles = Math.floor(rows / length);
  const counts = sizes.map((size) => tiles * size);
  for (let row = 0; row < rows % length; row++) counts[kindOf(drawOf(row))]! += 1;
  const starts = startsOf(counts);
  // One tile's rows class by class, and the place of each row in that list.
  const tile = lazy(() => {
    countKeptBytes(4 * length);
    const [members, places, next] = [new Uint16Array(length), new Uint16Array(length), limits.slice()];
    for (let row = 0; row < length; row++) members[(places[row] = next[kindOf(drawOf(row))]!++)] = row;
    return { members, places };
  });
  return {
    starts,
    rowAt: piecewise(
      starts.slice(0, -1),
      (kind, at) => Math.floor(at / sizes[kind]!) * length + tile().members[limits[kind]! + (at % sizes[kind]!)]!,
    ),
    rankOf(row) {
      const place = tile().places[row % length]!;
      const kind = kindOf(place);
      return starts[kind]! + Math.floor(row / length) * sizes[kind]! + place - limits[kind]!;
    },
  };
}

/** A stratified sample of up to `count` integers below `limit`, ascending. Even steps could line up with a cycle. */
export function spread(limit: number, count: number): number[] {
  if (limit <= count) return ordinals(limit);
  countWork(count * 2 * ROW_WORK);
  const picks: number[] = [];
  for (let at = 0, from = 0, to; at < count; at++, from = to) {
    to = Math.floor(((at + 1) * limit) / count);
    picks.push(from + Math.floor(uniform(2, at) * (to - from)));
  }
  return picks;
}
