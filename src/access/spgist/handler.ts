/** The SP-GiST access method: spghandler in spgutils.c. Its many small nodes are modelled by the pages that they share. */
import type { IndexAm } from "../am";
import type { SpatialIndex } from "../gist/tree";
import { gistHandler } from "../gist/handler";
import { fillfactorOf } from "../../schema/reloptions";
import { INDEX_TUPLE_HEADER_BYTES, indexTupleBytes, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { indexSize, PAGE_ROOM_BYTES, typicalKeys, withSize } from "../size";

const SPGIST_DEFAULT_FILLFACTOR = 80;
/** SGLTHDRSZ, with the heap TID. */
const LEAF_HEADER_BYTES = 16;
/** The metapage, and the root for NULLs. */
const OTHER_PAGES = 2;
/** A quadtree's inner tuple takes this much, and leads to four parts of the space. A leaf page holds about as many parts. */
const INNER_TUPLE_BYTES = 60;

export const spgistHandler: IndexAm<SpatialIndex> = {
  ...gistHandler,
  canMultiColumn: false,
  checkOptions: (options) => void fillfactorOf(options, SPGIST_DEFAULT_FILLFACTOR),
  build(info, table) {
    const leafBytes =
      indexTupleBytes(typicalKeys(info, table)) - INDEX_TUPLE_HEADER_BYTES + LEAF_HEADER_BYTES + LINE_POINTER_BYTES;
    const perLeaf = (PAGE_ROOM_BYTES * fillfactorOf(info.options, SPGIST_DEFAULT_FILLFACTOR)) / 100 / leafBytes;
    const fanOut = PAGE_ROOM_BYTES / INNER_TUPLE_BYTES;
    return withSize(info, { fanOut }, () =>
      indexSize(info, table, (rows) => OTHER_PAGES + (rows / perLeaf) * (1 + 1 / fanOut)),
    );
  },
};
