/**
 * A table that is too large to place row by row is placed at a fraction of its size, and each zone of that is then
 * repeated. A run of ranks whose rows lie close together is repeated as a whole, so order stays order and scatter stays
 * scatter.
 */
import { mix } from "../../common/random";
import { countKeptBytes } from "../../common/work";
import { shuffle, type Permutation } from "../layout/permutation";
import { bucketAt } from "./placement";

export interface Placed {
  /** The row of each rank, and the rank of each row. */
  rows: Uint32Array;
  ranks: Uint32Array;
}

/** A step of more than this share of a zone ends a run. */
const FAR_STEP = 1 / 4;

export function placedFrom(rows: Uint32Array): Placed {
  countKeptBytes(rows.byteLength);
  const ranks = new Uint32Array(rows.length);
  for (let rank = 0; rank < rows.length; rank++) ranks[rows[rank]!] = rank;
  return { rows, ranks };
}

/** The rows in the order of their keys, which are less than `keyCount`. Equal keys stay in heap order. */
export function sortedBy(keys: ArrayLike<number>, keyCount: number): Placed {
  const next = new Uint32Array(keyCount + 1);
  for (let row = 0; row < keys.length; row++) next[keys[row]! + 1]! += 1;
  for (let key = 0; key < keyCount; key++) next[key + 1]! += next[key]!;
  const rows = new Uint32Array(keys.length);
  for (let row = 0; row < keys.length; row++) rows[next[keys[row]!]!++] = row;
  return placedFrom(rows);
}

/** `zoneStarts` has each zone's first row before it is repeated, and then the number of rows. */
export function repeatedZones({ rows, ranks }: Placed, zoneStarts: readonly number[], times: number): Permutation {
  if (times === 1) return { rowAt: (rank) => rows[rank]!, rankOf: (row) => ranks[row]! };
  const zoneOf = (row: number): [start: number, length: number] => {
    const zone = bucketAt({ starts: zoneStarts }, row);
    return [zoneStarts[zone]!, zoneStarts[zone + 1]! - zoneStarts[zone]!];
  };
  // For each rank but the first of a run, that first rank. For the first, the run's end.
  countKeptBytes(rows.byteLength);
  const links = new Uint32Array(rows.length);
  for (let from = 0, to; from < rows.length; from = to) {
    const [start, length] = zoneOf(rows[from]!);
    const continues = (row: number, before: number): boolean =>
      row >= start && row < start + length && Math.abs(row - before) <= FAR_STEP * length;
    for (to = from + 1; to < rows.length && continues(rows[to]!, rows[to - 1]!); to++) links[to] = from;
    links[from] = to;
  }
  const runAround = (rank: number): [from: number, to: number] =>
    links[rank]! > rank ? [rank, links[rank]!] : [links[rank]!, links[links[rank]!]!];

  /** A run that crosses most of its zone goes on into the next copy. Any other visits the copies at random. */
  const copyOf = (from: number, to: number, zoneRows: number, turn: number, direction: 1 | -1): number => {
    const distance = rows[to - 1]! - rows[from]!;
    if (Math.abs(distance) < FAR_STEP * zoneRows) return shuffle(mix(1, rows[from]!), times, turn, direction);
    return distance > 0 ? turn : times - 1 - turn;
  };
  return {
    rowAt(rank) {
      const [from, to] = runAround(Math.floor(rank / times));
      const turn = Math.floor((rank - from * times) / (to - from));
      const row = rows[rank - from * times - turn * (to - from) + from]!;
      const [start, length] = zoneOf(row);
      return start * times + copyOf(from, to, length, turn, 1) * length + row - start;
    },
    rankOf(row) {
      const [start, length] = zoneOf(Math.floor(row / times));
      const copy = Math.floor((row - start * times) / length);
      const rank = ranks[row - start * times - copy * length + start]!;
      const [from, to] = runAround(rank);
      return from * times + copyOf(from, to, length, copy, -1) * (to - from) + rank - from;
    },
  };
}
