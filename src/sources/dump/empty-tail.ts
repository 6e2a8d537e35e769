/** COPY extends a table by many pages at once, and leaves the last of them empty: RelationAddBlocks() in hio.c. */
import type { HeapSegment } from "../../data/heap/heap";
import type { RelationSize } from "./statistics";

/** MAX_BUFFERS_TO_EXTEND_BY */
const EXTENSION_BLOCKS = 64;
/** With fewer pages all-visible, the others are more likely to have been written to. */
const LEAST_VISIBLE_SHARE = 0.98;

/** VACUUM does not mark a new page all-visible. So where only a few pages lack the mark, they are taken to be those. */
export function hasEmptyTail({ pages, allVisiblePages }: RelationSize): boolean {
  const emptyBlocks = pages - allVisiblePages;
  return emptyBlocks > 0 && emptyBlocks < EXTENSION_BLOCKS && allVisiblePages >= LEAST_VISIBLE_SHARE * pages;
}

export function withEmptyTail(segments: HeapSegment[], size: RelationSize | undefined): HeapSegment[] {
  const [only, ...others] = segments;
  if (!size || only?.rows !== size.rows || others.length > 0) return segments;
  const { pages, allVisiblePages, rows } = size;
  const isAsRestored = only.allVisibleShare === allVisiblePages / pages && only.density.itemsPerPage === rows / pages;
  if (!isAsRestored || !hasEmptyTail(size)) return segments;
  const density = { itemsPerPage: rows / allVisiblePages };
  return [
    { rows, density, allVisibleShare: 1 },
    { rows: 0, density, emptyBlocks: pages - allVisiblePages, allVisibleShare: 0 },
  ];
}
