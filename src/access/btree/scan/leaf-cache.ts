/**
 * Remembers the TIDs on the leaves of one index that were scanned last. Working them out takes longer than simulating
 * their I/O, and a comparison of settings scans the same leaves many times. PostgreSQL has nothing like it.
 */
import type { TidBatch } from "../../scan";

/** The limit of each of the two generations: about 20 MB. */
const MAX_CACHED_ROWS = 1_250_000;
/** Fewer rows than this are as quick to work out as to look up. */
const MIN_CACHED_BATCH = 32;

/** A backward scan returns each posting list from its last TID on some servers, and from its first on others. */
const TID_ORDERS = ["forward", "backward", "backwardByLists"] as const;
export type TidOrder = (typeof TID_ORDERS)[number];

export class LeafCache {
  private recent = new Map<number, TidBatch & { to: number }>();
  private older: typeof this.recent = new Map();
  private recentRows = 0;

  get({ from, to }: { from: number; to: number }, order: TidOrder, compute: () => TidBatch): TidBatch {
    if (!Number.isInteger(from)) return compute();
    const key = TID_ORDERS.length * from + TID_ORDERS.indexOf(order);
    const known = this.recent.get(key);
    if (known?.to === to) return known;
    const old = this.older.get(key);
    const { rows, blocks, killed } = old?.to === to ? old : compute();
    const batch = { rows, blocks, killed, to };
    if (rows.length < MIN_CACHED_BATCH) return batch;
    if (this.recentRows > MAX_CACHED_ROWS) {
      this.older = this.recent;
      this.recent = new Map();
      this.recentRows = 0;
    }
    this.recent.set(key, batch);
    this.recentRows += rows.length;
    return batch;
  }
}
