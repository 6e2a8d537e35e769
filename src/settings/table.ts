/** Every setting. PostgreSQL's keep the names, units, ranges and defaults of 18's guc_tables.c on Linux. */
import { DEVICE_PRESETS } from "./presets";
import { SERVER_NAMES, type ServerName } from "./servers";
import {
  BOOLEAN,
  PERCENTAGE,
  except,
  integer,
  listOf,
  nameOrPath,
  oneOf,
  real,
  wordOrNumber,
  type Values,
} from "./values";

/** When a change takes effect on a real server. "model" describes the machine, and no server reads it. */
export type Effect = "session" | "reload" | "restart" | "initdb" | "model";

export interface Setting<T> {
  readonly values: Values<T>;
  /** In the setting's base unit. */
  readonly default: T;
  readonly effect: Effect;
  readonly versions: readonly ServerName[];
  /** Bears on how a given plan does its I/O. */
  readonly io: boolean;
  readonly description: string;
}

function setting<T>(values: Values<T>, initial: NoInfer<T>, effect: Effect, description: string): Setting<T> {
  return { values, default: initial, effect, versions: SERVER_NAMES, io: false, description };
}

function io<T>(values: Values<T>, initial: NoInfer<T>, effect: Effect, description: string): Setting<T> {
  return { ...setting(values, initial, effect, description), io: true };
}

function enable(what: string): Setting<boolean> {
  return setting(BOOLEAN, true, "session", `When off, the planner avoids ${what}.`);
}

function cost(initial: number, what: string): Setting<number> {
  return setting(real(0), initial, "session", `What the planner charges for ${what}.`);
}

function processes(min: number, initial: number): Setting<number> {
  return setting(integer(min, MAX_BACKENDS), initial, "restart", "More processes leave each fewer buffers to pin.");
}

const INT_MAX = 2 ** 31 - 1;
const MAX_BACKENDS = 2 ** 18 - 1;
const OVERRIDE_US = wordOrNumber(["auto"], real(0, 10e6, "us"));
const PARALLEL_SCAN_SIZE = integer(0, Math.floor(INT_MAX / 3), "8kB");

// prettier-ignore
export const SETTINGS = {
  "scanlens.server": io(oneOf(SERVER_NAMES), "18", "model",
    "The PostgreSQL version to imitate."),
  "scanlens.cache": io(wordOrNumber(["cold", "indexes", "os", "warm"], PERCENTAGE), "cold", "model",
    "What is cached at the start: nothing (cold), the indexes in shared buffers (indexes), everything in the page " +
    "cache (os), what a first run left (warm), or a percentage of the heap in shared buffers."),
  "scanlens.device": io(
    nameOrPath(Object.keys(DEVICE_PRESETS), "a preset, or the path of a profile or of fio's JSON output"), "nvme", "model",
    "The storage device."),
  "scanlens.read_latency": io(OVERRIDE_US, "auto", "model",
    "Overrides the time that the device takes for one random block at queue depth 1."),
  "scanlens.worker_handoff": io(OVERRIDE_US, "auto", "model",
    "Overrides what a round trip through a sleeping I/O worker adds to a read."),
  "scanlens.read_ahead_kb": io(integer(0, 65536), 128, "model",
    "The kernel's read-ahead limit, as in /sys/block/*/queue/read_ahead_kb."),
  "scanlens.cpus": io(integer(1, 1024), 8, "model",
    "The server's cores, which the backend shares with I/O workers."),
  "scanlens.page_cache": io(integer(128, INT_MAX, "8kB"), 2 ** 21, "model",
    "The memory that the server's kernel has for caching files."),

  shared_buffers: io(integer(16, 2 ** 30 - 1, "8kB"), 16384, "restart",
    "The size of the buffer pool. It also bounds how far a scan can look ahead."),
  io_method: io(oneOf(["sync", "worker", "io_uring"]), "worker", "restart",
    "Who carries out the reads of sequential and bitmap scans."),
  io_workers: io(integer(1, 32), 3, "reload",
    "The number of I/O workers. Each does one read at a time."),
  effective_io_concurrency: io(integer(0, 1000), 16, "session",
    "The most reads that a scan starts ahead of need. 0 turns prefetching off."),
  io_combine_limit: io(integer(1, 128, "8kB"), 16, "session",
    "The largest read that neighbouring blocks are combined into."),
  io_max_combine_limit: io(integer(1, 128, "8kB"), 16, "restart",
    "A silent cap on io_combine_limit."),
  io_max_concurrency: io(except(0, integer(-1, 1024)), -1, "restart",
    "The most reads that one process has in flight. -1 picks up to 64, from shared_buffers."),
  debug_io_direct: io(listOf(["data", "wal", "wal_init"]), [], "restart",
    "With data, reads bypass the page cache and the kernel's read-ahead."),
  data_checksums: io(BOOLEAN, true, "initdb",
    "Whether each block's checksum is verified as it is read."),
  max_connections: processes(1, 100),
  max_worker_processes: processes(0, 8),
  max_wal_senders: processes(0, 10),
  autovacuum_worker_slots: processes(1, 16),

  work_mem: setting(integer(64, INT_MAX, "kB"), 4096, "session",
    "The memory for one sort or bitmap, before it spills or turns lossy."),
  hash_mem_multiplier: setting(real(1, 1000), 2, "session",
    "A hash table may use this many times work_mem."),
  effective_cache_size: setting(integer(1, INT_MAX, "8kB"), 524288, "session",
    "The cache that the planner believes in. It allocates nothing."),
  seq_page_cost: cost(1, "a page read in sequence"),
  random_page_cost: cost(4, "a page read at random"),
  cpu_tuple_cost: cost(0.01, "a row"),
  cpu_index_tuple_cost: cost(0.005, "an index entry"),
  cpu_operator_cost: cost(0.0025, "an operator or function call"),
  enable_seqscan: enable("sequential scans"),
  enable_indexscan: enable("index scans and index-only scans"),
  enable_indexonlyscan: enable("index-only scans"),
  enable_bitmapscan: enable("bitmap scans"),
  enable_sort: enable("sorts"),
  enable_incremental_sort: enable("incremental sorts"),
  enable_hashagg: enable("hashed aggregation"),
  max_parallel_workers_per_gather: setting(integer(0, 1024), 2, "session",
    "The most parallel workers for one scan. 0 rules out parallel plans."),
  min_parallel_table_scan_size: setting(PARALLEL_SCAN_SIZE, 1024, "session",
    "The least heap that a parallel scan is considered for."),
  min_parallel_index_scan_size: setting(PARALLEL_SCAN_SIZE, 64, "session",
    "The least index that a parallel scan is considered for."),
} as const;
