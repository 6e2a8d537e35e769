import { describe, expect, test } from "vitest";
import { IN_PAGE_CACHE, IO_METHODS, range, record, rig, sizes } from "./rig";

describe.each(IO_METHODS)("single reads under io_method = %s", (io_method) => {
  test.each([
    [128, [16, 32, 16, 32, 32, 64, 64, 128, 128, 128]],
    [512, [32, 64, 96, 64, 128, 128, 256, 256, 512, 512, 512]],
  ])("with read_ahead_kb %i the windows ramp up to the limit, trimmed to folio boundaries", (limit, windowsKb) => {
    const seen = record();
    rig({ io_method, "scanlens.read_ahead_kb": limit }).fetch(range(400));
    const kb = sizes(seen.requests()).map((blocks) => 8 * blocks!);
    expect(kb.slice(0, windowsKb.length)).toEqual(windowsKb);
  });

  test("entering in the middle of a file costs one plain read first", () => {
    const seen = record();
    rig({ io_method }).fetch(range(3, 999));
    expect(seen.requests().flat().slice(0, 4)).toEqual([999, 1, 1000, 2]);
  });

  test("one to two windows lie ahead of a steady reader", () => {
    const { fetch, counters } = rig({ io_method });
    fetch(range(200));
    for (const block of range(40, 200)) {
      fetch([block]);
      const ahead = counters.deviceBytes / 8192 - block;
      expect(ahead > 16 && ahead <= 32).toBe(true);
    }
  });

  test("going backwards gets no read-ahead", () => {
    const { fetch, counters } = rig({ io_method });
    fetch(range(500, 5000, -1));
    expect(counters).toMatchObject({ deviceRequests: 500, deviceBytes: 500 * 8192, fromDevice: 500 });
  });

  test("direct I/O gets none either way", () => {
    const { fetch, counters } = rig({ io_method, debug_io_direct: "data" }, { residency: IN_PAGE_CACHE });
    fetch(range(500));
    expect(counters).toMatchObject({ deviceRequests: 500, fromDevice: 500, pageCacheUs: 0 });
  });
});

test("two cached blocks just before a miss start a window, and one does not", () => {
  const seen = record();
  rig().fetch([101, 100, 500, 102, 201, 600, 202]);
  expect(seen.requests().flat()).toEqual([101, 1, 100, 1, 500, 1, 102, 3, 201, 1, 600, 1, 202, 1]);
});

test("a window skips cached blocks, and stops at the end of the file", () => {
  const seen = record();
  const residency = { inSharedBuffers: () => false, inPageCache: (block: number) => block === 3 };
  rig({}, { blocks: 5, residency }).fetch(range(5));
  expect(seen.requests().flat()).toEqual([0, 2, 2, 1, 4, 1]);
});

test("a scan that skips single blocks still touches the marker's large folio", () => {
  const { fetch, counters } = rig();
  fetch([...range(64), ...range(800, 65, 2)]);
  expect(counters.fromDevice).toBe(1);
});

test.each(IO_METHODS)("read_ahead_kb = 0 fetches one page at a time, whatever %s asks for", (io_method) => {
  const seen = record();
  const { scan, backend, counters } = rig({ io_method, "scanlens.read_ahead_kb": 0 });
  scan(range(64), "sequential");
  expect(seen.requests().sort(([a], [b]) => a - b)).toEqual(range(128, 0, 0.5).map((start) => [start, 0.5]));
  expect(counters).toMatchObject({ fromDevice: 64, deviceBytes: 64 * 8192 });
  if (io_method === "sync") expect(backend.nowUs).toBeGreaterThan(128 * 60);
});

test("read_ahead_kb = 0 leaves advice its whole blocks", () => {
  const { scan, counters } = rig({ io_method: "sync", "scanlens.read_ahead_kb": 0 });
  scan(range(200, 0, 10));
  expect(counters.deviceRequests).toBeLessThan(205);
});

