/** The limits that PostgreSQL derives from its settings (bufmgr.c, freelist.c, read_stream.c, aio_init.c). */
import { hasSetting, resolveServer, type Settings } from "../../settings/settings";

/** The 256 kB that a bulk-read ring has before room is added for reads in flight. */
const BASE_RING_BUFFERS = 32;
const INT16_MAX = 32767;
/** The pins that a backend tracks in an array; it assumes that all are in use. */
export const REFCOUNT_ARRAY_ENTRIES = 8;

export function ioCombineLimitBlocks(settings: Settings): number {
  return Math.min(settings.io_combine_limit, settings.io_max_combine_limit);
}

/** MaxProportionalPins: one process's fair share of the pool. 94 by default. */
export function pinLimit(settings: Settings): number {
  const processes =
    settings.max_connections +
    (hasSetting(settings, "autovacuum_worker_slots")
      ? settings.autovacuum_worker_slots
      : settings.autovacuum_max_workers) +
    settings.max_worker_processes +
    settings.max_wal_senders +
    resolveServer(settings).systemProcesses;
  return Math.floor(settings.shared_buffers / processes);
}

/**
 * A sequential scan of a large table recycles a ring of buffers, so that it does not flush the pool. See initscan().
 */
export function usesRing(settings: Settings, tableBlocks: number): boolean {
  return tableBlocks > Math.floor(settings.shared_buffers / 4);
}

/** The size of a BAS_BULKREAD ring, as in GetAccessStrategy(). */
export function ringBuffers(settings: Settings): number {
  const inFlight = hasAio(settings) ? ioCombineLimitBlocks(settings) * settings.effective_io_concurrency : 0;
  return Math.min(
    BASE_RING_BUFFERS + inFlight,
    Math.max(BASE_RING_BUFFERS, pinLimit(settings)),
    Math.floor(settings.shared_buffers / 8),
  );
}

/** max_pinned_buffers in read_stream_begin_impl(), before the limits of the pool and the ring. */
export function wantedPins(settings: Settings): number {
  const combineLimit = ioCombineLimitBlocks(settings);
  const maxIos = settings.effective_io_concurrency;
  const wanted = hasAio(settings) ? (maxIos + 1) * combineLimit : Math.max(4 * maxIos, combineLimit);
  return Math.min(wanted, INT16_MAX - combineLimit);
}

/** The furthest that a read stream looks ahead. */
export function maxPinnedBuffers(settings: Settings, strategyLimit: number): number {
  const pins = pinLimit(settings) - (hasAio(settings) ? 0 : REFCOUNT_ARRAY_ENTRIES);
  return Math.max(1, Math.min(wantedPins(settings), strategyLimit, pins));
}

function hasAio(settings: Settings): boolean {
  return hasSetting(settings, "io_method");
}

export function ioWorkers(settings: Settings): { min: number; max: number } {
  const { io_workers, io_min_workers, io_max_workers } = settings;
  return resolveServer(settings).sizesWorkerPool
    ? { min: Math.min(io_min_workers, io_max_workers), max: io_max_workers }
    : { min: io_workers, max: io_workers };
}

/** The I/O handles of each backend, as in AioChooseMaxConcurrency(). */
export function ioMaxConcurrency(settings: Settings): number {
  const configured = settings.io_max_concurrency;
  return configured === -1 ? Math.min(Math.max(pinLimit(settings), 1), 64) : configured;
}
