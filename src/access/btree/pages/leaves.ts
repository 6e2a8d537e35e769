/**
 * How many entries a leaf holds, by the rules of nbtsort.c and nbtdedup.c in 18. A few leaves are really packed at
 * evenly spaced places in the key order, so that duplicates and key sizes count where they occur.
 */
import type { DataType, Value } from "../../../expression/expression";
import { keyOfValues } from "../../../types/values";
import { countWork } from "../../../common/work";
import { groupAround } from "../../../data/layout/column";
import { evenParts, ordinals, spread } from "../../../data/layout/permutation";
import type { RowSet } from "../../../data/layout/row-set";
import { estimateDistinct, tally } from "../../../data/layout/sample";
import type { Key } from "../../../data/layout/sort";
import { reservedBytes } from "../../../data/heap/packing";
import type { Piece } from "../../../data/heap/paging";
import { align, indexTupleBytes, LINE_POINTER_BYTES } from "../../../data/heap/tuple";

export interface LeafContents {
  members: RowSet;
  keys: readonly Key[];
  included: readonly { type: DataType; valueAt: (row: number) => Value }[];
}

export interface LeafRules {
  fillfactor: number;
  /** The largest posting list; 0 without deduplication. */
  postingListBytes: number;
}

export const TID_BYTES = 6;
/** A page, less its header, its trailer and the line pointer of the item to come. */
const LEAF_ROOM_BYTES = 8144;
/** Sample sizes: the places in the key order, the leaves packed at each, and the rows drawn from a group of duplicates. */
const STRATA = 32;
const COUNTED_STRATA = 4;
const LEAVES_PER_STRATUM = 3;
const GROUP_SAMPLE_ROWS = 512;
/** After this many items of the same size in a row, no more are computed. */
const ALIKE_ITEMS = 48;
/** The simulator's own work for one item, in the units of countWork. */
const ITEM_WORK = 50;

/** An index tuple on a leaf: a single entry, or a posting list. */
interface Item {
  tids: number;
  bytes: number;
  keyBytes: number;
  /** The separator that would stand before this item: as much of the key as tells it from its left neighbour. */
  separatorBytes: number;
}

/** Where the leaves have been counted on a server, a few places are enough: they give only the separators and the fill. */
export function packLeaves(
  contents: LeafContents,
  rules: LeafRules,
  areCounted: boolean,
): { pieces: Piece[]; separatorBytes: number } {
  const { members, keys } = contents;
  const strata = Math.min(areCounted ? COUNTED_STRATA : STRATA, Math.ceil(members.size / 4096));
  const sizes = evenParts(members.size, strata);
  const ranks = members.isAll ? undefined : Float64Array.from(members.sample, keys[0]!.order.rankOf).sort();
  const separators: number[] = [];
  const pieces = ordinals(strata).map((stratum) => {
    const middle = (stratum + 0.5) / strata;
    const rank = ranks?.[Math.floor(middle * ranks.length)] ?? Math.floor(middle * members.size);
    const itemsPerPage = fill(repeatingAlike(itemsFrom(rank, contents, rules)), rules.fillfactor, separators);
    return { items: sizes.startOf(stratum + 1) - sizes.startOf(stratum), itemsPerPage };
  });
  return { pieces, separatorBytes: separators.reduce((sum, bytes) => sum + bytes, 0) / Math.max(1, separators.length) };
}

/** Entries on a leaf. When a leaf closes, its last item moves to the next and leaves a high key in its place. */
function fill(items: Iterable<Item>, fillfactor: number, separators: number[]): number {
  let [leaves, entries, count, freeBytes] = [0, 0, 0, LEAF_ROOM_BYTES];
  let last: Item | undefined;
  for (const item of items) {
    const full = last && freeBytes + last.bytes - last.keyBytes < reservedBytes(fillfactor) && count >= 2;
    if (last && (full || freeBytes < item.bytes + align(TID_BYTES))) {
      separators.push(last.separatorBytes);
      if (++leaves === LEAVES_PER_STRATUM) return (entries - last.tids) / leaves;
      [count, freeBytes] = [1, LEAF_ROOM_BYTES - last.bytes - LINE_POINTER_BYTES];
    }
    [last, count, entries] = [item, count + 1, entries + item.tids];
    freeBytes -= item.bytes + LINE_POINTER_BYTES;
  }
  throw new Error("the items never end");
}

