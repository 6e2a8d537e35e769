/**
 * How inserted rows fill heap pages, as in hio.c and freespace.c. A row that does not fit on the current page goes to
 * an earlier one that has room, so rows of mixed sizes end up slightly out of order. A sample is packed, and the
 * pattern repeated. Omitted: other backends inserting at the same time.
 */
import { BLOCK_BYTES } from "../../settings/profile";
import { countWork } from "../../common/work";
import { IDENTITY, listed, ordinals, spread, tiled, type Permutation } from "../layout/permutation";
import type { Density } from "./paging";
import { LINE_POINTER_BYTES } from "./tuple";

export const PAGE_ROOM_BYTES = BLOCK_BYTES - 24;
export const MAX_ROWS_PER_PAGE = 291;
/** The free space map knows a page's room only in these steps. */
const FREE_SPACE_STEP_BYTES = 32;
const GLANCED_ROWS = 256;
const ROW_WORK = 50;
/** The sample is stretches of consecutive rows, because a cycle in their sizes decides how they pack. */
const STRETCHES = 16;
const STRETCH_ROWS = 1024;

export interface Packing {
  density: Density;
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

/** The size of every row, if they all have the same. */
export function commonBytes(rows: number, bytesOf: (row: number) => number): number | undefined {
  countWork(GLANCED_ROWS * ROW_WORK);
  const [first = 0, ...others] = spread(rows, GLANCED_ROWS).map(bytesOf);
  return others.every((bytes) => bytes === first) ? first : undefined;
}

function evenDensity(rowBytes: number, fillfactor: number): Density {
  const fitting = Math.floor((PAGE_ROOM_BYTES - reservedBytes(fillfactor)) / (rowBytes + LINE_POINTER_BYTES));
  return { itemsPerPage: Math.min(MAX_ROWS_PER_PAGE, Math.max(1, fitting)) };
}

export function pack(rows: number, bytesOf: (row: number) => number, rules: PackingRules): Packing {
  const rowBytes = commonBytes(rows, bytesOf);
  if (rowBytes !== undefined) return { density: evenDensity(rowBytes, rules.fillfactor), order: IDENTITY };
  const sample = sampleOf(rows);
  countWork(sample.length * ROW_WORK);
  const filled = fillPages(sample.map(bytesOf), rules);
  // A pattern that repeats must end with a full page.
  const length = (rows > sample.length && filled.at(-1)![0]) || sample.length;
  const pages = filled.map((page) => page.filter((row) => row < length)).filter((page) => page.length > 0);
  const pattern = Uint16Array.from(pages.flatMap((page, at) => page.map(() => at)));
  return {
    density: { itemsPerPage: length / pages.length, pattern },
    order: tiled(rows, length, (count) => listed(pages.flat().filter((row) => row < count))),
  };
}

function sampleOf(rows: number): number[] {
  if (rows <= STRETCHES * STRETCH_ROWS) return ordinals(rows);
  return ordinals(STRETCHES).flatMap((stretch) => {
    const start = Math.floor(((stretch + 0.5) * rows) / STRETCHES - STRETCH_ROWS / 2);
    return ordinals(STRETCH_ROWS).map((offset) => start + offset);
  });
}

function fillPages(tupleBytes: readonly number[], { fillfactor, usesFreeSpaceMap }: PackingRules): number[][] {
  const pages: number[][] = [];
  const freeBytes: number[] = [];
  let current = -1;
  let searchFrom = 0;
  // No page that has been left has this much room.
  let unavailableSteps = Infinity;
  const search = (neededBytes: number): number => {
    const steps = Math.ceil(neededBytes / FREE_SPACE_STEP_BYTES);
    if (steps >= unavailableSteps) return -1;
    countWork(pages.length / 4);
    for (let tried = 0; tried < pages.length; tried++) {
      const page = (searchFrom + tried) % pages.length;
      if (Math.floor(freeBytes[page]! / FREE_SPACE_STEP_BYTES) < steps) continue;
      searchFrom = page + 1;
      return page;
    }
    unavailableSteps = steps;
    return -1;
  };
  tupleBytes.forEach((bytes, row) => {
    const neededBytes = bytes + reservedBytes(fillfactor);
    if (current >= 0 && freeBytes[current]! < neededBytes) {
      unavailableSteps = Math.max(unavailableSteps, Math.floor(freeBytes[current]! / FREE_SPACE_STEP_BYTES) + 1);
      current = usesFreeSpaceMap ? search(neededBytes) : -1;
    }
    if (current < 0) {
      current = pages.push([]) - 1;
      freeBytes.push(PAGE_ROOM_BYTES - LINE_POINTER_BYTES);
    }
    pages[current]!.push(row);
    freeBytes[current]! -= bytes + LINE_POINTER_BYTES;
  });
  return pages;
}
