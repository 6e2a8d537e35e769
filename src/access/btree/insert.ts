/**
 * _bt_doinsert() in PostgreSQL 18's nbtinsert.c: a descent, and a split where the leaf is full even after deduplication.
 * Omitted: the deletion of dead entries that may spare a split, and splits of the levels above.
 */
import type { Value } from "../../expression/expression";
import type { BtreeIndex } from "./build";
import { INDEX_RECORD_BYTES, type BuildWork, type InsertDesc, type Inserter, type NewEntry } from "../insert";
import { PAGE_ROOM_BYTES } from "../size";
import { uniform } from "../../common/random";
import { indexTupleBytes, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { TID_BYTES } from "./pages/leaves";
import { BLOCK_BYTES } from "../../settings/profile";
import type { HostProfile } from "../../settings/host";
import { typeCategory } from "../../types/types";
import { IDENTITY } from "../../data/layout/permutation";

/** What a leaf holds after a build, at the default fillfactor. One that holds less is taken to have come from a split. */
const BUILT_FILL = 0.87;
/** A split of the rightmost leaf leaves the new one this empty. Any other is split in half. */
const RIGHTMOST_ROOM = 0.9;

export function beginInsert(index: BtreeIndex, { context, table, pages }: InsertDesc): Inserter {
  const { btree } = index;
  const { backend, host } = context;
  const taken = new Map<number, number>();
  let wasRightmost = false;
  // Leaves that were split at different times are anywhere from half full to full.
  const spread = btree.fill < BUILT_FILL ? 2 * Math.max(0, Math.min(btree.fill - 0.5, 1 - btree.fill)) : 0;
  const usedOn = (leaf: number): number =>
    PAGE_ROOM_BYTES * (btree.fill + spread * (uniform(22, leaf) - 0.5)) + (taken.get(leaf) ?? 0);
  const blockOf = (level: number, page: number): number =>
    Math.min(pages.file.blocks - 1, btree.size > 0 ? btree.blockOf(level, page) : 0);

  /** The entries that have its key. Those with an unknown key are taken to be as any row's. */
  function equalTo({ values, isLast, seed }: NewEntry): { from: number; to: number } {
    const known = values.slice(0, [...values, undefined].indexOf(undefined)) as Value[];
    const [from, to] = [btree.locate(known, false), known.length > 0 ? btree.locate(known, true) : btree.size];
    if (known.length === values.length) return { from, to };
    const at = isLast ? to : from + Math.floor(uniform(seed, 0) * (to - from));
    return { from: at, to: at };
  }

  function split(leaf: number, path: readonly number[]): void {
    const isRightmost = leaf === btree.leaves - 1;
    const roomBytes = PAGE_ROOM_BYTES * (isRightmost ? RIGHTMOST_ROOM : 0.5);
    taken.set(leaf, (taken.get(leaf) ?? 0) - roomBytes);
    pages.change(pages.extend(), INDEX_RECORD_BYTES + PAGE_ROOM_BYTES - roomBytes, 0);
    // The right sibling gets a new left link, and the parent a new entry.
    for (const block of [...(isRightmost ? [] : [blockOf(0, leaf + 1)]), ...path.slice(-2, -1)]) {
      pages.read(block);
      pages.change(block, INDEX_RECORD_BYTES, PAGE_ROOM_BYTES * btree.fill);
    }
  }

  return {
    insert(entry) {
      const { from, to } = equalTo(entry);
      // Equal keys are in the order of their TIDs.
      const position = from + Math.floor((to - from) * Math.min(1, entry.block / Math.max(1, table.data.heap.blocks)));
      const leaf = btree.size > 0 ? btree.paging.leafAt(Math.max(0, Math.min(position, to - 1, btree.size - 1))) : 0;
      const path = btree.size > 0 ? btree.pathTo(leaf) : [0];
      // _bt_search_insert() goes straight to the rightmost leaf, if the last entry went there too.
      for (const block of wasRightmost && leaf === btree.leaves - 1 ? path.slice(-1) : path) pages.read(block);
      wasRightmost = leaf === btree.leaves - 1;
      const datums = btree.keys.map(({ column }, at) => ({
        type: column.type,
        value: entry.values[at] ?? (column.rows > 0 ? column.quantile(0) : null),
      }));
      const tupleBytes = indexTupleBytes(datums);
      const isMerged = btree.canMerge && to - from > 1;
      taken.set(leaf, (taken.get(leaf) ?? 0) + (isMerged ? TID_BYTES : tupleBytes + LINE_POINTER_BYTES));
      backend.spend(host.indexInsertUs);
      pages.change(path.at(-1)!, INDEX_RECORD_BYTES + tupleBytes, Math.min(BLOCK_BYTES, usedOn(leaf)));
      if (usedOn(leaf) > PAGE_ROOM_BYTES) split(leaf, path);
    },
    find(values) {
      const from = btree.locate(values, false);
      return btree.locate(values, true) > from ? btree.rowsBetween(from, from + 1)[0] : undefined;
    },
  };
}

/** btbuild sorts the entries, and writes the pages past shared buffers. */
export function buildWork({ statistics: { rows }, keys, btree }: BtreeIndex, host: HostProfile): BuildWork {
  const isText = keys.some(({ expression }) => typeCategory(expression.type) === "text");
  // Keys that are in order already take one comparison each.
  const comparisons = keys.length === 1 && btree.keys[0]!.order === IDENTITY ? 1 : Math.log2(Math.max(2, rows));
  const tupleBytes =
    rows > 0
      ? indexTupleBytes(btree.keys.map(({ column, quantile }) => ({ type: column.type, value: quantile(0) })))
      : 0;
  return {
    cpuUs: rows * (host.indexBuildUs + comparisons * (host.sortComparisonUs + (isText ? host.varlenaUs : 0))),
    sortedBytes: rows * tupleBytes,
  };
}
