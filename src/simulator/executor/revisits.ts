/**
 * What the part of an index scan that was skipped has left in the caches. A cache holds the blocks of the last
 * so many entries: as many as touch enough different blocks to fill it (Che's approximation for LRU).
 */
import type { Heap } from "../../catalog/heap";
import { spread } from "../../catalog/layout/permutation";
import type { RowSet } from "../../catalog/layout/row-set";
import type { Execution } from "../execution";
import type { OrientedBtree } from "../nbtree/oriented";
import type { Residency } from "../relation-file";

export interface Past {
  heap: Heap;
  tree: OrientedBtree;
  entries: RowSet;
  rowAt: (progress: number) => number | undefined;
  progress: number;
  windowLength: number;
}

const FOOTPRINT_PROBES = 48;
const ITERATIONS = 6;

export function residencyAfter({ cacheState, settings }: Execution, past: Past): Residency {
  const initial = cacheState("heap");
  const inSharedBuffers = heldBy(settings.shared_buffers, past);
  const inPageCache = heldBy(settings["scanlens.page_cache"], past);
  return {
    inSharedBuffers: (block) => initial.inSharedBuffers(block) || inSharedBuffers(block),
    inPageCache: (block) => initial.inPageCache(block) || inPageCache(block),
  };
}

function heldBy(capacityBlocks: number, past: Past): (block: number) => boolean {
  let horizon = past.heap.blocks <= capacityBlocks ? past.progress : Math.min(capacityBlocks, past.progress);
  for (let round = 0; round < ITERATIONS && horizon < past.progress; round++)
    horizon = Math.min(past.progress, (horizon * capacityBlocks) / footprint(horizon, past));
  // The window's own blocks push the oldest out as it goes.
  const visits = visitsSince(horizon < past.progress ? horizon - past.windowLength / 2 : horizon, past);
  return (block) => visits(block, 1) > 0;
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
