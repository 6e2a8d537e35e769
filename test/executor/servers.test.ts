// Where the I/O stack of 17, 19 and the patches differs from 18's.
import { describe, expect, test } from "vitest";
import { COLD, IN_PAGE_CACHE, range, record, rig, sizes } from "../engine/rig";

const on = (server, changes = {}, options = {}) => rig({ "scanlens.server": server, ...changes }, options);
const scattered = (count) => range(count, 0, 10);

describe("17", () => {
  test("a sequential scan looks one combined read ahead, whatever the concurrency", () => {
    const seen = record();
    const { scan, stats } = on("17", { effective_io_concurrency: 16 });
    scan(range(63), "sequential");
    expect(sizes(seen.reads())).toEqual([1, 2, 4, 8, 16, 16, 16]);
    expect([stats.maxDistance, stats.capacity, seen.advice()]).toEqual([16, 32, []]);
  });

  test("a bitmap scan advises every block but the first, and reads each on its own", () => {
    const seen = record();
    const { scan, stats } = on("17", { effective_io_concurrency: 8 });
    expect(scan(range(40))).toEqual(range(40));
    expect(seen.reads()).toEqual(range(40).map((block) => [block, 1]));
    expect(seen.advice()).toEqual(seen.reads().slice(1));
    expect(stats.maxDistance).toBe(8);
    expect(stats.details()).toEqual({});
  });

  test("a bitmap scan gives no advice at concurrency 0, with direct I/O or for cached blocks", () => {
    const seen = record();
    on("17", { effective_io_concurrency: 0 }).scan(scattered(20));
    on("17", { debug_io_direct: "data" }).scan(scattered(20));
    on("17", {}, { residency: { ...COLD, inSharedBuffers: () => true } }).scan(scattered(20));
    expect(seen.advice()).toEqual([]);
  });
});

describe("19", () => {
  test("the distance grows only after a wait, but reads still combine", () => {
    const distanceOn = (server) => {
      const { scan, stats } = on(server, { io_method: "io_uring" }, { residency: IN_PAGE_CACHE });
      scan(scattered(200));
      return stats.maxDistance;
    };
    expect([distanceOn("18"), distanceOn("19")]).toEqual([16, 1]);
    const seen = record();
    on("19", { io_method: "io_uring" }, { residency: IN_PAGE_CACHE }).scan(range(63), "sequential", 1000);
    expect(sizes(seen.reads())).toEqual([1, 2, 4, 8, 16, 16, 16]);
  });

  test("a repeat of a block in flight joins its read, where 18's look-ahead stalls", () => {
    const blocks = scattered(300).flatMap((block) => [block, block + 5, block]);
    const [old, current] = ["18", "19"].map((server) => {
      const machine = on(server, { io_method: "io_uring", debug_io_direct: "data" });
      expect(machine.scan(blocks)).toEqual(blocks);
      expect([machine.counters.heapReads, machine.counters.heapHits]).toEqual([600, 300]);
      return machine;
    });
    expect(current.counters.streamIos).toBeGreaterThan(850);
    expect(old.backend.nowUs / current.backend.nowUs).toBeGreaterThan(2);
  });

  test("a few hits between misses do not shorten the distance", () => {
    const residency = { ...COLD, inSharedBuffers: (block) => block % 200 !== 0 };
    const [old, current] = ["18", "19"].map((server) => {
      const { scan, stats } = on(server, {}, { residency });
      scan(scattered(2000));
      return stats.prefetching().distance;
    });
    expect(old).toBeLessThan(2);
    expect(current).toBeGreaterThan(40);
  });

  test("after a run of hits, the backend reads a stray miss itself", () => {
    const residency = { ...COLD, inSharedBuffers: (block) => block !== 50 };
    const handoffUs = (server) => {
      const { scan, counters } = on(server, {}, { residency });
      scan(range(100), "sequential");
      return counters.handoffUs;
    };
    expect(handoffUs("18")).toBeGreaterThan(0);
    expect(handoffUs("19")).toBe(0);
  });

  test("a backlog adds one worker in each launch interval, up to the maximum", () => {
    const rate = (changes, reads) => {
      const { scan, backend } = on("19", { "scanlens.device": "aurora", ...changes });
      scan(scattered(reads));
      return reads / backend.nowUs;
    };
    expect(rate({}, 150) / rate({ io_workers: 3 }, 150)).toBeCloseTo(1, 1);
    expect(rate({}, 40_000) / rate({ io_workers: 8 }, 40_000)).toBeGreaterThan(0.94);
    expect(rate({ io_max_workers: 4 }, 10_000) / rate({ io_workers: 4 }, 10_000)).toBeCloseTo(1, 1);
    expect(rate({ io_worker_launch_interval: 0 }, 150) / rate({}, 150)).toBeGreaterThan(2);
  });
});

test("v33's reset does not wait for its reads, but the end of the scan does", () => {
  const { stream, backend, counters } = on("index-prefetch", { io_workers: 1 });
  const reader = stream(scattered(100), "index");
  for (let count = 0; count < 6; count++) reader.next();
  const stoppedAtUs = backend.nowUs;
  reader.reset();
  expect(backend.nowUs - stoppedAtUs).toBeLessThan(20);
  reader.end();
  expect(backend.nowUs - stoppedAtUs).toBeGreaterThan(500);
  expect(counters.fromDevice).toBe(counters.heapReads);
});
