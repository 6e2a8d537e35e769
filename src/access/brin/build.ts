/** A BRIN index with minmax summaries, and its size as brin_tuple.c and brin_revmap.c lay it out. */
import { indexTupleBytes, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import type { Index, IndexStatistics } from "../../schema/catalog";
import type { IndexedTable, IndexInfo } from "../am";
import { typicalKeys } from "../size";

const BRIN_DEFAULT_PAGES_PER_RANGE = 128;
/** A page, less its header and its special space. */
const PAGE_ROOM_BYTES = 8160;
/** The range map has a TID of 6 bytes for each range. */
const REVMAP_PAGE_MAXITEMS = PAGE_ROOM_BYTES / 6;

export interface BrinIndex extends Index {
  pagesPerRange: number;
  /** Ranges from this block on have no summary until the next VACUUM, and so match anything. */
  summarizedBlocks: number;
  /** `pages` counts the metapage and the range map too. `rows` counts the summaries. */
  readonly statistics: IndexStatistics & { rangeMapPages: number };
}

export function build(info: IndexInfo, table: IndexedTable): BrinIndex {
  const { definition, options, vacuumedBlocks } = info;
  const pagesPerRange = Math.max(1, Math.round(Number(options.get("pages_per_range"))) || BRIN_DEFAULT_PAGES_PER_RANGE);
  const ranges = Math.ceil(vacuumedBlocks / pagesPerRange);
  // A summary holds two values of each key, the least and the greatest, behind a header the size of a B-tree entry's.
  const values = typicalKeys(info, table);
  const summaryBytes = indexTupleBytes(values.flatMap((value) => [value, value])) + LINE_POINTER_BYTES;
  const summaryPages = Math.max(1, Math.ceil(ranges / Math.max(1, Math.floor(PAGE_ROOM_BYTES / summaryBytes))));
  const rangeMapPages = Math.max(1, Math.ceil(ranges / REVMAP_PAGE_MAXITEMS));
  const statistics = { pages: 1 + rangeMapPages + summaryPages, rows: ranges, rangeMapPages };
  return { ...definition, pagesPerRange, summarizedBlocks: vacuumedBlocks, statistics };
}
