/**
 * The heap rows that part of a leaf points at. Working them out takes longer than simulating their I/O, and a
 * comparison or a sweep scans the same leaves again and again, so the latest are remembered.
 */

import { Btree } from "../pages/btree";
import { Heap } from "../../../data/heap/heap";
import { OrientedBtree, type Range } from "./oriented";
export interface LeafRows {
  /** In scan order, and the heap block of each. */
  readonly rows: readonly number[];
  readonly blocks: readonly number[];
}

/** In each of two generations, about 20 MB. */
const REMEMBERED_ROWS = 1_250_000;
/** A lookup's few rows are as quick to work out as to find. */
const LEAST_ROWS = 32;

type Entry = LeafRows & { to: number };

let [recent, older] = [new WeakMap<Btree, Map<number, Entry>>(), new WeakMap<Btree, Map<number, Entry>>()];
let recentRows = 0;

/** `keepsLists` leaves the TIDs of each posting list ascending in a backward scan. */
export function leafRows(tree: OrientedBtree, heap: Heap, part: Range, keepsLists: boolean): LeafRows {
  const { btree, backward } = tree;
  const key = 3 * part.from + (backward ? 1 + Number(keepsLists) : 0);
  const known = recent.get(btree)?.get(key);
  if (known?.to === part.to && Number.isInteger(part.from)) return known;
  const old = Number.isInteger(part.from) ? older.get(btree)?.get(key) : undefined;
  const entry = old?.to === part.to ? old : workedOut(tree, heap, part, keepsLists);
  if (entry.rows.length < LEAST_ROWS || !Number.isInteger(part.from)) return entry;
  if (recentRows > REMEMBERED_ROWS) [older, recent, recentRows] = [recent, new WeakMap(), 0];
  recent.set(btree, (recent.get(btree) ?? new Map<number, Entry>()).set(key, entry));
  recentRows += entry.rows.length;
  return entry;
}

function workedOut(tree: OrientedBtree, heap: Heap, part: Range, keepsLists: boolean): Entry {
  const forward = tree.rowsIn(part);
  const rows = !tree.backward ? forward : keepsLists ? tree.btree.backwardByLists(forward) : forward.reverse();
  return { rows, blocks: rows.map((row) => heap.blockOf(row)), to: part.to };
}
