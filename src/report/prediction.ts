/** A finished prediction: plain data that survives structured cloning, for the front ends to draw. */
import type { Assumption } from "../common/assumption";
import type { LockMode } from "../sql/utility-syntax";

/** A node of EXPLAIN (ANALYZE, BUFFERS, IO, FORMAT JSON). */
export interface ExplainNode {
  "Node Type": string;
  "Startup Cost": number;
  "Total Cost": number;
  "Plan Rows": number;
  "Actual Rows": number;
  "Shared Hit Blocks": number;
  "Shared Read Blocks": number;
  "Shared I/O Read Time": number;
  Plans?: ExplainNode[];
  /** The queries inside the functions that the node calls. Its buffers include theirs. */
  "Function Plans"?: ExplainNode[];
  [key: string]: string | number | boolean | string[] | ExplainNode[] | undefined;
}

/** One element of the command line's JSON array. */
export interface ExplainDocument {
  "Query Text": string;
  /** DDL and maintenance have none. */
  Plan?: ExplainNode;
  /** As pg_stat_statements counts them. */
  Totals: Record<"Shared Hit Blocks" | "Shared Read Blocks" | "Shared Dirtied Blocks" | "WAL Bytes", number>;
  /** The least and the most that the plan's Shared Read Blocks may be. */
  "Read Blocks Range": [low: number, high: number];
  /** Fetching out-of-line values for the client. The execution time includes it. */
  Serialization?: Record<"Time" | "Shared Hit Blocks" | "Shared Read Blocks" | "Shared I/O Read Time", number>;
  "Execution Time": number;
  "Read Calls": number;
  "Device Requests": number;
  "Device Bytes": number;
  Assumptions: string[];
  [key: string]: unknown;
}

/** The real reads lie between these 19 times in 20. */
export interface ReadRange {
  low: number;
  high: number;
  /** Present only where the range is wide: the fact that would narrow it most, and how to supply it. */
  unknown?: { fact: string; remedy: string };
}

/** A second prediction, in which each placeholder that has no value takes its column's most common value. */
export interface Heaviest {
  parameters: Pick<ParameterValue, "name" | "value">[];
  /** "Bitmap Heap Scan using idx" */
  plan: string;
  rows: number;
  reads: number;
  timeMs: number;
}

/** The headline figures, from which the code lens is made. */
export interface Summary {
  /** The scan that takes the most time: "Index Scan Backward". */
  scan: string;
  /** Its table, where the query has several scans. */
  costliest?: { table: string; scans: number };
  /** What is not modelled, and so missing from the figures. */
  partial?: string;
  /** "t using idx" */
  target: string;
  rows: number;
  hits: number;
  reads: number;
  range: ReadRange;
  readBytes: number;
  /** Written to temporary files. */
  tempBytes: number;
  timeMs: number;
  /** EXPLAIN's shared read time. */
  ioTimeMs: number;
  /** Absent where the main scan does not prefetch. */
  prefetchDistance?: number;
  /** The table's rows, where its size is an assumption. */
  assumedRows?: number;
  /** "PostgreSQL 18", "NVMe", "cold" */
  server: string;
  device: string;
  cache: string;
  /** The server has a patch that no release includes. */
  unreleased: boolean;
}

/** What keeps a scan from having more reads under way. */
export type Cap = "effective_io_concurrency" | "pin limit" | "workers" | "device";

/** The same plan with the unreleased index prefetching patch. */
export interface PatchPreview {
  distance: number;
  timeMs: number;
  speedUp: number;
}

/** How the main scan prefetches, or why it does not. */
export interface Prefetch {
  /** The other fields, in a few sentences. */
  text: string;
  startMs?: number;
  cap?: Cap;
  /** Asked for ahead, and never used. */
  unusedBlocks?: number;
  /** With random parameters, the share of the runs in which it prefetched. */
  shareOfRuns?: number;
  /** "ends within the first leaf page". Absent where the server cannot prefetch for such a scan at all. */
  whyNot?: string;
  /** Present only where the patch would make a difference. */
  patch?: PatchPreview;
}

/** The execution time over many draws of the random parameters. */
export interface Benchmark {
  runs: number;
  meanMs: number;
  stddevMs: number;
  p5Ms: number;
  p95Ms: number;
  /** For one client, with no time between its queries. */
  tps: number;
}

export interface Diagnosis {
  /** A few words: "No read-ahead going backwards". */
  title: string;
  /** One or two sentences on the bottleneck. */
  text: string;
}

/** A plan node, flattened in EXPLAIN's order. Buffers and times include the children's. */
export interface PlanLine {
  depth: number;
  /** "Index Scan Backward using idx on t" */
  label: string;
  /** "Index Cond: (a >= 1)" */
  details: string[];
  startupCost: number;
  totalCost: number;
  /** Rows are sums over the loops. */
  estimatedRows: number;
  rows: number;
  visitedRows: number;
  loops: number;
  hits: number;
  reads: number;
  ioTimeMs: number;
  /** Without the children's. */
  own: Accesses & { timeMs: number };
}

