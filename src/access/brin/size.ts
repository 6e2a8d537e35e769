/** The size of a BRIN index with minmax summaries, as brin_tuple.c and brin_revmap.c lay it out. */
import type { BrinIndex } from "../../schema/catalog";
import type { Column } from "../../data/layout/column";
import { indexTupleBytes, LINE_POINTER_BYTES } from "../../data/heap/tuple";

export const DEFAULT_PAGES_PER_RANGE = 128;
const RANGES_PER_MAP_PAGE = 1360;
/** A page, less its header and its trailer. */
const PAGE_ROOM_BYTES = 8160;

export function brinStatistics(ranges: number, keys: readonly Column[]): BrinIndex["statistics"] {
  // A summary is the least and the greatest of each key, behind a header the size of a B-tree entry's.
  const ends = keys.flatMap(({ type, rows, quantile }) =>
    rows === 0 ? [] : [0, 0].map(() => ({ type, value: quantile(0) })),
  );
  const summariesPerPage = Math.floor(PAGE_ROOM_BYTES / (indexTupleBytes(ends) + LINE_POINTER_BYTES));
  const rangeMapPages = Math.max(1, Math.ceil(ranges / RANGES_PER_MAP_PAGE));
  return { pages: 1 + rangeMapPages + Math.max(1, Math.ceil(ranges / Math.max(1, summariesPerPage))), rangeMapPages };
}
