/**
 * The blocks that a scan reads for more or fewer rows than were simulated, or for rows that lie otherwise. Formulas
 * give only the difference from the simulated figure.
 */
import { accessMethodOf } from "../../access/methods";
import type { Expression } from "../../expression/expression";
import { sum } from "../../planner/cost";
import type { Index, Table } from "../../schema/catalog";
import { BLOCK_BYTES } from "../../settings/profile";
import { combined, hull, relativeTo, within, type Interval } from "./interval";
import { leastKnown, type KnownColumn } from "./knowledge";

/** What was simulated, and what may be. */
export interface Count extends Interval {
  simulated: number;
}

export interface HeapAccess {
  table: Table;
  /** How much smaller or larger the table may be. */
  size: Interval;
  rows: Count;
  loops: Count;
  /** The blocks that the simulation needed. */
  blocks: number;
  /** Blocks stay in shared buffers while they are at most this many. */
  cacheBlocks: number;
}

/** How the rows of a scan may lie, apart from how they lay in the simulation. */
export type Placement =
  | { kind: "known" | "open" | "scattered" }
  | { kind: "sampled"; error: number }
  | { kind: "ordered"; correlation: number };

/** From here up, a correlation shows that a column is in order. */
const ORDERED_CORRELATION = 0.95;
/** A float4 cannot tell a correlation that is closer to 1 from 1. */
const CORRELATION_PRECISION = 3e-7;
/** Rows that look scattered to ANALYZE may still come in bursts of this many. Fitted: see docs/ranges.md. */
const BURST_ROWS = 1.5;
/** How far a snapshot's page locality is off, 19 times in 20. Fitted: see docs/ranges.md. */
export const LOCALITY_ERROR = 1.15;
/** The same for shapes. A cell that a region cuts gives it a share of each of the cell's clusters, where it has some whole. */
export const CELL_LOCALITY_ERROR = 4;
/** The same for the rows that a join looks up, since nothing describes how the columns of two tables go together. */
const JOINED_LOCALITY_ERROR = 1.4;

/** `columns` are those of the index conditions, and `seeksNull` tells that one of them is IS NULL. */
export function placementOf(columns: readonly KnownColumn[], seeksNull: boolean, isJoined: boolean): Placement {
  const knowledge = leastKnown(columns.map(({ layout }) => layout));
  switch (knowledge.kind) {
    case "computed":
      return { kind: "known" };
    case "assumed":
      return { kind: "open" };
    case "sample":
      return { kind: "sampled", error: isJoined ? JOINED_LOCALITY_ERROR : LOCALITY_ERROR };
    case "statistics": {
      // The correlation leaves NULLs out.
      if (seeksNull) return { kind: "open" };
      if (columns.every(({ column }) => column.random)) return { kind: "scattered" };
      const correlation = Math.abs(knowledge.correlation);
      return columns.length === 1 && correlation >= ORDERED_CORRELATION
        ? { kind: "ordered", correlation }
        : { kind: "open" };
    }
  }
}

