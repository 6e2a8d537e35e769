/**
 * Explains in a sentence why the main scan's reads take the time that they do: the page cache, read-ahead, prefetching
 * or a limit of the device.
 */
import { BLOCK_BYTES, type DeviceProfile } from "../settings/profile";
import { isNeon, type Settings } from "../settings/settings";
import { readsOf } from "../engine/counters";
import type { Simulation } from "../executor/simulate";
import type { HeapVisit } from "../engine/heap-visits";
import { formatBytes, formatCount, formatCounted, formatRoughly, formatTime } from "./format";
import { hasPageCache } from "./machine";
import type { ScanRun } from "./plan-tree";
import type { Diagnosis } from "./prediction";
import { queuesAtDevice, queuesForWorkers, workerSetting } from "./prefetch";

/** A simulation, with its costliest scan and the conditions that it ran under. */
export interface Evidence extends Simulation {
  scan: ScanRun;
  settings: Settings;
  device: DeviceProfile;
}

/** About one index descent and a few heap blocks: too few reads to have a pattern. */
const FEW_READS = 12;
/** Above this correlation between time and block number, a scan is said to move one way through the heap. */
const CLEAR_TREND = 0.8;

export function readPattern(evidence: Evidence): Diagnosis {
  const { counters, scan } = evidence;
  const reads = readsOf(counters);
  if (counters.deviceRequests === 0) {
    const cache = isNeon(evidence.settings) ? "local file cache" : "page cache";
    const text = `The ${formatCounted(reads, "block")} missing from shared buffers come from the ${cache}, and none from the device.`;
    return { title: `Served from the ${cache}`, text };
  }
  const { distance, shareOfRuns = 1 } = scan.prefetching ?? {};
  const prefetchesReads = counters.heapReads >= counters.indexReads || isNeon(evidence.settings);
  const isStreamed = distance !== undefined && shareOfRuns >= 0.5 && prefetchesReads;
  if (reads > FEW_READS)
    return (
      withoutReadAhead(evidence) ?? atDeviceLimit(evidence) ?? (isStreamed ? streamed(evidence) : oneAtATime(evidence))
    );
  const text = `It reads ${formatCounted(reads, "block")}, and waits about ${latency(evidence)} for each request to the device.`;
  return { title: "A few reads, one after another", text };
}

export function waitsForWorkers({ counters, settings }: Evidence): boolean {
  return queuesForWorkers(counters, settings);
}

function latency({ counters }: Evidence): string {
  return formatTime(counters.deviceResponseUs / counters.deviceRequests / 1000);
}

function requestSize({ counters }: Evidence): string {
  return formatBytes(counters.deviceBytes / counters.deviceRequests);
}

/** Only a kernel with read-ahead off makes requests smaller than a block. */
function withoutReadAhead(evidence: Evidence): Diagnosis | undefined {
  const { deviceBytes, deviceRequests } = evidence.counters;
  if (deviceBytes > 0.75 * BLOCK_BYTES * deviceRequests) return undefined;
  const text = `The kernel fetches one 4 kB page at a time, so the scan makes ${formatCounted(deviceRequests, "request")} of about ${latency(evidence)} each.`;
  return { title: "Read-ahead is off", text };
}

function atDeviceLimit({ counters, device }: Evidence): Diagnosis | undefined {
  const { deviceIopsWaitUs, deviceBandwidthWaitUs, deviceRequests, deviceBytes } = counters;
  if (!queuesAtDevice(counters)) return undefined;
  if (deviceIopsWaitUs > deviceBandwidthWaitUs) {
    const text = `${device.label} serves at most ${formatCount(device.maxIops)} requests a second, and the scan makes ${formatCount(deviceRequests)}.`;
    return { title: "At the device's IOPS limit", text };
  }
  const text = `${device.label} delivers at most ${formatCount(device.maxMbPerSecond)} MB a second, and the scan takes ${formatBytes(deviceBytes)} from it.`;
  return { title: "At the device's throughput limit", text };
}

