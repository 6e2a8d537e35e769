/**
 * Corrects a sampled window for the kernel's read-ahead. The window pays for blocks that are read ahead and that only
 * the gap after it would use, and it does not find the blocks that the gap before it would have read ahead.
 */
import type { Counters } from "../engine/counters";
import type { HostProfile } from "../settings/host";
import { BLOCK_BYTES, type DeviceProfile } from "../settings/profile";

/** The counters that grow in proportion to the blocks that come from the device. */
const DEVICE_COUNTERS = [
  "deviceWaitUs",
  "deviceRequests",
  "deviceBytes",
  "deviceBusyUs",
  "deviceResponseUs",
  "deviceQueuedUs",
  "deviceIopsWaitUs",
  "deviceBandwidthWaitUs",
  "workerQueueUs",
  "fromDevice",
] as const;

/** Below this share of unused blocks, the correction is too small to be worth the probes of `usedLater`. */
const NEGLIGIBLE_SHARE = 0.05;

/**
 * Returns what to add to the window's counts. `usedLater` gives the share of its unused blocks that the scan will use.
 */
export function readAheadCorrection(
  window: Counters,
  usedLater: () => number,
  host: HostProfile,
  device: DeviceProfile,
): Partial<Counters> {
  const usedBlocks = window.fromDevice + window.fromReadAhead;
  const unusedBlocks = window.deviceBytes / BLOCK_BYTES - usedBlocks;
  if (unusedBlocks <= NEGLIGIBLE_SHARE * usedBlocks) return {};
  const savedShare = 1 - usedBlocks / (usedBlocks + unusedBlocks * usedLater());
  const submittingUs = Math.min(
    window.pageCacheUs,
    (usedBlocks + unusedBlocks) * host.allocateFolioUs + window.deviceRequests * device.submitUs,
  );
  const correction: Partial<Counters> = {
    fromReadAhead: savedShare * window.fromDevice,
    ioTimeUs: -savedShare * Math.min(window.ioTimeUs, window.deviceWaitUs + submittingUs),
    pageCacheUs: -savedShare * submittingUs,
  };
  for (const name of DEVICE_COUNTERS) correction[name] = -savedShare * window[name];
  return correction;
}
