/** The limits that PostgreSQL 18 derives from its settings (bufmgr.c, freelist.c, read_stream.c, aio_init.c). */
import { hasSetting, resolveServer, type Settings } from "../settings/settings";

/** 256 kB */
const BASE_RING_BUFFERS = 32;
const INT16_MAX = 32767;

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

/** A sequential scan of a large table recycles a ring of buffers, so that it does not flush the pool. */
export function usesRing(settings: Settings, tableBlocks: number): boolean {
  return tableBlocks > Math.floor(settings.shared_buffers / 4);
}

export function ringBuffers(settings: Settings): number {
  return Math.min(
    BASE_RING_BUFFERS + ioCombineLimitBlocks(settings) * settings.effective_io_concurrency,
    Math.max(BASE_RING_BUFFERS, pinLimit(settings)),
    Math.floor(settings.shared_buffers / 8),
  );
}

/** The furthest that a read stream looks ahead. */
export function maxPinnedBuffers(settings: Settings, strategyLimit: number): number {
  const combineLimit = ioCombineLimitBlocks(settings);
  const wanted = Math.min((settings.effective_io_concurrency + 1) * combineLimit, INT16_MAX - combineLimit);
  return Math.max(1, Math.min(wanted, strategyLimit, pinLimit(settings)));
}

export function ioMaxConcurrency(settings: Settings): number {
  const configured = settings.io_max_concurrency;
  return configured === -1 ? Math.min(Math.max(pinLimit(settings), 1), 64) : configured;
}
