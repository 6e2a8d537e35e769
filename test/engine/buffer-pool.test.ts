import { describe, expect, test } from "vitest";
import { DEFAULT_SETTINGS, withSetting } from "../../src/settings/settings";
import { ioMaxConcurrency, pinLimit, ringBuffers } from "../../src/engine/postgres/limits";
import { COLD, connect, IO_METHODS, range, rig } from "./rig";

const SIXTEEN_BUFFERS = { shared_buffers: 16 };

test.each([
  ["128MB", 94, 94, 64],
  ["1GB", 753, 288, 64],
  ["16MB", 11, 32, 11],
  ["128kB", 0, 2, 1],
])("shared_buffers %s gives %i pins, a ring of %i and %i handles", (size, ...expected) => {
  const settings = withSetting(DEFAULT_SETTINGS, "shared_buffers", size);
  expect([pinLimit(settings), ringBuffers(settings), ioMaxConcurrency(settings)]).toEqual(expected);
});

test("the clock sweep spares a block that is used often", () => {
  const { fetch, counters } = rig(SIXTEEN_BUFFERS);
  fetch([0, 0, 0, 1, ...range(20, 100)]);
  const before = counters.heapReads;
  fetch([0]);
  expect(counters.heapReads).toBe(before);
  fetch([1]);
  expect(counters.heapReads).toBe(before + 1);
});

test("a pinned block is never a victim", () => {
  const { backend, heap, fetch, counters } = rig(SIXTEEN_BUFFERS);
  backend.readBuffer(heap, 0);
  fetch([...range(200, 100), 0]);
  expect(counters.heapHits).toBe(1);
});

test("a block that was resident at the start stays out once it is evicted", () => {
  const residency = { ...COLD, inSharedBuffers: (block: number) => block === 0 };
  const { fetch, counters } = rig(SIXTEEN_BUFFERS, { residency });
  fetch([0, ...range(40, 100), 0]);
  expect([counters.heapHits, counters.heapReads]).toEqual([1, 41]);
});

test("each kind of file has its own counters", () => {
  const { backend, counters } = rig();
  const index = backend.open("index", 10, COLD);
  const map = backend.open("visibilityMap", 10, COLD);
  for (const block of [0, 1, 1]) backend.readBuffer(index, block);
  for (const block of [0, 0, 0]) backend.readBuffer(map, block);
  expect(counters).toMatchObject({ indexReads: 2, indexHits: 1, visibilityMapReads: 1, visibilityMapHits: 2 });
});

test("the largest pool and the largest file cost only what is touched", () => {
  const { fetch, counters } = rig({ shared_buffers: 2 ** 30 - 1, "scanlens.page_cache": "8TB" }, { blocks: 2 ** 32 });
  const blocks = [2 ** 32 - 1, 2 ** 31 - 1, 2 ** 31 + 5, 5, ...range(100, 2 ** 32 - 200)];
  fetch([...blocks, ...blocks]);
  expect([counters.heapReads, counters.heapHits]).toEqual([104, 104]);
  expect(counters.fromReadAhead).toBeGreaterThan(90);
});

describe.each(IO_METHODS)("a second sequential scan under io_method = %s", (io_method) => {
  function hitsOfSecondScan(blocks: number) {
    const first = rig({ io_method }, { blocks });
    first.scan(range(blocks), "sequential");
    first.backend.end();
    const { scan, counters } = connect(first.server, first.heap);
    scan(range(blocks), "sequential");
    return counters.heapHits;
  }

  test("finds all of a table that is a quarter of the pool", () => {
    expect(hitsOfSecondScan(4096)).toBe(4096);
  });

  test("finds only a ring's worth of a larger one", () => {
    expect(hitsOfSecondScan(4097)).toBe(94);
  });
});
