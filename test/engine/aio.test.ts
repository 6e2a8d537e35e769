import { describe, expect, test } from "vitest";
import { IN_PAGE_CACHE, IO_METHODS, range, rig } from "./rig";

type Changes = Record<string, string | number>;

function sparseScan(settings: Changes) {
  const { scan, backend, counters } = rig(settings);
  scan(range(2000, 10, 10));
  const peak = Math.max(...backend.trace.timeline().map((point) => point.deviceRequestsInFlight));
  return { timeUs: backend.nowUs, counters, peak };
}

function sequentialScanUs(settings: Changes, residency?: typeof IN_PAGE_CACHE) {
  const { scan, backend } = rig(settings, { blocks: 10_000, residency });
  scan(range(10_000), "sequential", 1.6);
  return backend.nowUs;
}

test("a plain read is the backend's own under every method", () => {
  const times = IO_METHODS.map((io_method) => {
    const { fetch, backend } = rig({ io_method });
    fetch(range(100, 10, 10));
    return backend.nowUs;
  });
  expect(new Set(times).size).toBe(1);
});

// A cold count(*) on EBS io2 took 15,071 ms under sync: https://pganalyze.com/blog/postgres-18-async-io
test.each([
  ["worker", 10_052],
  ["io_uring", 5723],
])("on a network volume, %s gains within a fifth of what was published", (io_method, publishedMs) => {
  const volume = { "scanlens.device": "ebs-io2" };
  const gain = sequentialScanUs({ ...volume, io_method: "sync" }) / sequentialScanUs({ ...volume, io_method });
  expect(Math.abs(gain / (15_071 / publishedMs) - 1)).toBeLessThan(0.2);
});

describe("worker", () => {
  test.each([1, 3, 8])("%i workers put no more than that many reads on the device", (io_workers) => {
    const { peak, counters } = sparseScan({ io_workers, "scanlens.read_latency": "1ms" });
    expect(peak).toBeCloseTo(io_workers, 0);
    expect(counters.workerQueueUs).toBeGreaterThan(counters.deviceResponseUs / 2);
  });

  // Tomas Vondra measured 3.0 and 1.06 on SATA. On NVMe this host's CPU would hold sync back.
  test("three workers make a sparse scan about three times slower than sync, and twelve catch up", () => {
    const timeUs = (settings: Changes) => sparseScan({ "scanlens.device": "sata-ssd", ...settings }).timeUs;
    const syncUs = timeUs({ io_method: "sync" });
    const slowdown = timeUs({ io_workers: 3 }) / syncUs;
    expect(slowdown).toBeGreaterThan(2.5);
    expect(slowdown).toBeLessThan(4);
    expect(timeUs({ io_workers: 12 }) / syncUs).toBeLessThan(1.25);
  });

  test("workers win a sequential scan on fast storage, and nothing helps on slow storage", () => {
    const [sync, worker, ioUring] = IO_METHODS.map((io_method) => sequentialScanUs({ io_method }));
    expect(worker).toBeLessThan(Math.min(sync!, ioUring!));
    const slow = IO_METHODS.map((io_method) => sequentialScanUs({ io_method, "scanlens.device": "sata-ssd" }));
    expect(Math.max(...slow) / Math.min(...slow)).toBeLessThan(1.02);
  });

  test("with one core the workers' copying is no gain", () => {
    const time = (cpus: number, io_method: string) =>
      sequentialScanUs({ "scanlens.cpus": cpus, io_method }, IN_PAGE_CACHE);
    expect(time(8, "worker")).toBeLessThan(time(8, "sync"));
    expect(time(1, "worker")).toBeGreaterThan(time(1, "sync"));
  });

  test.each([0, 30, 90, 500])("a lone read costs worker_handoff = %ius more than the backend's own", (handoffUs) => {
    const [own, handedOff] = ["sync", "worker"].map((io_method) => {
      const { scan, backend } = rig({ io_method, "scanlens.worker_handoff": handoffUs });
      scan([10]);
      return backend.nowUs;
    });
    expect(handedOff! - own!).toBeCloseTo(handoffUs);
  });

  test("the backend does the reads that do not fit in the queue", () => {
    const settings = { io_workers: 1, io_max_concurrency: 512, shared_buffers: "8GB" };
    expect(sparseScan({ ...settings, effective_io_concurrency: 60 }).peak).toBeLessThanOrEqual(1);
    expect(sparseScan({ ...settings, effective_io_concurrency: 500 }).peak).toBeGreaterThan(1.2);
  });
});

describe("io_uring", () => {
  const SLOW = { io_method: "io_uring", "scanlens.read_latency": "2ms", shared_buffers: "1GB" };

  test.each([
    [{}, 16],
    [{ io_max_concurrency: 4 }, 4],
    [{ effective_io_concurrency: 200 }, 64],
  ])("direct reads with %o keep %i on the device", (settings, depth) => {
    expect(sparseScan({ ...SLOW, debug_io_direct: "data", ...settings }).peak).toBeCloseTo(depth, 0);
  });

  test.each([
    [{ effective_io_concurrency: 5 }, false],
    [{ effective_io_concurrency: 6 }, true],
    [{ debug_io_direct: "data" }, false],
  ])("with %o, handing reads to kernel threads is %s", (settings, handsOff) => {
    expect(sparseScan({ ...SLOW, ...settings }).counters.handoffUs > 0).toBe(handsOff);
  });
});

describe("I/O time", () => {
  test.each(["worker", "io_uring"])("under %s is the stall, which a slow consumer hardly has", (io_method) => {
    const { scan, counters, stats } = rig({ io_method });
    scan(range(500, 10, 10), "bitmap", 500);
    expect(counters.ioTimeUs).toBeLessThan(counters.deviceResponseUs / 50);
    expect(stats.tally.streamIoWaits).toBe(1);
  });

  test.each(["on", "off"])("of a synchronous read is the whole call, with data_checksums %s", (data_checksums) => {
    const { fetch, counters, host, device } = rig({ data_checksums });
    fetch([10]);
    const checksumUs = data_checksums === "on" ? host.checksumBlockUs : 0;
    expect(counters.ioTimeUs).toBeCloseTo(
      host.systemCallUs + 2 * host.allocateFolioUs + device.readLatencyUs + host.copyBlockUs + checksumUs,
    );
  });
});
