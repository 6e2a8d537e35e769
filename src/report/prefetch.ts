/** Where a scan's prefetching began and what held it back, or why it had none. */
import { resolveServer, type Settings } from "../settings/settings";
import type { Counters } from "../engine/counters";
import { ioWorkers } from "../engine/postgres/limits";
import type { Prefetching } from "../engine/postgres/prefetching";
import type { Simulation } from "../executor/simulate";
import { formatCount, formatCounted, formatFactor, formatShare, formatTime } from "./format";
import { prefetchingScan } from "./plan-tree";
import type { Cap, PatchPreview, Prefetch } from "./prediction";

/** Queueing is named as the limit once it is this share of the device's response time. These only choose the wording. */
const DEVICE_QUEUE_SHARE = 0.2;
const WORKER_QUEUE_SHARE = 0.5;

export function prefetchOf({ root, counters }: Simulation, settings: Settings, patch?: PatchPreview): Prefetch {
  const scan = prefetchingScan(root);
  const prefetching = scan?.prefetching ?? {};
  const { startUs, whyNot, shareOfRuns = 1, unusedBlocks = 0 } = prefetching;
  const preview = patch
    ? [
        `The unreleased index prefetching patch would keep ${formatCounted(patch.distance, "block")} ahead, and take ` +
          `${formatTime(patch.timeMs)}: ${formatFactor(patch.speedUp)}.`,
      ]
    : [];
  if (startUs === undefined) {
    const reason = scan?.loops
      ? describeNoPrefetching(whyNot, settings)
      : "No scan runs, so there is nothing to prefetch.";
    return { whyNot, patch, text: [reason, ...preview].join(" ") };
  }
  const cap = capOf(prefetching, counters, settings);
  const often = shareOfRuns < 1 ? `In ${formatShare(shareOfRuns)} of the runs, prefetching` : "Prefetching";
  const sentences = [
    `${often} begins ${formatTime(startUs / 1000)} into the query.`,
    describeCap(cap, Number(scan?.details["Prefetch Capacity"]), settings),
    ...(unusedBlocks >= 1 ? [`It asks for ${formatCounted(unusedBlocks, "block")} that the query never uses.`] : []),
    ...preview,
  ];
  return { startMs: startUs / 1000, cap, shareOfRuns, unusedBlocks, patch, text: sentences.join(" ") };
}

/** The tightest limit. Where reads queue for the device or a worker, a longer distance would only lengthen the queue. */
function capOf({ limit }: Prefetching, counters: Counters, settings: Settings): Cap | undefined {
  if (queuesAtDevice(counters)) return "device";
  if (queuesForWorkers(counters, settings)) return "workers";
  return limit && (limit === "pins" ? "pin limit" : "effective_io_concurrency");
}

export function queuesAtDevice({ deviceQueuedUs, deviceResponseUs }: Counters): boolean {
  return deviceQueuedUs > DEVICE_QUEUE_SHARE * deviceResponseUs;
}

export function queuesForWorkers({ workerQueueUs, deviceResponseUs }: Counters, settings: Settings): boolean {
  return (
    settings.io_method === "worker" && deviceResponseUs > 0 && workerQueueUs > WORKER_QUEUE_SHARE * deviceResponseUs
  );
}

/** "io_workers = 3" */
export function workerSetting(settings: Settings): string {
  const { min, max } = ioWorkers(settings);
  return min === max ? `io_workers = ${max}` : `a pool that grows from ${min} workers to at most ${max}`;
}

function describeNoPrefetching(whyNot: string | undefined, settings: Settings): string {
  const oneAtATime = "one block at a time, and waits for it";
  return whyNot === undefined
    ? `${resolveServer(settings).label} does not prefetch for this scan: it asks for ${oneAtATime}.`
    : `There is no prefetching (${whyNot}): the scan asks for ${oneAtATime}.`;
}

function describeCap(cap: Cap | undefined, capacity: number, settings: Settings): string {
  switch (cap) {
    case "device":
      return "The device caps it: more reads ahead would only queue there.";
    case "workers":
      return `The I/O workers cap it: with ${workerSetting(settings)}, more reads ahead would only queue for them.`;
    case "pin limit":
      return `The pin limit of ${formatCount(capacity)} buffers caps the distance. It grows with shared_buffers.`;
    case "effective_io_concurrency":
      return `effective_io_concurrency = ${settings.effective_io_concurrency} caps the distance.`;
    case undefined:
      return "No limit holds it back: the distance grows only as far as the scan's reads call for.";
  }
}
