/**
 * Answers two questions about a set of rows without listing a large one: where its nth row lies in the heap, and which
 * pages it touches. The second is what tbm_iterate gives a bitmap heap scan.
 */
import type { Heap } from "../../data/heap/heap";
import { interpolate } from "../../data/layout/occupancy";
import { IDENTITY, startsOf } from "../../data/layout/permutation";
import { uniform } from "../../common/random";
import type { RowSet } from "../../data/layout/row-set";
import { firstWhere } from "../../common/search";
import { lazy } from "../../common/lazy";

/** Ascending blocks. */
export interface Pages {
  readonly count: number;
  blockAt(ordinal: number): number;
}

/** The rows that are tested one by one, before a sample is trusted. */
const TESTED_ROWS = 200_000;
/** A probe tests every row of its page, so wide rows allow more probes. */
const PROBED_ROWS = 500_000;
const MAX_PROBES = 30_000;
/** The points of the piecewise linear function that places sampled pages in the heap. */
const KNOTS = 16;

/** Returns a function that finds the nth member, from 0. Each call must ask for an n at least as large as the last. */
export function rowFinder(members: RowSet): (count: number) => number {
  if (members.isAll) return (count) => count;
  const listed = lazy(() => Float64Array.from(members.list()).sort());
  const occupancy = lazy(() => members.occupancy(IDENTITY));
  const lastRow = members.tableRows - 1;
  let [row, passed, isLost] = [-1, -1, members.candidates < TESTED_ROWS / 10];
  return (count) => {
    const end = isLost || count - passed > TESTED_ROWS ? row : Math.min(lastRow, row + TESTED_ROWS);
    while (passed < count && row < end) if (members.has(++row)) passed++;
    isLost ||= passed < count;
    if (!isLost) return row;
    return members.isSmall
      ? (listed()[count] ?? lastRow)
      : Math.min(lastRow, Math.floor(occupancy().positionOf(count + 0.5)));
  };
}

export function membersOn(heap: Heap, members: RowSet, block: number): number {
  let count = 0;
  for (let row = heap.firstRowOf(block), end = heap.firstRowOf(block + 1); row < end; row++)
    if (members.has(row)) count++;
  return count;
}

export function pagesOf(heap: Heap, members: RowSet): Pages {
  if (!heap.pagesByRowSet.has(members)) heap.pagesByRowSet.set(members, pagesWith(heap, members));
  return heap.pagesByRowSet.get(members)!;
}

function pagesWith(heap: Heap, members: RowSet): Pages {
  if (members.isAll) return { count: heap.blocks, blockAt: IDENTITY.rowAt };
  if (!members.isSmall && members.size > 0) return sampledPages(heap, members);
  const blocks = Uint32Array.from((members.isSmall ? members.list() : []).map((row) => heap.blockOf(row))).sort();
  let count = 0;
  for (const block of blocks) if (count === 0 || block !== blocks[count - 1]) blocks[count++] = block;
  return { count, blockAt: (ordinal) => blocks[ordinal]! };
}

export function pagesBefore(pages: Pages, block: number): number {
  return firstWhere(0, pages.count, (ordinal) => pages.blockAt(ordinal) >= block);
}

export function withBlocks(pages: Pages, { fromBlock, toBlock }: { fromBlock: number; toBlock: number }): Pages {
  const [first, last] = [pagesBefore(pages, fromBlock), pagesBefore(pages, toBlock)];
  const end = first + toBlock - fromBlock;
  const blockAt = (ordinal: number): number => {
    if (ordinal < first) return pages.blockAt(ordinal);
    return ordinal < end ? fromBlock + ordinal - first : pages.blockAt(ordinal - end + last);
  };
  return { count: end + pages.count - last, blockAt };
}

/**
 * For a set too large to list: as many pages as a sample suggests, in runs of the mean length that the sample shows.
 */
function sampledPages(heap: Heap, members: RowSet): Pages {
  const drawn = members.draw(Math.min(MAX_PROBES, Math.floor((PROBED_ROWS * heap.blocks) / heap.rows)));
  const probed = drawn.length > members.sample.length ? drawn : members.sample;
  const blocks = probed.map((row) => heap.blockOf(row)).sort((a, b) => a - b);
  // A member that shares its page with n - 1 others stands for 1 / n of a page.
  const weights = blocks.map((block) => members.size / blocks.length / Math.max(1, membersOn(heap, members, block)));
  const ordinals = startsOf(weights);
  const runs = startsOf(weights.filter((_, at) => membersOn(heap, members, blocks[at]! + 1) === 0)).at(-1)!;
  const count = Math.min(heap.blocks, Math.round(ordinals.at(-1)!));
  const runLength = count / Math.max(1, runs);
  const skippedBefore = gapsAlong(blocks, ordinals, heap.blocks - count);
  return {
    count,
    blockAt(ordinal) {
      const run = Math.floor(ordinal / runLength);
      const [least, next] = [skippedBefore(run * runLength), skippedBefore((run + 1) * runLength)];
      return ordinal + least + Math.floor(uniform(8, run) * (next - least));
    },
  };
}

/**
 * Maps a page's ordinal to the number of untouched blocks before it. The result never falls, and never exceeds `most`.
 */
function gapsAlong(blocks: readonly number[], ordinals: readonly number[], most: number): (ordinal: number) => number {
  const knots = [...blocks.keys()].filter(
    (at) => at % Math.ceil(blocks.length / KNOTS) === 0 || at === blocks.length - 1,
  );
  let skipped = 0;
  const xs = knots.map((at) => ordinals[at]!);
  const ys = knots.map((at) => (skipped = Math.min(most, Math.max(skipped, blocks[at]! - ordinals[at]!))));
  return (ordinal) => Math.floor(interpolate(xs, ys, ordinal));
}
