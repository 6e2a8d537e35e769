import { describe, expect, test } from "vitest";
import { COLD, IO_METHODS, range, record, rig, sizes } from "./rig";

describe.each(IO_METHODS)("io_method = %s", (io_method) => {
  test("a cold sequential scan reads 1, 2, 4, 8, 16, 16, … blocks", () => {
    const seen = record();
    rig({ io_method }).scan(range(100), "sequential");
    expect(sizes(seen.reads())).toEqual([1, 2, 4, 8, 16, 16, 16, 16, 16, 5]);
  });

  test("scattered misses keep min(2^k - 1, effective_io_concurrency) reads outstanding after the k-th buffer", () => {
    const { stream, counters } = rig({ io_method });
    const reader = stream(range(100, 0, 10));
    const outstanding = range(7, 1).map((k) => (reader.next(), counters.streamIos - k));
    expect(outstanding).toEqual([1, 3, 7, 15, 16, 16, 16]);
  });

  test("only ascending neighbours combine", () => {
    const seen = record();
    rig({ io_method }).scan([...range(6, 0, 10), 100, 101, 102, 104, 203, 202, 201]);
    expect(sizes(seen.reads()).slice(6)).toEqual([3, 1, 1, 1, 1]);
  });

  test("io_max_combine_limit caps io_combine_limit", () => {
    const seen = record();
    rig({ io_method, io_combine_limit: 64, io_max_combine_limit: 4 }).scan(range(19), "sequential");
    expect(sizes(seen.reads())).toEqual([1, 2, 4, 4, 4, 4]);
  });

  test("a read is cut before a cached block and at the end of a segment", () => {
    const seen = record();
    const residency = { ...COLD, inSharedBuffers: (block: number) => block === 105 };
    rig({ io_method }, { residency }).scan([...range(6, 0, 10), ...range(10, 100), ...range(10, 131069)]);
    expect(seen.reads().slice(6).flat()).toEqual([100, 5, 106, 4, 131069, 3, 131072, 7]);
  });

  test("cached blocks leave the distance at 1", () => {
    const { stream, stats, counters } = rig({ io_method }, { residency: { ...COLD, inSharedBuffers: () => true } });
    const reader = stream(range(50));
    while (reader.next() !== undefined);
    expect([stats.maxDistance, counters.heapHits, counters.readCalls]).toEqual([1, 50, 0]);
  });

  test("each hit takes 1 off the distance", () => {
    const residency = { ...COLD, inSharedBuffers: (block: number) => block >= 1000 };
    const { stream, stats } = rig({ io_method }, { residency });
    const { tally } = stats;
    const reader = stream([...range(20, 0, 10), ...range(300, 1000, 2)]);
    const distances = range(300).map(() => -tally.streamDistanceSum + (reader.next(), tally.streamDistanceSum));
    expect(Math.max(...distances)).toBeGreaterThan(16);
    expect(distances.at(-1)).toBe(1);
  });

  test("a block that comes again within the window is read once", () => {
    const { scan, counters } = rig({ io_method });
    const blocks = range(50, 0, 10).flatMap((block) => [block, block + 5, block]);
    expect(scan(blocks)).toEqual(blocks);
    expect([counters.heapReads, counters.heapHits]).toEqual([100, 50]);
  });

  test("effective_io_concurrency = 0 still combines, but hands nothing off and gives no advice", () => {
    const seen = record();
    const { scan, counters } = rig({ io_method, effective_io_concurrency: 0 });
    scan([...range(47), 100, 200, 300]);
    expect(sizes(seen.reads())).toEqual([1, 2, 4, 8, 16, 16, 1, 1, 1]);
    expect([counters.handoffUs, seen.advice()]).toEqual([0, []]);
  });

  test("ending early starts the pending range and waits for every read", () => {
    const { stream, stats, counters, backend } = rig({ io_method });
    const reader = stream(range(100, 0, 10));
    for (let count = 0; count < 4; count++) reader.next();
    const stoppedAtUs = backend.nowUs;
    reader.end();
    expect(counters.heapReads).toBe(4 + 15 + 1);
    expect(counters.fromDevice + counters.fromReadAhead).toBe(20);
    expect(backend.nowUs).toBeGreaterThan(stoppedAtUs);
    expect(stats.droppedBlocks).toBe(16);
  });

  test.each([
    ["128MB", 16, 94],
    ["1GB", 16, 272],
    ["1GB", 100, 753],
    ["1GB", 0, 16],
    ["128kB", 16, 1],
  ])("with shared_buffers %s and concurrency %i it pins at most %i", (shared_buffers, concurrency, capacity) => {
    const { stream, stats } = rig({ io_method, shared_buffers, effective_io_concurrency: concurrency });
    const reader = stream(range(5000));
    while (reader.next() !== undefined);
    expect(stats.capacity).toBe(capacity);
    expect(stats.maxDistance).toBeLessThanOrEqual(capacity);
    expect(stats.maxDistance).toBeGreaterThan(capacity - 32);
  });

  test("pins held elsewhere in the plan shorten the distance", () => {
    const { backend, heap, stats, stream } = rig({ io_method });
    for (const block of range(80, 900_000)) backend.readBuffer(heap, block);
    const reader = stream(range(1000));
    while (reader.next() !== undefined);
    // The buffer being handed out is still pinned while the stream looks ahead.
    expect(stats.maxDistance).toBe(94 - 80 - 1);
  });
});

describe("advice", () => {
  test("goes to every scattered read but the first three, which start with nothing queued", () => {
    const seen = record();
    rig({ io_method: "sync" }).scan(range(10, 0, 10));
    expect(seen.advice().map(([block]) => block)).toEqual(range(7, 30, 10));
  });

  test("stops when the scan reaches a run of neighbours", () => {
    const seen = record();
    rig({ io_method: "sync" }).scan([...range(6, 0, 10), ...range(1000, 1000)]);
    const advised = seen.advice().map(([block]) => block);
    expect(advised).toContain(1016);
    expect(advised.at(-1)).toBeLessThan(1000 + 94);
  });

  test.each([
    [{ io_method: "worker" }, "bitmap"],
    [{ io_method: "io_uring" }, "bitmap"],
    [{ io_method: "sync", debug_io_direct: "data" }, "bitmap"],
    [{ io_method: "sync" }, "sequential"],
  ] as const)("is not given with %o in a %s scan", (settings, kind) => {
    const seen = record();
    rig(settings).scan(range(10, 0, 10), kind);
    expect(seen.advice()).toEqual([]);
  });
});