/** Reads that no read stream makes: index pages, and the heap under an index scan. */
function oneAtATime(evidence: Evidence): Diagnosis {
  const { counters, settings, device, heapVisits, scan } = evidence;
  const begins = scan.prefetching?.shareOfRuns ? "seldom begins" : "does not begin";
  const unprefetched = scan.prefetching ? `prefetching ${begins}` : "PostgreSQL does not prefetch for an index scan";
  const waits = `each of ${formatCounted(counters.deviceRequests, "request")} of ${requestSize(evidence)} waits about ${latency(evidence)} for the device`;
  if (!hasPageCache(settings, device))
    return {
      title: "No read-ahead without the page cache",
      text: `Reads bypass the kernel's cache, and an index scan asks for one block at a time, so in either direction ${waits}.`,
    };
  if (counters.fromReadAhead > counters.fromDevice)
    return {
      title: "Kernel read-ahead does the prefetching",
      text: `PostgreSQL asks for one block at a time, but mostly in ascending order, so the kernel reads ahead in requests of ${requestSize(evidence)}.`,
    };
  if (counters.indexReads > counters.heapReads)
    return {
      title: "Index pages, one read at a time",
      text: `Leaves are never prefetched, and the scan does not meet them in ascending block order, so ${waits}.`,
    };
  const trend = correlation(heapVisits.get(scan.plan.table.data.heap)?.overview ?? []);
  if (trend < -CLEAR_TREND)
    return {
      title: "No read-ahead going backwards",
      text: `The scan moves backwards through the heap, and the kernel reads ahead only forwards. As ${unprefetched}, ${waits}.`,
    };
  return {
    title: trend > CLEAR_TREND ? "Gaps defeat read-ahead" : "Scattered rows, one read at a time",
    text: `The rows lie too far apart for the kernel to read ahead, and ${unprefetched}, so ${waits}.`,
  };
}

/** Reads through a read stream. */
function streamed(evidence: Evidence): Diagnosis {
  const { counters, settings, device, scan } = evidence;
  const requests = `${formatCounted(counters.deviceRequests, "request")} of ${requestSize(evidence)}`;
  const inFlight = formatRoughly(counters.deviceResponseUs / counters.deviceBusyUs);
  const { io_method, effective_io_concurrency: concurrency } = settings;
  if (counters.fromReadAhead > counters.fromDevice && counters.deviceRequests < counters.readCalls / 2)
    return {
      title: "Sequential reads, at the device's pace",
      text: `Neighbouring blocks are read together, and the kernel reads ahead in ${requests}.`,
    };
  if (concurrency === 0)
    return {
      title: "Prefetching is off",
      text: `With effective_io_concurrency = 0, each of ${requests} is waited for in turn.`,
    };
  if (io_method === "sync" && !hasPageCache(settings, device) && !isNeon(settings))
    return {
      title: "Nothing can prefetch",
      text: `io_method = sync prefetches only into the page cache, which these reads bypass, so each of ${requests} is waited for in turn.`,
    };
  const overlap = `The scan makes ${requests}, ${inFlight} at a time.`;
  if (waitsForWorkers(evidence))
    return {
      title: "Waiting for a free I/O worker",
      text: `${overlap} Each worker does one read at a time, and with ${workerSetting(settings)} the rest queue.`,
    };
  if (scan.prefetching?.limit === "concurrency")
    return {
      title: "Prefetching is at its limit",
      text: `${overlap} effective_io_concurrency = ${concurrency} allows no more reads ahead.`,
    };
  if (scan.prefetching?.limit === "pins")
    return {
      title: "Prefetching is at its limit",
      text: `${overlap} It may pin only ${formatCounted(Number(scan.details["Prefetch Capacity"]), "buffer")} ahead, a limit that grows with shared_buffers.`,
    };
  return { title: "Waiting for the device", text: `${overlap} Each takes about ${latency(evidence)}.` };
}

/** Pearson's correlation between the order of the visits and their blocks. */
function correlation(visits: readonly HeapVisit[]): number {
  const mean = (of: (visit: HeapVisit) => number): number =>
    visits.reduce((sum, visit) => sum + of(visit), 0) / visits.length;
  const [midOrder, midBlock] = [mean(({ order }) => order), mean(({ block }) => block)];
  const covariance = mean(({ order, block }) => (order - midOrder) * (block - midBlock));
  return (
    covariance / Math.sqrt(mean(({ order }) => (order - midOrder) ** 2) * mean(({ block }) => (block - midBlock) ** 2))
  );
}
