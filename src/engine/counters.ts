/**
 * What one backend has done, like BufferUsage in instrument.h, with figures from pg_stat_io and iostat. A backend's
 * counters are only ever incremented, where the event happens. Estimates are kept apart, in sampling/usage.ts.
 */
export interface Counters {
  heapHits: number;
  heapReads: number;
  indexHits: number;
  indexReads: number;
  visibilityMapHits: number;
  visibilityMapReads: number;
  /** Values fetched from TOAST, and the hits and reads that took. */
  toastValues: number;
  toastAccesses: number;
  /** pg_stat_io's reads: one for each combined read. */
  readCalls: number;
  /** EXPLAIN's shared read time. For an asynchronous read it is the stall, not the device's time. */
  ioTimeUs: number;

  /** Blocks read, by where the kernel found them. Once no read is in flight they add up to the reads. */
  fromPageCache: number;
  fromReadAhead: number;
  fromDevice: number;

  /** The backend's time. The four add up to the time elapsed. */
  deviceWaitUs: number;
  /** Issuing reads and advice to the kernel, and copying out of its cache. */
  pageCacheUs: number;
  /** Waking other processes, being woken by them, and waiting for a core that they are using. */
  handoffUs: number;
  cpuUs: number;

  deviceRequests: number;
  deviceBytes: number;
  /** Time with a request at the device. It can exceed the query's time, because read-ahead can outlast the query. */
  deviceBusyUs: number;
  /** The sum of the requests' times, queueing included. */
  deviceResponseUs: number;
  /** The part of deviceResponseUs spent held back by a cap, which is the sum of the next two. */
  deviceQueuedUs: number;
  deviceIopsWaitUs: number;
  deviceBandwidthWaitUs: number;
  /** The sum of the times that reads waited for a busy worker to come free. */
  workerQueueUs: number;

  /** Reads that read streams started, and their blocks. */
  streamIos: number;
  streamIoBlocks: number;

  /** Blocks that it was the first to change, and those of them that it added to their files. */
  dirtied: number;
  extended: number;
  /** Blocks that it wrote out itself, to make room or past shared buffers. */
  written: number;
  /** WalUsage. The bytes include those of the full-page images. */
  walRecords: number;
  walBytes: number;
  walImages: number;
  walImageBytes: number;
}

export function zeroCounters(): Counters {
  return {
    heapHits: 0,
    heapReads: 0,
    indexHits: 0,
    indexReads: 0,
    visibilityMapHits: 0,
    visibilityMapReads: 0,
    toastValues: 0,
    toastAccesses: 0,
    readCalls: 0,
    ioTimeUs: 0,
    fromPageCache: 0,
    fromReadAhead: 0,
    fromDevice: 0,
    deviceWaitUs: 0,
    pageCacheUs: 0,
    handoffUs: 0,
    cpuUs: 0,
    deviceRequests: 0,
    deviceBytes: 0,
    deviceBusyUs: 0,
    deviceResponseUs: 0,
    deviceQueuedUs: 0,
    deviceIopsWaitUs: 0,
    deviceBandwidthWaitUs: 0,
    workerQueueUs: 0,
    streamIos: 0,
    streamIoBlocks: 0,
    dirtied: 0,
    extended: 0,
    written: 0,
    walRecords: 0,
    walBytes: 0,
    walImages: 0,
    walImageBytes: 0,
  };
}

export const COUNTER_NAMES = Object.keys(zeroCounters()) as readonly (keyof Counters)[];

/** The counters that add up to a backend's time. */
export const TIME_COUNTERS: readonly (keyof Counters)[] = ["deviceWaitUs", "pageCacheUs", "handoffUs", "cpuUs"];

export function hitsOf({ heapHits, indexHits, visibilityMapHits }: Counters): number {
  return heapHits + indexHits + visibilityMapHits;
}

export function readsOf({ heapReads, indexReads, visibilityMapReads }: Counters): number {
  return heapReads + indexReads + visibilityMapReads;
}

export function elapsedUs({ deviceWaitUs, pageCacheUs, handoffUs, cpuUs }: Counters): number {
  return deviceWaitUs + pageCacheUs + handoffUs + cpuUs;
}
