/**
 * How inserted rows fill heap pages, as in hio.c and freespace.c. A row that does not fit on the current page goes to
 * an earlier one that has room, so rows of mixed sizes end up slightly out of order. A sample is packed, and the
 * pattern repeated. Omitted: other backends inserting at the same time.
 */
import { BLOCK_BYTES } from "./heap";
import { IDENTITY, listed, tiled, type Permutation } from "./layout/permutation";

const PAGE_ROOM_BYTES = BLOCK_BYTES - 24;
const LINE_POINTER_BYTES = 4;
const MAX_ROWS_PER_PAGE = 291;
/** The free space map knows a page's room only in these steps. */
const FREE_SPACE_STEP_BYTES = 32;

export interface Packing {
  rowsPerPage: number;
  /** From the place in the heap to the place in the load. */
  order: Permutation;
}

export interface PackingRules {
  fillfactor: number;
  /** CREATE TABLE AS and table rewrites never go back to an earlier page. */
  usesFreeSpaceMap: boolean;
}

export function reservedBytes(fillfactor: number): number {
  return Math.floor((BLOCK_BYTES * (100 - fillfactor)) / 100);
}

/** `sampleBytes` has the tuple sizes of all the rows, or of an even sample of them. */
export function pack(rows: number, sampleBytes: readonly number[], rules: PackingRules): Packing {
  const first = sampleBytes[0]!;
  if (sampleBytes.every((bytes) => bytes === first)) {
    const fitting = Math.floor((PAGE_ROOM_BYTES - reservedBytes(rules.fillfactor)) / (first + LINE_POINTER_BYTES));
    return { rowsPerPage: Math.min(MAX_ROWS_PER_PAGE, Math.max(1, fitting)), order: IDENTITY };
  }
  const pages = fillPages(sampleBytes, rules);
  const full = pages.length > 1 && rows > sampleBytes.length ? pages.slice(0, -1) : pages;
  return {
    rowsPerPage: full.flat().length / full.length,
    order: tiled(rows, sampleBytes.length, (count) => listed(pages.flat().filter((row) => row < count))),
  };
}

function fillPages(tupleBytes: readonly number[], { fillfactor, usesFreeSpaceMap }: PackingRules): number[][] {
  const pages: number[][] = [];
  const freeBytes: number[] = [];
  let current = -1;
  let searchFrom = 0;
  const search = (neededBytes: number): number => {
    const steps = Math.ceil(neededBytes / FREE_SPACE_STEP_BYTES);
    for (let tried = 0; tried < pages.length; tried++) {
      const page = (searchFrom + tried) % pages.length;
      if (Math.floor(freeBytes[page]! / FREE_SPACE_STEP_BYTES) < steps) continue;
      searchFrom = page + 1;
      return page;
    }
    return -1;
  };
  tupleBytes.forEach((bytes, row) => {
    const neededBytes = bytes + reservedBytes(fillfactor);
    if (current >= 0 && freeBytes[current]! < neededBytes) current = usesFreeSpaceMap ? search(neededBytes) : -1;
    if (current < 0) {
      current = pages.push([]) - 1;
      freeBytes.push(PAGE_ROOM_BYTES - LINE_POINTER_BYTES);
    }
    pages[current]!.push(row);
    freeBytes[current]! -= bytes + LINE_POINTER_BYTES;
  });
  return pages;
}
