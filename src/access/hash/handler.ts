/** The hash access method: hashhandler in hash.c, with _hash_init, _hash_first and hashcostestimate. */
import { align, INDEX_TUPLE_HEADER_BYTES, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { indexSize, PAGE_ROOM_BYTES, withSize } from "../size";
import type { Index } from "../../schema/catalog";
import { counter, openUnordered, seedOfSearch, unorderedBitmap, type BeginWalk } from "../unordered";
import { seedOf, uniform } from "../../common/random";
import type { IndexAm } from "../am";
import { fillfactorOf } from "../../schema/reloptions";
import { exactMatch, matchEquality } from "../scan-key";
import { genericCost, searchesFor } from "../generic-cost";
import { INDEX_RECORD_BYTES, insertOnPages } from "../insert";

/** An entry has only the key's hash, whatever the key. */
const ENTRY_BYTES = align(INDEX_TUPLE_HEADER_BYTES + 4) + LINE_POINTER_BYTES;
const ENTRIES_PER_PAGE = Math.floor(PAGE_ROOM_BYTES / ENTRY_BYTES);
const HASH_DEFAULT_FILLFACTOR = 75;
/** Buckets are split in turn, so half of them have just been. */
const MEAN_FILL = 0.6;
/** The metapage, and the first bitmap of overflow pages. */
const OTHER_PAGES = 2;
/** HASH_SPLITPOINT_GROUPS_WITH_ONE_PHASE: from this many buckets on, each doubling is allocated in four parts. */
const LEAST_BUCKETS_IN_PHASES = 512;

function allocatedBuckets(wanted: number): number {
  const doubled = 2 ** Math.ceil(Math.log2(Math.max(2, wanted)));
  const phase = doubled / 8;
  return doubled <= LEAST_BUCKETS_IN_PHASES ? doubled : Math.ceil(wanted / phase) * phase;
}

/** Each value has its bucket's page, and the overflow pages that its duplicates fill. The backend has cached the metapage. */
function walkOf(index: Index): BeginWalk {
  return (scan, pages) => {
    const blockAt = (seed: number, ordinal: number): number =>
      1 + Math.floor(uniform(seed, ordinal) * (index.statistics.pages - 1));
    const values = scan.scanKeys.flatMap((scanKey) => (scanKey.kind === "equal" ? scanKey.values : []));
    const buckets = counter((at) => pages.read(blockAt(0, seedOf(String(values[at])))));
    const overflow = counter((at) => pages.read(blockAt(seedOfSearch(scan), at)), 1);
    return {
      batchRows: ENTRIES_PER_PAGE,
      readFor(entries) {
        buckets(values.length);
        overflow(Math.floor(entries / ENTRIES_PER_PAGE) - values.length + 1);
      },
    };
  };
}

export const hashHandler: IndexAm = {
  canOrder: false,
  canUnique: false,
  canMultiColumn: false,
  canInclude: false,
  canReturn: false,
  canParallel: false,
  canSearchArray: false,
  clusterable: false,
  summarizing: false,
  checkOptions: (options) => void fillfactorOf(options, HASH_DEFAULT_FILLFACTOR),
  build(info, table) {
    const perBucket = (ENTRIES_PER_PAGE * fillfactorOf(info.options, HASH_DEFAULT_FILLFACTOR)) / 100;
    return withSize(info, {}, () => indexSize(info, table, (rows) => OTHER_PAGES + allocatedBuckets(rows / perBucket)));
  },
  matchClause(index, key, clause) {
    const scanKey = matchEquality(index.keys[key]!, key, clause);
    return scanKey && exactMatch(scanKey);
  },
  beginInsert: (index, desc) => ({
    insert({ values: [value], seed }) {
      desc.context.backend.spend(desc.context.host.indexInsertUs);
      insertOnPages(index, desc, value === undefined ? seed : seedOf(String(value)), { read: 1, usedShare: MEAN_FILL });
    },
  }),
  buildWork: ({ statistics: { rows } }, host) => ({
    cpuUs: rows * (host.indexBuildUs + host.indexInsertUs + host.indexPageUs),
    isBuffered: true,
    recordBytes: rows * (INDEX_RECORD_BYTES + ENTRY_BYTES),
  }),
  costEstimate: (planner, index, scanKeys) =>
    genericCost(planner, index, scanKeys, { searches: searchesFor(scanKeys) }),
  open: (index, table, direction) => openUnordered(index, table, direction, walkOf(index)),
  getBitmap: (index, scan) => unorderedBitmap(index, scan, walkOf(index)),
};
