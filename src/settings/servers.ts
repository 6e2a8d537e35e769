/** What differs between servers. The model asks these descriptions, and never tests a version. */

export const SERVER_NAMES = ["17", "18", "19", "index-prefetch", "index-prefetch-2025"] as const;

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
  /** The ground truth has runs recorded from it. */
  readonly measured: boolean;

  /** The release whose read_stream.c it has. */
  readonly readStream: "17" | "18" | "19";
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
  /** A scan for a list of values tries the neighbouring leaf before it descends again. */
  readonly triesNeighbourLeaf: boolean;
  /** An index scan keeps its heap page pinned across a rescan. */
  readonly rescanKeepsPin: boolean;

  readonly skipScan: boolean;
  readonly rightSemiJoin: boolean;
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
  triesNeighbourLeaf: true,
  rescanKeepsPin: false,
  skipScan: true,
  rightSemiJoin: true,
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
};

export const SERVERS: Readonly<Record<ServerName, Server>> = {
  "17": {
    ...POSTGRES_18,
    label: "PostgreSQL 17",
    readStream: "17",
    bitmapStream: false,
    systemProcesses: 8,
    rereadsLeafBackward: true,
    triesNeighbourLeaf: false,
    skipScan: false,
    rightSemiJoin: false,
    countsDisabledNodes: false,
  },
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