/** After a long run of items that are all alike, the rest are taken to be so too. */
function* repeatingAlike(items: Iterable<Item>): Generator<Item> {
  let last: Item | undefined;
  let alike = 0;
  for (const item of items) {
    countWork(ITEM_WORK);
    const isAlike = item.tids === 1 && item.bytes === last?.bytes && item.separatorBytes === last.separatorBytes;
    alike = isAlike ? alike + 1 : 0;
    last = item;
    yield item;
    while (alike === ALIKE_ITEMS) yield item;
  }
}

/** Items from the group at this rank of the first key onwards, wrapping around at the end. */
function* itemsFrom(rank: number, contents: LeafContents, { postingListBytes }: LeafRules): Generator<Item> {
  const { keys, included } = contents;
  const first = keys[0]!;
  const fields = [...keys.map((key) => key.column), ...included];
  const bytesOf = (row: number, count: number): number =>
    indexTupleBytes(fields.slice(0, count).map(({ type, valueAt }) => ({ type, value: valueAt(row) })));
  for (;;) {
    const { from, to } = groupAround(first, rank);
    let distinguishing = 1;
    for (const { row, count } of duplicatesIn(from, to, contents)) {
      const keyBytes = bytesOf(row, fields.length);
      const wholeKeyBytes = included.length === 0 ? keyBytes : bytesOf(row, keys.length);
      let separatorBytes = distinguishing === keys.length ? wholeKeyBytes : bytesOf(row, distinguishing);
      for (let left = count, tids; left > 0; left -= tids) {
        tids = Math.min(left, maxPostingTids(keyBytes, postingListBytes));
        yield { tids, keyBytes, separatorBytes, bytes: tids === 1 ? keyBytes : align(keyBytes + tids * TID_BYTES) };
        separatorBytes = wholeKeyBytes + align(TID_BYTES);
      }
      distinguishing = keys.length;
    }
    rank = to % first.rows;
  }
}

export function maxPostingTids(keyBytes: number, postingListBytes: number): number {
  return Math.max(1, Math.floor((postingListBytes - keyBytes) / TID_BYTES));
}

/** The sets of entries with equal keys, in one group of the first key. A large group is told from a sample. */
function* duplicatesIn(
  from: number,
  to: number,
  contents: LeafContents,
): Generator<{ row: number; count: number }, void, void> {
  const { members, keys } = contents;
  const { order } = keys[0]!;
  if (to - from === 1 || (keys.length === 1 && members.isAll))
    return yield { row: order.rowAt(from), count: to - from };
  const tried = spread(to - from, GROUP_SAMPLE_ROWS).map((at) => order.rowAt(from + at));
  const rows = tried.filter(members.has);
  // In a sparse partial index the next entry may be far away, so any row stands in for it.
  if (rows.length === 0) return yield { row: tried[0]!, count: 1 };
  const rest = keys.slice(1);
  const keyOf =
    rest.length === 1 ? rest[0]!.valueAt : (row: number): Value => keyOfValues(rest.map((key) => key.valueAt(row)));
  const counts = [...tally(rows.map((row) => keyOf(row))).values()];
  const size = Math.round(((to - from) * rows.length) / tried.length);
  const distinct = estimateDistinct(counts, size);
  for (let set = 0; set < distinct; set++) {
    const evenly = Math.floor(((set + 1) * size) / distinct) - Math.floor((set * size) / distinct);
    yield { row: rows[set % rows.length]!, count: size === rows.length ? counts[set]! : evenly };
  }
}
