/** What a backend's changes cost beyond its reads: XLogInsert() in xloginsert.c, and the writes that a commit waits for. */
import { readsOf, elapsedUs, type Counters } from "../counters";
import type { Process } from "../process";
import { BLOCK_BYTES, type DeviceProfile } from "../../settings/profile";
import type { Settings } from "../../settings/settings";

/** One change or many. An image leaves out its page's free space. */
export interface Changes {
  dirtied?: number;
  extended?: number;
  written?: number;
  records?: number;
  recordBytes?: number;
  images?: number;
  imageBytes?: number;
}

const PGLZ = { share: 0.65, kbUs: 30 };

/** The size that an image shrinks to, and the time for that. Measured: see docs/writes.md. */
const COMPRESSION: Record<Settings["wal_compression"], { share: number; kbUs: number }> = {
  off: { share: 1, kbUs: 0 },
  on: PGLZ,
  pglz: PGLZ,
  lz4: { share: 0.68, kbUs: 3.5 },
  zstd: { share: 0.5, kbUs: 12 },
};

/** Returns the bytes of WAL. */
export function countChanges(process: Process, changes: Changes): number {
  const { dirtied = 0, extended = 0, written = 0, records = 0, recordBytes = 0, images = 0, imageBytes = 0 } = changes;
  const { counters, host, settings } = process;
  const { share, kbUs } = COMPRESSION[settings.wal_compression];
  const walBytes = recordBytes + share * imageBytes;
  counters.dirtied += dirtied;
  counters.extended += extended;
  counters.written += written;
  counters.walRecords += records;
  counters.walBytes += walBytes;
  counters.walImages += images;
  counters.walImageBytes += share * imageBytes;
  const compressingUs = (imageBytes * kbUs) / 1024 / settings["scanlens.cpu_speed"];
  process.spendCpu(
    records * host.walRecordUs + (walBytes * host.walKbUs) / 1024 + compressingUs + extended * host.extendUs,
  );
  process.spendOnPageCache(written * host.tempWriteBlockUs);
  return walBytes;
}

/** The default of checkpoint_completion_target. A checkpoint is due after max_wal_size / (1 + this). */
const COMPLETION_TARGET = 0.9;

export function checkpointBytes(settings: Settings): number {
  return (settings.max_wal_size * 2 ** 20) / (1 + COMPLETION_TARGET);
}

/** How many pages can have had their image since the last checkpoint, on average over a long statement. */
export function imagedBlocksLimit(settings: Settings): number {
  return checkpointBytes(settings) / 2 / BLOCK_BYTES;
}

/** The share of its memory that Linux lets be dirty before a writer must wait: the default of vm.dirty_ratio. */
const DIRTY_RATIO = 0.2;

/**
 * Ends a statement that has written, given its totals. The dirty pages that did not fit in shared buffers were evicted on
 * the way. The device writes while the backend works, so the backend waits only for what is left, and for the flush.
 */
export function commit(process: Process, totals: Counters, device: DeviceProfile, hasPageCache: boolean): void {
  const { settings } = process;
  const touched = Math.max(totals.dirtied, readsOf(totals) + totals.extended, 1);
  const evicted = Math.max(0, totals.dirtied * (1 - settings.shared_buffers / touched));
  const [before, unwritten] = [process.nowUs, Math.min(evicted, Math.max(0, totals.dirtied - totals.written))];
  countChanges(process, { written: unwritten });
  const buffered = hasPageCache ? DIRTY_RATIO * settings["scanlens.page_cache"] : 0;
  const bytes = totals.walBytes + BLOCK_BYTES * Math.max(0, totals.written + unwritten - buffered);
  const { maxMbPerSecond, writeMbPerSecond = maxMbPerSecond, flushLatencyUs = 2 * device.readLatencyUs } = device;
  const deviceUs = bytes / writeMbPerSecond + totals.deviceBytes / maxMbPerSecond;
  const flushUs = totals.walBytes > 0 && settings.synchronous_commit !== "off" ? flushLatencyUs : 0;
  process.waitForDevice(Math.max(process.nowUs, before + deviceUs - elapsedUs(totals)) + flushUs);
}