test("advice fetches its own blocks and starts no read-ahead", () => {
  const { scan, counters } = rig({ io_method: "sync" });
  const pairs = range(100, 1000, 10).flatMap((block) => [block, block + 1]);
  scan([100, 200, 300, ...pairs]);
  expect(counters).toMatchObject({ deviceBytes: 203 * 8192, fromDevice: 3, fromReadAhead: 200 });
});

test("workers with a descriptor each still keep one read-ahead going", () => {
  const { scan, counters } = rig({ io_method: "worker", "scanlens.read_ahead_kb": 512 }, { blocks: 6400 });
  scan(range(6400), "sequential");
  expect(counters.deviceRequests).toBeLessThan(6400 / 64 + 10);
});

test.each([
  ["sync", 2],
  ["worker", 3],
])("under %s a marker behind a page in flight waits, which leaves %i windows in flight", (io_method, depth) => {
  const { scan, backend, counters } = rig({ io_method, "scanlens.read_latency": "2ms" }, { blocks: 6400 });
  scan(range(6400), "sequential");
  expect(counters.deviceResponseUs / backend.nowUs).toBeCloseTo(depth, 0);
});

describe("single reads of a 160 MB file, against Linux 7.3 on ext4 with read_ahead_kb 512", () => {
  function draws() {
    let state = 1;
    return () => (state = (state * 48271) % 2147483647) / 2147483647;
  }

  type Pattern = (random: () => number) => number[];
  const runs =
    (count: number, blocks: number): Pattern =>
    (random) =>
      range(count).flatMap(() => range(blocks, Math.floor(19_000 * random())));

  // The requests that the block device counted, and the blocks in the page cache afterwards, with one pread a block.
  test.each<[string, Pattern, number, number]>([
    ["forwards", () => range(8000), 132, 8064],
    ["backwards", () => range(4000, 9000, -1), 4000, 4000],
    ["30% of the blocks", (random) => range(8000).filter(() => random() < 0.3), 148, 8037],
    ["10% of the blocks", (random) => range(16_000).filter(() => random() < 0.1), 1572, 2249],
    ["at random", (random) => range(6000).map(() => Math.floor(8000 * random())), 4433, 5091],
    ["rising with jitter", (random) => range(16_000).map((i) => Math.floor(100 + i / 2 + 8 * random())), 132, 8092],
    [
      "rising with much jitter",
      (random) => range(16_000).map((i) => Math.floor(100 + i / 2 + 100 * random())),
      278,
      8178,
    ],
    ["falling with jitter", (random) => range(16_000).map((i) => Math.floor(9000 - i / 2 - 8 * random())), 7088, 7602],
    ["20 interleaved ramps", () => range(8000).map((i) => (i % 20) * 900 + Math.floor(i / 20)), 344, 9928],
    ["runs of 4", runs(1000, 4), 2329, 9624],
    ["runs of 20", runs(200, 20), 873, 7486],
  ])("%s", (_, pattern, requests, blocks) => {
    const { fetch, counters } = rig({ "scanlens.read_ahead_kb": 512 }, { blocks: 20_480 });
    fetch([...new Set(pattern(draws()))]);
    expect(Math.abs(counters.deviceRequests / requests - 1)).toBeLessThan(0.2);
    expect(Math.abs(counters.deviceBytes / 8192 / blocks - 1)).toBeLessThan(0.05);
  });
});

test.each([
  ["8MB", { fromPageCache: 1000, fromDevice: 1000 }],
  ["4MB", { fromPageCache: 0, fromDevice: 2000 }],
])("a page cache of %s, read through twice with 1,000 blocks", (size, expected) => {
  const { fetch, counters } = rig({ shared_buffers: 16, "scanlens.page_cache": size });
  fetch([...range(1000, 10, 10), ...range(1000, 10, 10)]);
  expect(counters).toMatchObject(expected);
});

test("a storage service has no page cache, and serves a page at a time", () => {
  const { scan, counters } = rig({ "scanlens.device": "aurora" }, { residency: IN_PAGE_CACHE });
  scan(range(100), "sequential");
  expect(counters).toMatchObject({ readCalls: 10, deviceRequests: 100, fromDevice: 100 });
});
