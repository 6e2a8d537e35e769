/** The order of `row + noise`: rows stay near their place, displaced by draws from a given distribution. */
import { listed, ordinals, shuffle, startsOf, tiled, type Permutation } from "./permutation";
import { mix, sortedUniform, uniform } from "../../common/random";
import { firstWhere } from "../../common/search";

export interface Jitter extends Permutation {
  /** Row plus displacement, for the row of this rank. It never falls as the rank rises. */
  positionAt(rank: number): number;
}

/** The displacement, in rows, below which the given share of rows lies. */
export type Displacement = (share: number) => number;

const NARROW_ROWS = 1024;
const MIN_TILE_ROWS = 16384;

export function jitter(rows: number, displacement: Displacement, seed: number): Jitter {
  const widthRows = displacement(0.99) - displacement(0.01);
  if (rows > MIN_TILE_ROWS && widthRows > NARROW_ROWS) return wideJitter(rows, displacement, widthRows, seed);
  // A tile is long enough that few rows would have crossed its edge, and odd so that it does not line up with pages.
  return sortedTiles(rows, displacement, Math.max(MIN_TILE_ROWS, 64 * Math.ceil(widthRows)) + 1, seed);
}

/** Narrow noise: really sorts one tile of rows, and repeats it. */
function sortedTiles(rows: number, displacement: Displacement, length: number, seed: number): Jitter {
  const keys = ordinals(Math.min(rows, length)).map((row) => row + displacement(uniform(seed, row)));
  const order = tiled(rows, length, (count) => listed(ordinals(count).sort((a, b) => keys[a]! - keys[b]!)));
  const centre = displacement(0.5);
  return {
    ...order,
    positionAt(rank) {
      const start = rank - (rank % length);
      const floor = start === 0 ? -Infinity : centre;
      const ceiling = start + length >= rows ? Infinity : centre + length;
      return start + Math.min(Math.max(keys[order.rowAt(rank) - start]!, floor), ceiling);
    },
  };
}

interface Slot {
  slot: number;
  firstLane: number;
  size: number;
  firstRank: number;
}

const REMEMBERED_SLOTS = 2 ** 15;

/**
 * For displacements too wide to sort tile by tile. Each group of consecutive rows is dealt at random into lanes, one row to a
 * lane, and each lane is shifted by one quantile of the noise. A slot is the rows that land on one group's place.
 *
 *     lane 0   a b c d . .      a to d are groups; each column is a slot,
 *     lane 1   . a b c d .      and ranks run through the slots from the left
 *     lane 2   . . a b c d
 */
function wideJitter(rows: number, displacement: Displacement, widthRows: number, seed: number): Jitter {
  const count = Math.ceil(2 * Math.sqrt(Math.min(widthRows, rows)));
  const groups = Math.floor(rows / count);
  const shifts = ordinals(count).map((lane) => Math.round(displacement((lane + 0.5) / count) / count));
  const shiftSums = startsOf(shifts);
  const lastSlot = shifts[count - 1]! + groups;

  const findSlot = (slot: number): Slot => {
    const firstLane = firstWhere(0, count, (lane) => shifts[lane]! > slot - groups);
    const endLane = firstWhere(firstLane, count, (lane) => shifts[lane]! > slot);
    const size = endLane - firstLane;
    const firstRank = firstLane * groups + size * slot - (shiftSums[endLane]! - shiftSums[firstLane]!);
    return { slot, firstLane, size, firstRank };
  };
  const remembered = new Array<Slot | undefined>(Math.min(REMEMBERED_SLOTS, lastSlot - shifts[0]! + 1));
  const slotAt = (slot: number): Slot => {
    const place = (slot - shifts[0]!) % remembered.length;
    const known = remembered[place];
    return known?.slot === slot ? known : (remembered[place] = findSlot(slot));
  };
  // Scans ask for neighbouring ranks, and a row's value is asked for by its rank.
  let recent = slotAt(shifts[0]!);
  const slotOf = (rank: number): Slot => {
    if (rank < recent.firstRank || rank >= recent.firstRank + recent.size)
      recent = slotAt(firstWhere(shifts[0]!, lastSlot, (slot) => slotAt(slot).firstRank > rank) - 1);
    return recent;
  };

  // The rows left over from the last whole group keep their place at the end.
  const dealt = groups * count;
  return {
    rowAt(rank) {
      if (rank >= dealt) return rank;
      const { slot, firstLane, size, firstRank } = slotOf(rank);
      const lane = firstLane + shuffle(mix(~seed, slot), size, rank - firstRank, 1);
      const group = slot - shifts[lane]!;
      return group * count + shuffle(mix(seed, group), count, lane, 1);
    },
    rankOf(row) {
      if (row >= dealt) return row;
      const group = Math.floor(row / count);
      const lane = shuffle(mix(seed, group), count, row - group * count, -1);
      const { slot, firstLane, size, firstRank } = (recent = slotAt(group + shifts[lane]!));
      return firstRank + shuffle(mix(~seed, slot), size, lane - firstLane, -1);
    },
    positionAt(rank) {
      if (rank >= dealt) return lastSlot * count + (rank - dealt);
      const { slot, size, firstRank } = slotOf(rank);
      return (slot + sortedUniform(mix(seed, slot), size, rank - firstRank)) * count;
    },
  };
}
