/** What differs between servers. The model asks these descriptions, and never tests a version. */

export const SERVER_NAMES = ["14", "15", "16", "17", "18", "19", "index-prefetch", "index-prefetch-2025"] as const;

export type ServerName = (typeof SERVER_NAMES)[number];

/** The ways in which the two index prefetching patches differ. When each starts is a setting. */
export interface IndexPrefetchRules {
  readonly indexOnlyScans: boolean;
  /** With no room for another leaf the stream pauses. Otherwise it ends, and starts again from a distance of 1. */
  readonly pauses: boolean;
  /** It tests, once, whether the prefetch position has got away from the scan, and stops for good if not. */
  readonly givesUp: boolean;
}

export interface Server {
  readonly label: string;
  readonly unreleased: boolean;
  /** Its rules have been checked against a real one. */
  readonly measured: boolean;

  /** The release whose read_stream.c it has. Without one, a sequential scan reads one block at a time. */
  readonly readStream: "17" | "18" | "19" | undefined;
  /** A block whose read is in progress takes a place in the stream. Otherwise the look-ahead waits for it on the spot. */
  readonly joinsReads: boolean;
  /** A stream that is reset leaves its reads to finish on their own, and drops those that it had put off. */
  readonly abandonsReads: boolean;
  /** A bitmap heap scan has a read stream. Otherwise it gives the kernel advice, and reads one block at a time. */
  readonly bitmapStream: boolean;
  readonly indexPrefetch?: IndexPrefetchRules;
  /** The pool of I/O workers grows from io_min_workers to io_max_workers. */
  readonly sizesWorkerPool: boolean;
  /** The most sleepers that an I/O worker wakes when it leaves reads in the queue. */
  readonly workerFanOut: number;
  /** io_uring hands a buffered read to a kernel thread once this many are in flight, or if it has this many blocks. */
  readonly uringOffload: { readonly inFlight: number; readonly blocks: number };
  /** The autovacuum launcher, the slot sync worker and the auxiliary processes: each has a share of the pins. */
  readonly systemProcesses: number;

  /** A backward scan returns the TIDs of one posting list in ascending order. */
  readonly postingListsAscendBackward: boolean;
  /** To step left, a scan that has unpinned its leaf reads it again. */
  readonly rereadsLeafBackward: boolean;
  /** A scan for a list of values goes on along its leaf, and keeps the index's order. Otherwise it descends for each value. */
  readonly advancesArrayKeys: boolean;
  /** A scan for a list of values tries the neighbouring leaf before it descends again. */
  readonly triesNeighbourLeaf: boolean;
  /** An index scan keeps its heap page pinned across a rescan. */
  readonly rescanKeepsPin: boolean;

  readonly skipScan: boolean;
  /** `a = 1 OR a = 2` is one search of an index. */
  readonly searchesOrAsArray: boolean;
  readonly rightSemiJoin: boolean;
  readonly rightAntiJoin: boolean;
  /** An IN whose subquery refers to the outer query can become a semi join. */
  readonly joinsCorrelatedIn: boolean;
  /** NOT IN becomes an anti join where neither side can be NULL. */
  readonly joinsNotIn: boolean;
  /** The keys of GROUP BY, or of DISTINCT, are put in the order that the input has. */
  readonly reorders: { readonly groupBy: boolean; readonly distinct: boolean };
  /** The input is sorted for an aggregate with DISTINCT, and DISTINCT on fixed columns is a Limit. */
  readonly presortsDistinct: boolean;
  /** IS NULL and IS NOT NULL on a NOT NULL column are constants. */
  readonly foldsNullTests: boolean;
  readonly runConditions: boolean;
  /** The cost of a GIN search includes the CPU time of its pages. */
  readonly costsGinPages: boolean;
  /** A scan that prunes a page, or finds it dirty, may mark it as all-visible. */
  readonly setsVisibilityMap: boolean;
  /** Paths are compared by their number of disabled nodes first. Otherwise each such node adds 1e10 to the cost. */
  readonly countsDisabledNodes: boolean;
  /** The planner counts an index's metapage among its leaves. */
  readonly costsMetapage: boolean;
}

const POSTGRES_18: Server = {
  label: "PostgreSQL 18",
  unreleased: false,
  measured: true,
  readStream: "18",
  joinsReads: false,
  abandonsReads: false,
  bitmapStream: true,
  sizesWorkerPool: false,
  workerFanOut: 2,
  uringOffload: { inFlight: 5, blocks: Infinity },
  systemProcesses: 40,
  postingListsAscendBackward: true,
  rereadsLeafBackward: false,
  advancesArrayKeys: true,
  triesNeighbourLeaf: true,
  rescanKeepsPin: false,
  skipScan: true,
  searchesOrAsArray: true,
  rightSemiJoin: true,
  rightAntiJoin: true,
  joinsCorrelatedIn: true,
  joinsNotIn: false,
  reorders: { groupBy: true, distinct: true },
  presortsDistinct: true,
  foldsNullTests: true,
  runConditions: true,
  costsGinPages: true,
  setsVisibilityMap: false,
  countsDisabledNodes: true,
  costsMetapage: true,
};

const POSTGRES_19: Server = {
  ...POSTGRES_18,
  label: "PostgreSQL 19",
  measured: false,
  readStream: "19",
  joinsReads: true,
  sizesWorkerPool: true,
  workerFanOut: 1,
  uringOffload: { inFlight: 4, blocks: 4 },
  postingListsAscendBackward: false,
  rescanKeepsPin: true,
  costsMetapage: false,
  joinsNotIn: true,
  setsVisibilityMap: true,
};

const POSTGRES_17: Server = {
  ...POSTGRES_18,
  label: "PostgreSQL 17",
  readStream: "17",
  bitmapStream: false,
  systemProcesses: 8,
  rereadsLeafBackward: true,
  triesNeighbourLeaf: false,
  skipScan: false,
  searchesOrAsArray: false,
  rightSemiJoin: false,
  reorders: { groupBy: true, distinct: false },
  countsDisabledNodes: false,
};

const POSTGRES_16: Server = {
  ...POSTGRES_17,
  label: "PostgreSQL 16",
  readStream: undefined,
  advancesArrayKeys: false,
  joinsCorrelatedIn: false,
  foldsNullTests: false,
  reorders: { groupBy: false, distinct: false },
};

const POSTGRES_15: Server = {
  ...POSTGRES_16,
  label: "PostgreSQL 15",
  rightAntiJoin: false,
  presortsDistinct: false,
  costsGinPages: false,
};

export const SERVERS: Readonly<Record<ServerName, Server>> = {
  "14": { ...POSTGRES_15, label: "PostgreSQL 14", runConditions: false },
  "15": POSTGRES_15,
  "16": POSTGRES_16,
  "17": POSTGRES_17,
  "18": POSTGRES_18,
  "19": POSTGRES_19,
  "index-prefetch": {
    ...POSTGRES_19,
    label: "index prefetching patch v33 (unreleased)",
    unreleased: true,
    measured: true,
    abandonsReads: true,
    // From the capacity of 99 buffers that its EXPLAIN (IO) shows with default settings.
    systemProcesses: 30,
    indexPrefetch: { indexOnlyScans: true, pauses: true, givesUp: false },
  },
  "index-prefetch-2025": {
    ...POSTGRES_18,
    label: "index prefetching patch of December 2025 (unreleased)",
    unreleased: true,
    measured: false,
    indexPrefetch: { indexOnlyScans: false, pauses: false, givesUp: true },
    postingListsAscendBackward: false,
  },
};
