/** A set of rows in the order of the heap: where its nth row lies, and which pages it touches. */
import type { Heap } from "../../catalog/heap";
import { IDENTITY, spread } from "../../catalog/layout/permutation";
import { uniform } from "../../catalog/layout/random";
import type { RowSet } from "../../catalog/layout/row-set";
import { firstWhere } from "../../catalog/layout/search";

/** Ascending blocks. */
export interface Pages {
  readonly count: number;
  blockAt(ordinal: number): number;
}

/** The rows that are tested one by one, before a sample is trusted. */
const TESTED_ROWS = 200_000;
const PROBED_MEMBERS = 1024;

/** The row of the member that has `count` members before it. */
export function nthRow(members: RowSet, count: number): number {
  if (members.isAll) return count;
  if (members.isSmall) return Float64Array.from(members.list()).sort()[count] ?? members.tableRows - 1;
  for (let row = 0, left = count; count < TESTED_ROWS && row < Math.min(TESTED_ROWS, members.tableRows); row++)
    if (members.has(row) && left-- === 0) return row;
  return Math.min(members.tableRows - 1, Math.floor(members.occupancy(IDENTITY).positionOf(count + 0.5)));
}

export function membersOn(heap: Heap, members: RowSet, block: number): number {
  let count = 0;
  for (let row = heap.firstRowOf(block), end = heap.firstRowOf(block + 1); row < end; row++)
    if (members.has(row)) count++;
  return count;
}

export function pagesOf(heap: Heap, members: RowSet): Pages {
  if (members.isAll) return { count: heap.blocks, blockAt: IDENTITY.rowAt };
  if (!members.isSmall && members.size > 0) return sampledPages(heap, members);
  const blocks = Float64Array.from(members.isSmall ? members.list() : [], (row) => heap.blockOf(row))
    .sort()
    .filter((block, at, all) => block !== all[at - 1]);
  return { count: blocks.length, blockAt: (ordinal) => blocks[ordinal]! };
}

export function pagesBefore(pages: Pages, block: number): number {
  return firstWhere(0, pages.count, (ordinal) => pages.blockAt(ordinal) >= block);
}

/** Too many to list: as many pages as a sample suggests, in runs of neighbours of the mean length that it shows. */
function sampledPages(heap: Heap, members: RowSet): Pages {
  const probed = spread(members.sample.length, PROBED_MEMBERS).map((at) => heap.blockOf(members.sample[at]!));
  let [pages, runs] = [0, 0];
  for (const block of probed) {
    const weight = members.size / probed.length / Math.max(1, membersOn(heap, members, block));
    pages += weight;
    if (membersOn(heap, members, block + 1) === 0) runs += weight;
  }
  const occupancy = members.occupancy(IDENTITY);
  const count = Math.min(heap.blocks, Math.round(pages));
  const runLength = count / Math.max(1, runs);
  const anchorOf = (ordinal: number): number => {
    const row = Math.min(heap.rows - 1, occupancy.positionOf((ordinal / count) * members.size));
    return Math.min(Math.max(ordinal, heap.blockOf(row)), heap.blocks - count + ordinal);
  };
  return {
    count,
    blockAt(ordinal) {
      const run = Math.floor(ordinal / runLength);
      const [first, end] = [
        Math.min(ordinal, Math.ceil(run * runLength)),
        Math.min(count, Math.ceil((run + 1) * runLength)),
      ];
      const slack = Math.max(0, anchorOf(end) - anchorOf(first) - (end - first) - 1);
      return anchorOf(first) + Math.floor(uniform(8, run) * slack) + ordinal - first;
    },
  };
}
