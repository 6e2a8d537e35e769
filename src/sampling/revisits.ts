/**
 * Estimates which heap blocks the skipped part of a sampled index scan has left in shared buffers and the page cache. A
 * cache is taken to hold the blocks of the latest entries, going back as far as it takes to fill it with different
 * blocks (Che's approximation for LRU). That number of entries is called the horizon.
 */
import type { Heap } from "../data/heap/heap";
import { spread } from "../data/layout/permutation";
import { uniform } from "../common/random";
import type { RowSet } from "../data/layout/row-set";
import type { Settings } from "../settings/settings";
import { memoize } from "../common/lazy";
import type { RelationFile, Residency } from "../engine/relation-file";

/** An index scan and how far it has got. Progress is counted in index entries. */
export interface ScanHistory {
  heap: Heap;
  /** The order of the index: whether it is unrelated to the heap's, and which rows lie between two in it. */
  order: { isRandom: boolean; between(first: number, end: number): (row: number) => boolean };
  /** The rows that the scan keys match. */
  entries: RowSet;
  rowAt: (progress: number) => number | undefined;
  progress: number;
  /** The entries that will be simulated from `progress` on. */
  windowLength: number;
}

/** Sample sizes, and the rounds in which a horizon converges. They trade precision for the simulator's time. */
const FOOTPRINT_PROBES = 48;
const LATER_PROBES = 16;
const ITERATIONS = 6;
/** With more rows than this on a page, a probability is used in place of testing each of them. */
const MANY_ROWS = 16;

/**
 * Which heap blocks are cached once the scan has skipped to `past.progress`. `simulated` is the heap as the start of
 * the scan left it, with the blocks that read-ahead fetched unasked.
 */
export function residencyAfter(settings: Settings, simulated: RelationFile, past: ScanHistory): Residency {
  const initial = simulated.residency;
  const pageCacheHorizon = horizonOf(settings["scanlens.page_cache"], past);
  const inPageCache = visitsWithin(pageCacheHorizon, past);
  const sharedHorizon = horizonOf(settings.shared_buffers, past);
  const inSharedBuffers = sharedHorizon === pageCacheHorizon ? inPageCache : visitsWithin(sharedHorizon, past);
  const wasFetched = (block: number): boolean =>
    pageCacheHorizon === past.progress && simulated.pageCacheMapping.get(block) > 0;
  return {
    inSharedBuffers: (block) => initial.inSharedBuffers(block) || inSharedBuffers(block),
    inPageCache: (block) => initial.inPageCache(block) || wasFetched(block) || inPageCache(block),
  };
}

/**
 * The share of the blocks just after those now being visited that the rest of the scan will want. A page cache that is
 * too small is taken to gain nothing by them: each pushes out another block that will be wanted.
 */
export function readAheadUsedLater(settings: Settings, past: ScanHistory, end: number): number {
  const { heap, rowAt, progress } = past;
  if (heap.blocks > settings["scanlens.page_cache"]) return 0;
  const visits = visitsSince(end - 1 - progress, { ...past, progress: end - 1 });
  const rows = spread(Math.floor(Math.min(progress, past.windowLength)), LATER_PROBES).flatMap(
    (back) => rowAt(progress - 1 - back) ?? [],
  );
  return (
    rows.filter((row) => visits(Math.min(heap.blocks - 1, heap.blockOf(row) + 2), 1) > 0).length /
    Math.max(1, rows.length)
  );
}

/** How many of the last entries have their blocks in a cache of this size. */
function horizonOf(capacityBlocks: number, past: ScanHistory): number {
  let horizon = past.heap.blocks <= capacityBlocks ? past.progress : Math.min(capacityBlocks, past.progress);
  for (let round = 0; round < ITERATIONS && horizon < past.progress; round++)
    horizon = Math.min(past.progress, (horizon * capacityBlocks) / footprint(horizon, past));
  return horizon;
}

/** Whether a block was visited within the horizon, less the part of it that the coming window will evict. */
function visitsWithin(horizon: number, past: ScanHistory): (block: number) => boolean {
  const entries = horizon < past.progress ? horizon - 1.5 * past.windowLength : horizon;
  const { heap, order } = past;
  // Where keys lie at random, this is the chance that one of the block's other rows was among those entries.
  if (order.isRandom && heap.rows > MANY_ROWS * heap.blocks) {
    const share = 1 - (1 - Math.max(0, entries) / heap.rows) ** (heap.rows / heap.blocks - 1);
    return (block) => uniform(13, block) < share;
  }
  const visits = visitsSince(entries, past);
  return memoize((block: number) => visits(block, 1) > 0);
}

/** The different blocks among the last entries. One that shares its block with n - 1 others counts for 1 / n. */
function footprint(entries: number, past: ScanHistory): number {
  const visits = visitsSince(entries, past);
  const rows = spread(Math.floor(entries), FOOTPRINT_PROBES).flatMap(
    (back) => past.rowAt(past.progress - 1 - back) ?? [],
  );
  const shares = rows.map((row) => 1 / Math.max(1, visits(past.heap.blockOf(row), Infinity)));
  return (entries * shares.reduce((sum, share) => sum + share, 0)) / Math.max(1, shares.length);
}

/** Counts a block's rows among the last entries, up to a limit. */
function visitsSince(entries: number, past: ScanHistory): (block: number, limit: number) => number {
  const { heap, order, rowAt, progress } = past;
  const [first, end] = [rowAt(Math.max(0, progress - Math.max(0, entries))), rowAt(progress)];
  if (first === undefined || end === undefined) return () => 0;
  const isVisited = order.between(first, end);
  return (block, limit) => {
    let count = 0;
    for (let row = heap.firstRowOf(block), last = heap.firstRowOf(block + 1); row < last && count < limit; row++)
      if (isVisited(row) && past.entries.has(row)) count++;
    return count;
  };
}