/** A plan that the planner considered: the chosen one, or the best with other scans and joins. */
export interface Candidate {
  /** "Sort over Bitmap Heap Scan using idx" */
  label: string;
  startupCost: number;
  totalCost: number;
  chosen: boolean;
  /** Switched off by an enable_* setting. */
  disabled: boolean;
}

export interface Accesses {
  hits: number;
  reads: number;
}

/** Blocks, by where the bytes were when PostgreSQL asked. They add up to hits + reads. */
export interface ServedFrom {
  sharedBuffers: number;
  /** In the page cache before the query, or from an earlier read of the same block. */
  pageCache: number;
  /** Fetched, or being fetched, by kernel read-ahead or advice. */
  readAhead: number;
  device: number;
}

/** The backend's time. The parts add up to the execution time. */
export interface Timings {
  deviceWaitMs: number;
  pageCacheMs: number;
  handoffMs: number;
  cpuMs: number;
}

export interface TimelinePoint {
  timeMs: number;
  /** Buffers pinned ahead of the scan; 0 with no read stream. */
  prefetchDistance: number;
  /** PostgreSQL's reads, started and not finished. */
  readsInFlight: number;
  /** Requests at the device, the kernel's read-ahead included. */
  deviceRequestsInFlight: number;
}

export interface HeapVisit {
  /** The ordinal of this access among the scan's heap accesses, from 0. */
  order: number;
  block: number;
  hit: boolean;
}

/** Which blocks of the main scan's table were accessed, and in what order. */
export interface HeapMap {
  table: string;
  tableBlocks: number;
  accesses: number;
  /** Up to about 2,000 accesses, spread evenly over the scan. */
  overview: HeapVisit[];
  /** The first 200 accesses, none left out. */
  closeUp: HeapVisit[];
}

/** As iostat -x would show them over the query's run. */
export interface DeviceFigures {
  requests: number;
  bytes: number;
  readsPerSecond: number;
  megabytesPerSecond: number;
  meanRequestKb: number;
  meanWaitMs: number;
  queueLength: number;
  /** 0 to 1. */
  utilization: number;
}

/** The value that a placeholder took. Values are SQL literals. */
export interface ParameterValue {
  name: string;
  value: string;
  /** The user has not set it, so a typical value was chosen. */
  typical: boolean;
  /** The most common value and a rare one of the column that it is compared with, where their frequencies differ. */
  extremes?: { common: string; rare: string };
}

export interface Lock {
  relation: string;
  mode: LockMode;
  /** What waits for it: "reads and writes". Absent if only DDL does. */
  blocks?: string | undefined;
  /** To the end of the transaction. */
  durationMs: number;
}

export interface TriggerRun {
  /** Of the trigger, or of the foreign key. */
  name: string;
  calls: number;
  reads: number;
  walBytes: number;
  timeMs: number;
}

/** What a statement writes and locks. */
export interface Writes {
  /** Of DDL and maintenance: what it does to the table, and to how much of it. */
  effect?: { verb: "rewrites" | "writes" | "scans" | "changes only the catalog"; bytes: number } | undefined;
  /** Inserted, updated and deleted, by its triggers too. */
  rows: number;
  dirtied: number;
  walBytes: number;
  walImageBytes: number;
  /** The disk space that it takes beyond the old files. */
  newBytes: number;
  relations: { name: string; kind: "table" | "index" | "TOAST" | "catalog"; dirtied: number; walBytes: number }[];
  triggers: TriggerRun[];
  /** The strongest on each relation, strongest first. */
  locks: Lock[];
}

/** Everything that the report shows of one query. */
export interface Prediction {
  query: string;
  summary: Summary;
  /** The code lens's text. */
  lens: string;
  diagnosis: Diagnosis;
  prefetch: Prefetch;
  benchmark?: Benchmark;
  writes?: Writes;
  parameters: ParameterValue[];
  heaviest?: Heaviest;
  plan: PlanLine[];
  /** The chosen plan first. */
  candidates: Candidate[];
  buffers: { heap: Accesses; index: Accesses; visibilityMap: Accesses };
  servedFrom: ServedFrom;
  timings: Timings;
  /** Up to about 400 points. */
  timeline: TimelinePoint[];
  heapMap: HeapMap;
  device: DeviceFigures;
  assumptions: Assumption[];
  /** The settings that bear on I/O, and any other that differs from its default, spelled as in postgresql.conf. */
  settings: { name: string; value: string; changed: boolean }[];
  explain: ExplainDocument;
  explainText: string;
}
