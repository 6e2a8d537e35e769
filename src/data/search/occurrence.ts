/** Rows that are known only by their number and by where they lie: those that have one element, or lie in one cell. */
import { RowSet } from "../layout/row-set";
import { Heap } from "../heap/heap";
import { IDENTITY, ordinals, scattered, scatteredRuns, type Permutation } from "../layout/permutation";
import { firstWhere } from "../../common/search";

/** Where some rows lie. All three are shares. */
export interface Place {
  /** The stretch of the heap that holds nearly all of them. */
  from: number;
  to: number;
  /** Of that stretch's pages, those that they keep to. On these they lie at random. */
  pages: number;
  /** Given if all that is of the rows in this order, and not in the heap's. */
  order?: Permutation;
}

export const ANYWHERE: Place = { from: 0, to: 1, pages: 1 };

/** The rows that a search finds, and how far the real count may be from theirs. */
export interface Found {
  rows: RowSet;
  least: number;
  most: number;
  /** A sample has shown where they lie. */
  isPlaced: boolean;
}

/** Rows that keep to some pages come in runs, of up to this many pages and no fewer than this many runs. */
const RUN_PAGES = 16;
const LEAST_RUNS = 4;

/** So many rows at that place. The same seed gives the same rows, and a smaller count a part of them. */
export function placedRows(heap: Pick<Heap, "rows" | "blocks">, count: number, place: Place, seed: number): RowSet {
  const wanted = Math.min(heap.rows, Math.round(count));
  const span = Math.max(wanted, Math.round((place.to - place.from) * heap.rows));
  const first = Math.min(Math.round(place.from * heap.rows), heap.rows - span);
  const room = Math.max(wanted, Math.round(place.pages * span));
  const length = Math.ceil(Math.min((RUN_PAGES * heap.rows) / Math.max(1, heap.blocks), room / LEAST_RUNS));
  const runs = room < span && room > 0 ? scatteredRuns(span, { length, phase: 0 }, seed) : IDENTITY;
  const within = scattered(Math.max(1, room), seed + 1);
  const { order = IDENTITY } = place;
  const has = (row: number): boolean => {
    const along = order.rankOf(row) - first;
    const at = along >= 0 && along < span ? runs.rankOf(along) : room;
    return at < room && within.rankOf(at) < wanted;
  };
  const rowAt = (rank: number): number => order.rowAt(first + runs.rowAt(within.rowAt(rank)));
  return RowSet.ranked(heap.rows, { rowAt }, [{ from: 0, to: wanted }], has);
}

/** A share of the rows at each end is left out of the stretch, so that a few strays do not widen it. */
const STRAY_SHARE = 0.02;

/** The place of rows that lie on these pages of a sample, in ascending order. `starts` has each page's first row, as a share. */
export function placeOf(pages: readonly number[], starts: readonly number[]): Place {
  const strays = Math.floor(STRAY_SHARE * pages.length);
  const [first, last] = [pages[strays]!, pages[pages.length - 1 - strays]!];
  const [length, touched] = [last - first + 1, new Set(pages).size];
  // The fewest pages over which so many rows, at random, would touch as many as they do.
  const kept = firstWhere(
    Math.min(touched, length),
    length,
    (count) => count * (1 - Math.exp(-pages.length / count)) >= touched - Math.sqrt(touched) / 2,
  );
  return { from: starts[first]!, to: starts[last + 1] ?? 1, pages: kept / length };
}

/** Rows that keep to a few pages are cut at their widest gaps, into at most this many stretches. */
const MAX_STRETCHES = 6;
/** Rows that keep to less than this share of the heap's pages are given their place. */
const NOTABLE_SHARE = 0.5;

export function isNotable({ from, to, pages }: Place): boolean {
  return (to - from) * pages < NOTABLE_SHARE;
}

/** Like `placeOf`, for rows that may lie in several clusters. Rows of two cells that share a cluster then share its pages. */
export function stretchesOf(pages: readonly number[], starts: readonly number[]): { rows: number; place: Place }[] {
  const gapBefore = (at: number): number => pages[at]! - pages[at - 1]!;
  const gaps =
    placeOf(pages, starts).pages < NOTABLE_SHARE ? ordinals(pages.length).filter((at) => gapBefore(at) > 2) : [];
  const widest = gaps.sort((a, b) => gapBefore(b) - gapBefore(a)).slice(0, MAX_STRETCHES - 1);
  const cuts = [0, ...widest.sort((a, b) => a - b), pages.length];
  return cuts
    .slice(1)
    .map((end, at) => ({ rows: end - cuts[at]!, place: placeOf(pages.slice(cuts[at], end), starts) }));
}

export function exactlyFound(rows: RowSet): Found {
  return { rows, least: rows.size, most: rows.size, isPlaced: true };
}

/** 19 times in 20, a count that was seen in `share` of the rows is within this of the real one. */
export function sampledCount(rows: RowSet, share: number, isPlaced: boolean): Found {
  const error = 2 * Math.sqrt((rows.size * (1 - share)) / share);
  return { rows, least: Math.max(0, rows.size - error), most: rows.size + error, isPlaced };
}
