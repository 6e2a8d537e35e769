import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DEVICE_PRESETS } from "../../src/settings/device";
import { zeroCounters } from "../../src/engine/counters";
import { connect, IO_METHODS, range, rig } from "./rig";

const settings = fc.record({
  shared_buffers: fc.constantFrom(16, 200, 2048, 16384, 1e6),
  effective_io_concurrency: fc.constantFrom(0, 1, 2, 16, 1000),
  io_combine_limit: fc.constantFrom(1, 3, 16, 128),
  io_max_combine_limit: fc.constantFrom(16, 128),
  io_max_concurrency: fc.constantFrom(-1, 1, 1024),
  io_workers: fc.constantFrom(1, 3, 32),
  debug_io_direct: fc.constantFrom("", "data"),
  "scanlens.device": fc.constantFrom(...Object.keys(DEVICE_PRESETS)),
  "scanlens.read_latency": fc.constantFrom("auto", "0"),
  "scanlens.worker_handoff": fc.constantFrom("auto", "0", "1ms"),
  "scanlens.read_ahead_kb": fc.constantFrom(0, 8, 24, 128, 65536),
  "scanlens.page_cache": fc.constantFrom("1MB", "1GB"),
  "scanlens.cpus": fc.constantFrom(1, 2, 8),
});

/** Runs that go up, down, in strides or nowhere, on both sides of a segment's end. */
const run = fc.tuple(
  fc.integer({ min: 1, max: 150 }),
  fc.integer({ min: 130_800, max: 131_200 }),
  fc.constantFrom(1, 1, -1, 3, 0),
);
const blockLists = fc.array(run, { minLength: 1, maxLength: 8 }).map((runs) => runs.flatMap((each) => range(...each)));
const period = fc.constantFrom(1, 2, 7, 1e9);

describe.each(IO_METHODS)("io_method = %s", (io_method) => {
  test("blocks and time are conserved under any settings", () => {
    const kinds = fc.constantFrom("sequential", "bitmap");
    const conserves = fc.property(settings, blockLists, kinds, period, period, (changes, blocks, kind, pool, cache) => {
      const residency = {
        inSharedBuffers: (block: number) => block % pool === 0,
        inPageCache: (block: number) => block % cache === 0,
      };
      const { scan, fetch, backend, counters, heap } = rig({ ...changes, io_method }, { blocks: 131_700, residency });
      expect(scan(blocks, kind)).toEqual(blocks);
      fetch(blocks);

      expect(counters.heapHits + counters.heapReads).toBe(2 * blocks.length);
      expect(backend.trace.heapVisits(heap).accesses).toBe(2 * blocks.length);
      expect(counters.fromPageCache + counters.fromReadAhead + counters.fromDevice).toBe(counters.heapReads);
      expect(counters.deviceBytes).toBeGreaterThanOrEqual(8192 * (counters.fromReadAhead + counters.fromDevice));
      const { deviceWaitUs, pageCacheUs, handoffUs, cpuUs } = counters;
      expect(deviceWaitUs + pageCacheUs + handoffUs + cpuUs).toBeCloseTo(backend.nowUs);
      expect(counters.ioTimeUs).toBeLessThanOrEqual(backend.nowUs);
      expect(Object.values(counters).every((value) => value >= 0 && value < Infinity)).toBe(true);
      backend.end();
    });
    fc.assert(conserves, { seed: 18, numRuns: 200 });
  });

  test("a later backend counts from zero on an idle server, and finds the caches as they were left", () => {
    const first = rig({ io_method, "scanlens.device": "hdd" });
    first.scan(range(100));
    first.backend.end();
    first.server.runUntilIdle();
    const { fetch, backend, counters } = connect(first.server, first.heap);
    expect([backend.nowUs, counters, backend.trace.timeline()]).toEqual([0, zeroCounters(), []]);
    fetch(range(101));
    expect(counters).toMatchObject({ heapHits: 100, fromReadAhead: 1, deviceWaitUs: 0 });
  });
});

describe("the engine refuses", () => {
  test("to end a backend that holds a pin", () => {
    const { backend, heap } = rig();
    backend.readBuffer(heap, 0);
    expect(() => backend.end()).toThrow("still pinned");
  });

  test("to release a buffer that only another backend has pinned", () => {
    const { server, backend, heap } = rig();
    const buffer = backend.readBuffer(heap, 0);
    expect(() => connect(server, heap).backend.release(buffer)).toThrow("had not pinned");
  });

  test.each([-1, NaN])("to spend %d µs", (timeUs) => {
    expect(() => rig().backend.spend(timeUs)).toThrow("must move forwards");
  });

  test.each([
    ["heapHits", "a hit or a read"],
    ["fromDevice", "must come from"],
    ["cpuUs", "must add up"],
  ])("to end a backend whose %s was changed with no event", (name, message) => {
    const { backend, fetch, counters } = rig();
    fetch([1, 1, 2]);
    counters[name] += 1;
    expect(() => backend.end()).toThrow(message);
  });
});

describe("the trace", () => {
  test("has means that add up to the counters", () => {
    const { scan, backend, counters } = rig();
    scan(range(5000, 0, 10));
    const timeline = backend.trace.timeline();
    const mean = timeline.reduce((sum, point) => sum + point.deviceRequestsInFlight, 0) / timeline.length;
    expect(timeline.length >= 200 && timeline.length <= 400).toBe(true);
    expect(mean).toBeCloseTo(counters.deviceResponseUs / backend.nowUs, 1);
    expect(timeline[100]?.prefetchDistance).toBeCloseTo(16);
    expect(timeline[100]?.readsInFlight).toBeGreaterThan(14);
  });

  test("keeps the first visits, and an even sample of all", () => {
    const { fetch, backend, heap } = rig();
    fetch([7, 7, ...range(9998, 100)]);
    const { accesses, overview, closeUp } = backend.trace.heapVisits(heap);
    expect(accesses).toBe(10_000);
    expect(overview.map((visit) => visit.order)).toEqual(range(1250, 0, 8));
    expect(closeUp).toHaveLength(200);
    expect(closeUp[1]).toEqual({ order: 1, block: 7, hit: true });
  });

  test("draws a gap at the level of the window before it", () => {
    const { fetch, backend, heap } = rig();
    fetch(range(100, 10, 10));
    backend.trace.skip(1e6, 1e5);
    fetch([5]);
    const timeline = backend.trace.timeline();
    expect(timeline.at(-1)?.timeMs).toBeGreaterThan(990);
    expect(timeline[100]?.readsInFlight).toBeCloseTo(1, 1);
    expect(backend.trace.heapVisits(heap).overview.at(-1)).toEqual({ order: 100_100, block: 5, hit: false });
  });
});
