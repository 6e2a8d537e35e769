/**
 * A window of an extrapolation pays for all that it reads ahead, and finds nothing that the gap before it would have.
 * This evens that out.
 */
import { BLOCK_BYTES } from "../../settings/profile";
import type { Counters } from "../counters";
import type { SampledQuery } from "../../sampling/extrapolation";

const DEVICE_SUMS = [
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

export function creditReadAhead(
  { backend: { counters }, host, conditions }: SampledQuery,
  earlier: Counters,
  laterUse: () => number,
): void {
  const gained = (key: keyof Counters): number => counters[key] - earlier[key];
  const used = gained("fromDevice") + gained("fromReadAhead");
  const surplus = gained("deviceBytes") / BLOCK_BYTES - used;
  if (surplus <= used / 20) return;
  const spared = 1 - used / (used + surplus * laterUse());
  counters.fromReadAhead += spared * gained("fromDevice");
  const submittingUs = Math.min(
    gained("pageCacheUs"),
    (used + surplus) * host.allocateFolioUs + gained("deviceRequests") * conditions.device.submitUs,
  );
  counters.ioTimeUs -= spared * Math.min(gained("ioTimeUs"), gained("deviceWaitUs") + submittingUs);
  for (const key of DEVICE_SUMS) counters[key] -= spared * gained(key);
  counters.pageCacheUs -= spared * submittingUs;
}