export function heapBlocks(access: HeapAccess, placement: Placement, isRandom: boolean): Interval {
  const { table, size, rows, loops, blocks, cacheBlocks } = access;
  const { heap } = table.data;
  const rowsPerPage = Math.max(1, heap.rows) / Math.max(1, heap.blocks);
  const together = (count: number, scale = 1): number => Math.min(count, 1 + count / rowsPerPage, scale * heap.blocks);
  const scattered = (count: number, scale = 1): number =>
    Math.max(together(count, scale), pagesFetched(scale * heap.blocks, count, cacheBlocks));
  // Where the simulation lies between the two, from 0 to 1 on a scale of logarithms.
  const span = Math.log(scattered(rows.simulated) / together(rows.simulated));
  const scatter =
    span > 0.2 ? Math.min(1, Math.max(0, Math.log(blocks / together(rows.simulated)) / span)) : Number(isRandom);
  const between = (count: number, scale = 1): number =>
    together(count, scale) ** (1 - scatter) * scattered(count, scale) ** scatter;
  const alike = (count: number, scale: number): number =>
    Math.max(0, blocks + between(count, scale) - between(rows.simulated));
  const same = { low: alike(rows.low, size.low), high: alike(rows.high, size.high) };
  const fewer = combined(relativeTo(rows.simulated, rows), within(BURST_ROWS));
  const inBursts = alike(Math.max(Math.min(1, rows.low), rows.simulated * fewer.low), size.low);

  switch (placement.kind) {
    case "known":
      return same;
    case "sampled":
      return {
        low: Math.min(same.low, Math.max(same.low / placement.error, together(rows.low))),
        high: Math.max(same.high, Math.min(same.high * placement.error, scattered(rows.high))),
      };
    case "open": {
      // Even where the rows of one lookup lie together, those of different lookups do not.
      const low = Math.max(together(rows.low, size.low), Math.min(inBursts, loops.low / BURST_ROWS));
      return hull(same, { low, high: scattered(rows.high, size.high) });
    }
    case "scattered":
      return hull(same, { low: inBursts, high: scattered(rows.high, size.high) });
    case "ordered": {
      // What the correlation lacks of 1 may be due to all rows being a little out of place, or to a few being far off.
      const lack = Math.max(CORRELATION_PRECISION, 1 - placement.correlation);
      const perLoop = rows.high / Math.max(1, loops.high);
      const nearby = pagesFetched(1 + (perLoop + heap.rows * Math.sqrt(2 * lack)) / rowsPerPage, perLoop, Infinity);
      const high = Math.min(scattered(rows.high, size.high), Math.max(1, loops.high) * nearby + lack * rows.high);
      if (loops.simulated <= 1) return hull(same, { low: together(rows.low), high });
      // The values that are looked up decide where the rows are, and the simulation has followed them.
      return hull(same, { low: inBursts, high: Math.min(high, same.high * BURST_ROWS) });
    }
  }
}

/** The children of an inner index page, for keys of 8 bytes. */
const FANOUT = 285;

export function indexBlocks(index: Index, entries: number, searches: number, scale: number): number {
  const { pages, rows } = index.statistics;
  const leaves = (entries * pages) / Math.max(1, rows);
  const upperLevels = Math.min(1, searches) * Math.ceil(Math.log(Math.max(1, scale * (pages - 1))) / Math.log(FANOUT));
  const descents = upperLevels + pagesFetched(scale * pages, searches, Infinity);
  return Math.min(scale * pages, leaves + descents);
}

/** An index tuple's header and line pointer, and the padding that it has on average. */
const INDEX_TUPLE_OVERHEAD_BYTES = 16;
/** A page split leaves both halves this full, so only deletions make an index emptier. */
const LEAST_FILL = 0.5;

/** The share of a sorted index's pages that its live entries do not explain. They may be full of dead entries. */
export function excessShare(table: Table, index: Index): number {
  if (!accessMethodOf(index).canOrder || index.include.length > 0) return 0;
  const widthOf = (key: Expression): number => table.statistics.of(key)?.averageWidthBytes ?? Infinity;
  const entryBytes = INDEX_TUPLE_OVERHEAD_BYTES + sum(index.keys.map(({ expression }) => widthOf(expression)));
  const { pages, rows } = index.statistics;
  return Math.max(0, 1 - (2 + (rows * entryBytes) / (LEAST_FILL * BLOCK_BYTES)) / Math.max(1, pages)) || 0;
}

/** The reads for so many visits to random pages. Once the cache is full, a visit misses in proportion to its size. */
function pagesFetched(pages: number, visits: number, cacheBlocks: number): number {
  if (pages <= 0) return 0;
  const touched = -pages * Math.expm1(-visits / pages);
  if (touched <= cacheBlocks) return touched;
  const visitsToFill = -pages * Math.log1p(-cacheBlocks / pages);
  return cacheBlocks + (visits - visitsToFill) * (1 - cacheBlocks / pages);
}
