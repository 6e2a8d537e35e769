/**
 * What the part of an index scan that was skipped has left in the caches. A cache holds the blocks of the last
 * so many entries: as many as touch enough different blocks to fill it (Che's approximation for LRU).
 */
import type { Heap } from "../../catalog/heap";
import { spread } from "../../catalog/layout/permutation";
import { uniform } from "../../catalog/layout/random";
import type { RowSet } from "../../catalog/layout/row-set";
import { memoize } from "../../catalog/lazy";
import type { Execution } from "../execution";
import type { OrientedBtree } from "../nbtree/oriented";
import type { RelationFile, Residency } from "../relation-file";

export interface Past {
  heap: Heap;
  tree: OrientedBtree;
  entries: RowSet;
  rowAt: (progress: number) => number | undefined;
  progress: number;
  windowLength: number;
}

const FOOTPRINT_PROBES = 48;
const LATER_PROBES = 16;
const ITERATIONS = 6;
const MANY_ROWS = 16;

/** `simulated` is the heap as the start of the scan left it, with the blocks that read-ahead fetched unasked. */
export function residencyAfter({ settings }: Execution, simulated: RelationFile, past: Past): Residency {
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
export function laterUse({ settings }: Execution, past: Past, end: number): number {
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

function horizonOf(capacityBlocks: number, past: Past): number {
  let horizon = past.heap.blocks <= capacityBlocks ? past.progress : Math.min(capacityBlocks, past.progress);
  for (let round = 0; round < ITERATIONS && horizon < past.progress; round++)
    horizon = Math.min(past.progress, (horizon * capacityBlocks) / footprint(horizon, past));
  return horizon;
}

/** The window's own blocks push the oldest out as it goes. */
function visitsWithin(horizon: number, past: Past): (block: number) => boolean {
  const entries = horizon < past.progress ? horizon - 1.5 * past.windowLength : horizon;
  const { heap, tree } = past;
  // Where keys lie at random, chance tells as much as looking at each of the block's other rows.
  if (tree.btree.keys[0]!.column.random && heap.rows > MANY_ROWS * heap.blocks) {
    const share = 1 - (1 - Math.max(0, entries) / heap.rows) ** (heap.rows / heap.blocks - 1);
    return (block) => uniform(13, block) < share;
  }
  const visits = visitsSince(entries, past);
  return memoize((block: number) => visits(block, 1) > 0);
}

/** The different blocks among the last entries. One that shares its block with n - 1 others counts for 1 / n. */
function footprint(entries: number, past: Past): number {
  const visits = visitsSince(entries, past);
  const rows = spread(Math.floor(entries), FOOTPRINT_PROBES).flatMap(
    (back) => past.rowAt(past.progress - 1 - back) ?? [],
  );
  const shares = rows.map((row) => 1 / Math.max(1, visits(past.heap.blockOf(row), Infinity)));
  return (entries * shares.reduce((sum, share) => sum + share, 0)) / Math.max(1, shares.length);
}

/** Counts a block's rows among the last entries, up to a limit. */
function visitsSince(entries: number, past: Past): (block: number, limit: number) => number {
  const { heap, tree, rowAt, progress } = past;
  const [first, end] = [rowAt(Math.max(0, progress - Math.max(0, entries))), rowAt(progress)];
  if (first === undefined || end === undefined) return () => 0;
  const isVisited = tree.between(first, end);
  return (block, limit) => {
    let count = 0;
    for (let row = heap.firstRowOf(block), last = heap.firstRowOf(block + 1); row < last && count < limit; row++)
      if (isVisited(row) && past.entries.has(row)) count++;
    return count;
  };
}
