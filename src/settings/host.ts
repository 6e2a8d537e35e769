/** What the server's CPU takes for each step, in µs. docs/io-model.md says how the figures were fitted. */
import type { Settings } from "./settings";

const HOST = {
  /** Starting and ending the executor. */
  queryStartUs: 15,
  /** Checking a row's visibility and returning it, in a scan that takes a page at a time. */
  seqRowUs: 0.033,
  /** Reading one TID off a leaf. */
  indexEntryUs: 0.005,
  /** Returning one row from an index scan. */
  indexRowUs: 0.035,
  /** Checking the visibility of a row that a bitmap names, and returning it. */
  bitmapRowUs: 0.08,
  /** Stepping over one column of a row, on the way to those that a filter needs. */
  deformColumnUs: 0.0015,
  /** What that adds from the first varlena on, where offsets differ from row to row. */
  deformVarlenaUs: 0.002,
  /** The first look into a wide row, which misses the CPU's cache. */
  rowCacheMissUs: 0.035,
  /** Fetching one TID from a pinned heap page. */
  heapFetchUs: 0.04,
  /** The first touch of a heap page: the check for pruning, and cache misses. */
  heapPageUs: 0.25,
  /** A search within a B-tree page. */
  indexPageUs: 1,
  /** One operator of a filter on one row. */
  operatorUs: 0.014,
  /** What a text, a numeric or another varlena adds to a comparison, a hash or an aggregate. */
  varlenaUs: 0.04,
  /** What a function adds if it takes or builds a varlena, or uses the calendar. */
  functionUs: 0.075,
  /** Passing over one byte in search of a LIKE pattern. */
  likeByteUs: 0.0008,
  /** Decoding or converting one character: lower(), length(), ILIKE, a regular expression. */
  characterUs: 0.009,
  /** Adding one TID to a bitmap. */
  bitmapInsertUs: 0.05,
  /** Sorting and iterating, for each entry of a bitmap. */
  bitmapPageUs: 0.55,
  /** Comparing two rows in a sort. */
  sortComparisonUs: 0.02,
  /** Copying a row into a sort, and out of it. */
  sortRowUs: 0.035,
  /** For each row and aggregate. */
  aggregateRowUs: 0.02,
  /** Finding a row's group in a hash table. */
  hashRowUs: 0.085,
  /** Starting a group with a copy of its first row, and finishing its aggregates. */
  groupUs: 0.17,
  /** Hashing an outer row, and looking into its bucket. */
  hashJoinRowUs: 0.055,
  /** Resetting an inner plan for the next outer row. */
  rescanUs: 0.15,
  /** Forming a joined row, or passing a stored one on. */
  joinRowUs: 0.04,
  /** Copying a row into a hash table or a tuplestore. */
  storeRowUs: 0.1,
  /** What a probe adds if its part of the hash table is not in the CPU's cache. */
  hashProbeUs: 0.4,
  /** Writing a block of a temporary file into the page cache. */
  tempWriteBlockUs: 6,
  /** Reading it back. */
  tempReadBlockUs: 2,
  /** Starting parallel workers, and waiting for them to exit. */
  parallelLaunchUs: 4000,
  /** Passing a row from a worker to the leader. */
  gatherRowUs: 0.1,
  /** Opening the TOAST table and its index for one value. */
  detoastUs: 2,
  /** Reassembling a kilobyte of a value, and passing over it once. */
  detoastKbUs: 1,
  /** Testing the summary of one BRIN range. */
  brinRangeUs: 0.4,

  /** Forming or marking a row version, with the executor's work around it. */
  heapWriteUs: 0.3,
  /** Forming an index entry, and putting it on its page. */
  indexInsertUs: 0.5,
  /** Sorting an entry for CREATE INDEX and packing it, apart from the comparisons. */
  indexBuildUs: 0.35,
  /** Choosing a subtree on each level of a GiST or an SP-GiST. */
  treeInsertUs: 4.5,
  /** Extracting one element for a GIN index, and collecting it. */
  ginEntryUs: 0.6,
  /** Adding a page to a file, and first touching its buffer. */
  extendUs: 25,
  /** Assembling a WAL record, and reserving its place. */
  walRecordUs: 0.4,
  /** Its checksum, and copying it to the WAL buffers and on to the kernel, for each kilobyte. */
  walKbUs: 6.5,
  /** Firing a trigger, and starting its query. */
  triggerUs: 2,
  /** Parsing a statement of DDL, and the invalidations that follow it. */
  utilityUs: 800,
  /** Looking a block up in the buffer pool, and pinning it. */
  bufferHitUs: 0.055,
  /** What a miss adds: taking a victim, and changing the mapping. */
  bufferMissUs: 0.25,
  /** Entering the kernel for a read, advice or a submission, with PostgreSQL's own work around it. */
  systemCallUs: 1.7,
  /** Copying a block out of the page cache. */
  copyBlockUs: 0.4,
  /** Adding a folio to the page cache. A random read takes two for each block; read-ahead grows to one for a window. */
  allocateFolioUs: 2.5,
  /** What direct I/O pays in place of the copy: pinning a block's memory, and first touching it after the transfer. */
  directBlockUs: 1.2,
  /** Verifying a block's checksum. */
  checksumBlockUs: 0.85,
  /** What the waker pays to wake a sleeping process. */
  signalUs: 10,
  /** From the signal until the sleeper runs. */
  wakeUpUs: 25,
  /** What a worker pays to get going again after it has slept on the device. */
  contextSwitchUs: 18,
  /** From the request for another I/O worker until it takes its first read. A guess. */
  forkUs: 1000,

  /** Receiving a statement and answering it, with the client's part. Only a workload's throughput counts these three. */
  statementUs: 55,
  /** Parsing and planning, for each node of the plan. */
  planNodeUs: 16,
  /** What a request to the device takes from other backends: the block layer, its interrupt and two context switches. */
  deviceRequestUs: 75,

  /** About one core's L2 cache. */
  cpuCacheBytes: 2 ** 20,
};

export type HostProfile = Readonly<typeof HOST>;

export function resolveHost(settings: Settings): HostProfile {
  const host = atSpeed(settings["scanlens.cpu_speed"]);
  const handoffUs = settings["scanlens.worker_handoff"];
  if (handoffUs === "auto") return host;
  // A round trip wakes the worker and then the backend. A slower one is more latency, not more work.
  const workUs = 2 * host.signalUs + host.contextSwitchUs;
  const scale = Math.min(1, handoffUs / (workUs + 2 * host.wakeUpUs));
  return {
    ...host,
    signalUs: scale * host.signalUs,
    contextSwitchUs: scale * host.contextSwitchUs,
    wakeUpUs: (handoffUs - scale * workUs) / 2,
  };
}

function atSpeed(speed: number): HostProfile {
  if (speed === 1) return HOST;
  const times = Object.entries(HOST).filter(([name]) => name.endsWith("Us"));
  return { ...HOST, ...Object.fromEntries(times.map(([name, timeUs]) => [name, timeUs / speed])) };
}
