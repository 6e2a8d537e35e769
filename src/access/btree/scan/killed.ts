/**
 * The dead entries that an index scan passes without a visit to the heap. In a database in use an earlier scan has
 * marked them LP_DEAD, as _bt_killitems in nbtutils.c does. That mark is on a whole index tuple, so a posting list with
 * one live row keeps its dead ones too.
 */
import type { BtreeIndex } from "../build";

/** `rows` are consecutive entries, in the index's order, from position `from` on. */
export function withoutKilled({ btree, writes }: BtreeIndex, rows: number[], from: number): number[] {
  const { dead, omitted } = writes ?? {};
  if (!dead || !rows.some(dead.has)) return rows;
  const kept: number[] = [];
  for (let start = 0, end; start < rows.length; start = end) {
    end = btree.postingListEnd(rows, start);
    const list = rows.slice(start, end);
    const live = list.filter((row) => !dead.has(row));
    const isKept = live.length > 0 && btree.areInOneTuple(from + start, live.length);
    kept.push(...(isKept ? list.filter((row) => !omitted?.has(row)) : live));
  }
  return kept;
}
