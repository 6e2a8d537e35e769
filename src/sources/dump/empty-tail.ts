/** COPY extends a table by many pages at once, and leaves the last of them empty: RelationAddBlocks() in hio.c. */
import type { HeapSegment } from "../../data/heap/heap";
import type { RelationSize } from "./statistics";

/** MAX_BUFFERS_TO_EXTEND_BY */
const EXTENSION_BLOCKS = 64;
/** With fewer pages all-visible, the others are more likely to have been written to. */
const LEAST_VISIBLE_SHARE = 0.98;

/** VACUUM does not mark a new page all-visible. So where only a few pages lack the mark, they are taken to be those. */
export function withEmptyTail(segments: HeapSegment[], size: RelationSize | undefined): HeapSegment[] {
  const [only, ...others] = segments;
  if (!size || only?.rows !== size.rows || others.length > 0) return segments;
  const { pages, allVisiblePages, rows } = size;
  const emptyBlocks = pages - allVisiblePages;
  const isAsRestored = only.allVisibleShare === allVisiblePages / pages && only.density.itemsPerPage === rows / pages;
  if (
    !isAsRestored ||
    emptyBlocks === 0 ||
    emptyBlocks >= EXTENSION_BLOCKS ||
    only.allVisibleShare < LEAST_VISIBLE_SHARE
  )
    return segments;
  const density = { itemsPerPage: rows / allVisiblePages };
  return [
    { rows, density, allVisibleShare: 1 },
    { rows: 0, density, emptyBlocks, allVisibleShare: 0 },
  ];
}
