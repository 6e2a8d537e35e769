/** Every setting. PostgreSQL's keep the names, units, ranges and defaults of guc_tables.c on Linux. */
import { GROWTH, NO_GROWTH } from "./growth";
import { INSTANT } from "./instant";
import { DEVICE_PRESETS } from "./presets";
import { SERVER_NAMES, SERVERS, type Server, type ServerName } from "./servers";
import {
  BOOLEAN,
  except,
  integer,
  listOf,
  nameOrPath,
  oneOf,
  PERCENTAGE,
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
  /** The servers that have it. On the others it keeps its default. */
  readonly versions: readonly ServerName[];
  /** Neon's build has it, whatever the version. */
  readonly neon?: boolean;
  readonly exceptions?: { readonly [Name in ServerName]?: { readonly default?: T; readonly values?: Values<T> } };
  /** Bears on how a given plan does its I/O. */
  readonly io: boolean;
  readonly description: string;
}

function setting<T>(values: Values<T>, initial: NoInfer<T>, effect: Effect, description: string): Setting<T> {
  return { values, default: initial, effect, versions: SERVER_NAMES, io: false, description };
}

/** A setting that bears on I/O, which the report always lists. */
function io<T>(values: Values<T>, initial: NoInfer<T>, effect: Effect, description: string): Setting<T> {
  return { ...setting(values, initial, effect, description), io: true };
}

/** Limits a setting to the servers that pass the test. */
function only<T>(has: (server: Server) => boolean, base: Setting<T>): Setting<T> {
  return { ...base, versions: SERVER_NAMES.filter((name) => has(SERVERS[name])) };
}

/** Gives some servers another default or range. */
function unless<T>(exceptions: NoInfer<Setting<T>["exceptions"]>, base: Setting<T>): Setting<T> {
  return { ...base, exceptions };
}

