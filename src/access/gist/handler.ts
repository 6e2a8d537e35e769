/** The GiST access method: gisthandler in gist.c. Omitted: the signature trees of tsvector and pg_trgm. */
import { indexTupleBytes, LINE_POINTER_BYTES, type Datum } from "../../data/heap/tuple";
import type { IndexAm } from "../am";
import { isSpatialDistance, matchSpatial, spatialCost, spatialWalk, whyNotSpatial, type SpatialIndex } from "./tree";
import { fillfactorOf } from "../../schema/reloptions";
import { indexSize, PAGE_ROOM_BYTES, typicalKeys, withSize } from "../size";
import { extentKind } from "../../types/extent";
import { openUnordered, unorderedBitmap } from "../unordered";
import { isNotable } from "../../data/search/occurrence";
import { insertOnPages } from "../insert";
import { mix } from "../../common/random";

const GIST_DEFAULT_FILLFACTOR = 90;
/** Pages that split as entries arrive at random end this full: ln 2. */
const FILL_AFTER_SPLITS = Math.LN2;
const BOX: Datum = { type: { name: "box" }, value: "" };

export const gistHandler: IndexAm<SpatialIndex> = {
  canOrder: false,
  canUnique: false,
  canMultiColumn: true,
  canInclude: true,
  canReturn: true,
  canParallel: false,
  canSearchArray: false,
  clusterable: false,
  summarizing: false,
  checkOptions: (options) => void fillfactorOf(options, GIST_DEFAULT_FILLFACTOR),
  whyNotModelled: whyNotSpatial,
  build(info, table) {
    // A shape is stored as its bounding box, and a scalar as a range of two values.
    const stored = typicalKeys(info, table).flatMap(
      (key) => ({ shape: [BOX], range: [key], network: [key], scalar: [key, key] })[extentKind(key.type) ?? "scalar"],
    );
    const perPage = PAGE_ROOM_BYTES / (indexTupleBytes(stored) + LINE_POINTER_BYTES);
    // Points and ranges are sorted for CREATE INDEX, a few pages at a time, and those are then split as any others.
    const fanOut = Math.max(2, perPage * FILL_AFTER_SPLITS);
    return withSize(info, { fanOut }, () => indexSize(info, table, (rows) => 1 + rows / (fanOut - 1)));
  },
  beginInsert(index, desc) {
    const { context, table } = desc;
    const key = index.keys.at(-1)!.expression;
    const cells = table.data.searchable?.cells(key);
    // Where neighbours in space lie together in the heap, a page's rows share a leaf.
    const isClustered = cells?.[0]?.place
      ? cells.filter(({ place }) => isNotable(place!)).length > cells.length / 2
      : !table.data.column(key)!.random;
    return {
      insert({ block, seed, oldBlock = block }) {
        context.backend.spend(context.host.treeInsertUs);
        desc.pages.read(0);
        insertOnPages(index, desc, isClustered ? mix(23, oldBlock) : seed, { read: 1, usedShare: FILL_AFTER_SPLITS });
      },
    };
  },
  buildWork: ({ statistics }, host) => ({ cpuUs: statistics.rows * host.treeInsertUs }),
  matchClause: matchSpatial,
  canOrderBy: isSpatialDistance,
  costEstimate: spatialCost,
  open: (index, table, direction) => openUnordered(index, table, direction, spatialWalk(index)),
  getBitmap: (index, scan) => unorderedBitmap(index, scan, spatialWalk(index)),
};