function onNeon<T>(base: Setting<T>): Setting<T> {
  return { ...base, neon: true };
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

/** The same exception for each release before one. */
function before<Exception>(release: number, exception: Exception): Partial<Record<ServerName, Exception>> {
  return Object.fromEntries(SERVER_NAMES.filter((name) => Number(name) < release).map((name) => [name, exception]));
}

const since17 = ({ readStream }: Server): boolean => readStream !== undefined;
const since18 = ({ readStream }: Server): boolean => Number(readStream) >= 18;
const since19 = ({ readStream }: Server): boolean => readStream === "19";
const sizesPool = (server: Server): boolean => server.sizesWorkerPool;
const patched = (server: Server): boolean => server.indexPrefetch !== undefined;

const STARTING_RULES = oneOf(["second-leaf", "block-switches", "items", "reads", "always"]);
const INT_MAX = 2 ** 31 - 1;
const MAX_BACKENDS = 2 ** 18 - 1;
const OVERRIDE_US = wordOrNumber(["auto"], real(0, 10e6, "us"));
const PARALLEL_SCAN_SIZE = integer(0, Math.floor(INT_MAX / 3), "8kB");

// prettier-ignore
export const SETTINGS = {
  "scanlens.server": io(oneOf(SERVER_NAMES), "18", "model",
    "The PostgreSQL version to imitate. index-prefetch (v33) and index-prefetch-2025 are unreleased patches."),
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
    "The kernel's read-ahead limit, as in /sys/block/*/queue/read_ahead_kb. With 0 it reads one 4 kB page at a time."),
  "scanlens.cpus": io(integer(1, 1024), 8, "model",
    "The server's cores, which the backend shares with I/O workers."),
  "scanlens.cpu_speed": setting(real(0.01, 100), 1, "model",
    "How fast the server's CPU runs queries, where 1 is the host that the costs were fitted on. An import measures it."),
  "scanlens.page_fault": setting(real(0, 1000, "us"), 0, "model",
    "What a connection pays at its first use of each 4 kB of shared buffers. 0 stands for huge pages, or a connection " +
    "that has used them all. An import measures it."),
  "scanlens.page_cache": io(integer(128, INT_MAX, "8kB"), 2 ** 21, "model",
    "The memory that the server's kernel has for caching files. On Neon, the size of the local file cache."),
  "scanlens.prefetch_start": only(patched, unless({ "index-prefetch-2025": { default: "second-leaf" } },
    io(STARTING_RULES, "block-switches", "model",
    "When the unreleased patches start to prefetch: at the second leaf page (second-leaf), at the fourth heap block " +
    "(block-switches), after read_stream_threshold rows (items) or heap reads (reads), or at once (always)."))),
  "scanlens.now": setting(wordOrNumber(["auto"], INSTANT), "auto", "model",
    "The time that now() and current_date give. With auto it is the moment of the snapshot, if there is one."),
  "scanlens.growth": setting(GROWTH, NO_GROWTH, "model",
    "Multiplies the rows of every table, or of those named."),

  shared_buffers: io(integer(16, 2 ** 30 - 1, "8kB"), 16384, "restart",
    "The size of the buffer pool. It also bounds how far a scan can look ahead."),
  io_method: only(since18, unless(before(18, { default: "sync" } as const),
    io(oneOf(["sync", "worker", "io_uring"]), "worker", "restart",
    "Who carries out the reads that a scan starts ahead of need."))),
  io_workers: only(since18, io(integer(1, 32), 3, "reload",
    "The number of I/O workers. Each does one read at a time. From 19 it stands for io_min_workers and io_max_workers.")),
  io_min_workers: only(sizesPool, io(integer(1, 32), 2, "reload",
    "The I/O workers that an idle server keeps.")),
  io_max_workers: only(sizesPool, io(integer(1, 32), 8, "reload",
    "The most I/O workers that a backlog of reads can call up.")),
  io_worker_launch_interval: only(sizesPool, io(integer(0, INT_MAX, "ms"), 100, "reload",
    "The least time between the starts of two I/O workers.")),
  effective_io_concurrency: unless(before(18, { default: 1 }), io(integer(0, 1000), 16, "session",
    "The most reads that a scan starts ahead of need. 0 turns prefetching off.")),
  io_combine_limit: only(since17, unless({ 17: { values: integer(1, 32, "8kB") } }, io(integer(1, 128, "8kB"), 16, "session",
    "The largest read that neighbouring blocks are combined into."))),
  io_max_combine_limit: only(since18, unless(before(18, { default: 32 }), io(integer(1, 128, "8kB"), 16, "restart",
    "A silent cap on io_combine_limit."))),
  io_max_concurrency: only(since18, io(except(0, integer(-1, 1024)), -1, "restart",
    "The most reads that one process has in flight. -1 picks up to 64, from shared_buffers.")),
  enable_indexscan_prefetch: onNeon(only(patched, io(BOOLEAN, true, "session",
    "Whether index scans prefetch heap blocks, with the unreleased patches or on Neon."))),
  enable_indexonlyscan_prefetch: onNeon(only(() => false, io(BOOLEAN, true, "session",
    "Whether index-only scans prefetch leaf pages, on Neon."))),
  read_stream_threshold: only(patched, io(integer(0, INT_MAX), 10, "session",
    "The rows or reads after which the unreleased patches prefetch, when scanlens.prefetch_start is items or reads.")),
  debug_io_direct: only((server) => server !== SERVERS[14] && server !== SERVERS[15], io(listOf(["data", "wal", "wal_init"]), [], "restart",
    "With data, reads bypass the page cache and the kernel's read-ahead.")),
  data_checksums: unless(before(18, { default: false }), io(BOOLEAN, true, "initdb",
    "Whether each block's checksum is verified as it is read.")),
  max_connections: processes(1, 100),
  max_worker_processes: processes(0, 8),
  max_wal_senders: processes(0, 10),
  autovacuum_worker_slots: only(since18, processes(1, 16)),
  autovacuum_max_workers: setting(integer(1, MAX_BACKENDS), 3, "restart",
    "Up to 17, more processes leave each fewer buffers to pin. Later versions count autovacuum_worker_slots."),

  work_mem: setting(integer(64, INT_MAX, "kB"), 4096, "session",
    "The memory for one sort or bitmap, before it spills or turns lossy."),
  maintenance_work_mem: setting(integer(64, INT_MAX, "kB"), 65536, "session",
    "The memory for building an index, and for the dead rows that VACUUM collects."),
  max_parallel_maintenance_workers: setting(integer(0, 1024), 2, "session",
    "The most parallel workers for building one index."),
  wal_level: setting(oneOf(["minimal", "replica", "logical"]), "replica", "restart",
    "With minimal, a new index and a rewritten table are not written to the WAL."),
  full_page_writes: setting(BOOLEAN, true, "reload",
    "Whether the first change to a page after a checkpoint puts all of it in the WAL."),
  wal_compression: setting(oneOf(["off", "on", "pglz", "lz4", "zstd"]), "off", "session",
    "How those images of pages are compressed."),
  max_wal_size: setting(integer(2, INT_MAX, "MB"), 1024, "reload",
    "A checkpoint begins when about half as much WAL has been written, and pages then need new images."),
  synchronous_commit: setting(oneOf(["off", "local", "remote_write", "on", "remote_apply"]), "on", "session",
    "When off, a commit does not wait for the WAL to be flushed. No standby is modelled."),
  hash_mem_multiplier: unless({ 14: { default: 1 } }, setting(real(1, 1000), 2, "session",
    "A hash table may use this many times work_mem.")),
  effective_cache_size: setting(integer(1, INT_MAX, "8kB"), 524288, "session",
    "The cache that the planner believes in. It allocates nothing."),
  seq_page_cost: cost(1, "a page read in sequence"),
  random_page_cost: cost(4, "a page read at random"),
  cpu_tuple_cost: cost(0.01, "a row"),
  cpu_index_tuple_cost: cost(0.005, "an index entry"),
  cpu_operator_cost: cost(0.0025, "an operator or function call"),
  parallel_setup_cost: cost(1000, "starting parallel workers"),
  parallel_tuple_cost: cost(0.1, "passing a row from a parallel worker to the leader"),
  enable_seqscan: enable("sequential scans"),
  enable_indexscan: enable("index scans and index-only scans"),
  enable_indexonlyscan: enable("index-only scans"),
  enable_bitmapscan: enable("bitmap scans"),
  enable_sort: enable("sorts"),
  enable_incremental_sort: enable("incremental sorts"),
  enable_hashagg: enable("hashed aggregation"),
  enable_nestloop: enable("nested loops"),
  enable_hashjoin: enable("hash joins"),
  enable_mergejoin: enable("merge joins"),
  enable_memoize: enable("caching the inner side of a nested loop"),
  enable_material: enable("materialisation"),
  enable_gathermerge: enable("Gather Merge"),
  enable_parallel_hash: enable("hash tables that parallel workers build together"),
  enable_parallel_append: enable("spreading parallel workers over partitions"),
  enable_partition_pruning: setting(BOOLEAN, true, "session",
    "When off, every partition is scanned, whatever the conditions."),
  enable_self_join_elimination: only(since18, unless(before(18, { default: false }), setting(BOOLEAN, true, "session",
    "Whether a table that is joined to itself on a unique key is scanned only once."))),
  enable_eager_aggregate: only(since19, setting(BOOLEAN, true, "session",
    "Whether a table's rows may be grouped before they are joined.")),
  min_eager_agg_group_size: only(since19, setting(real(0), 8, "session",
    "The least mean size of a group for which that is considered.")),
  plan_cache_mode: setting(oneOf(["auto", "force_generic_plan", "force_custom_plan"]), "auto", "session",
    "Whether a prepared statement is planned for its values each time, or once for any values."),
  join_collapse_limit: setting(integer(1, INT_MAX), 8, "session",
    "The most tables whose JOINs the planner reorders. 1 keeps the order as written."),
  from_collapse_limit: setting(integer(1, INT_MAX), 8, "session",
    "A subquery is merged into its parent if that leaves no more tables than this."),
  "hnsw.ef_search": setting(integer(1, 1000), 40, "session",
    "The candidates that a search of pgvector's HNSW keeps, and so the most rows that it returns."),
  "hnsw.iterative_scan": setting(oneOf(["off", "relaxed_order", "strict_order"]), "off", "session",
    "Whether a search of HNSW goes on when its candidates have run out."),
  "hnsw.max_scan_tuples": setting(integer(1, INT_MAX), 20000, "session",
    "The most elements that an iterative search of HNSW visits."),
  "ivfflat.probes": setting(integer(1, 32768), 1, "session",
    "The lists that a search of pgvector's IVFFlat reads."),
  "ivfflat.iterative_scan": setting(oneOf(["off", "relaxed_order"]), "off", "session",
    "Whether a search of IVFFlat goes on when the rows of its lists have run out."),
  "ivfflat.max_probes": setting(integer(1, 32768), 32768, "session",
    "The most lists that an iterative search of IVFFlat reads."),
  max_parallel_workers: setting(integer(0, 1024), 8, "session",
    "The most parallel workers that the server runs at once."),
  parallel_leader_participation: setting(BOOLEAN, true, "session",
    "Whether the leader of a parallel plan scans too."),
  max_parallel_workers_per_gather: setting(integer(0, 1024), 2, "session",
    "The most parallel workers for one scan. 0 rules out parallel plans."),
  min_parallel_table_scan_size: setting(PARALLEL_SCAN_SIZE, 1024, "session",
    "The least heap that a parallel scan is considered for."),
  min_parallel_index_scan_size: setting(PARALLEL_SCAN_SIZE, 64, "session",
    "The least index that a parallel scan is considered for."),
} as const;
