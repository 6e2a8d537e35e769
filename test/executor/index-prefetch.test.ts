import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { resolveDevice } from "../../src/settings/device";
import { settingsFrom } from "../../src/settings/settings";
import { nodesOf, predicted, read } from "../script";

const SCANS = {
  scattered: "SELECT * FROM t ORDER BY scattered LIMIT 2000",
  apart: "SELECT * FROM wide ORDER BY scattered LIMIT 2000",
  hundred: "SELECT * FROM t ORDER BY scattered LIMIT 100",
  three: "SELECT * FROM t ORDER BY scattered LIMIT 3",
  long: "SELECT * FROM t ORDER BY scattered LIMIT 12000",
  ascending: "SELECT * FROM t WHERE id <= 30000 ORDER BY id",
  descending: "SELECT * FROM t WHERE id <= 30000 ORDER BY id DESC",
  filtered: "SELECT * FROM t WHERE scattered < 3000 AND id % 10 = 0",
  list: "SELECT * FROM t WHERE scattered IN (5, 9000, 9001, 70000, 150000, 150002)",
  allVisible: "SELECT id FROM t WHERE id <= 30000",
  notVisible: "SELECT scattered FROM fresh ORDER BY scattered LIMIT 2000",
  partlyVisible: "SELECT id FROM grown ORDER BY id DESC",
  dense: "SELECT * FROM narrow ORDER BY id",
};
const LOAD =
  "SELECT i AS id, (i * 7919::bigint % 200003)::int AS scattered, repeat('x', 200) AS pad FROM generate_series";
const { queries } = read(`
  CREATE TABLE t AS ${LOAD}(1, 200000) i; CREATE INDEX ON t (id); CREATE INDEX ON t (scattered); VACUUM ANALYZE t;
  CREATE TABLE wide WITH (fillfactor = 10) AS
  SELECT i AS scattered, repeat('x', 1000) AS pad FROM generate_series(1, 200000) i ORDER BY random(); CREATE INDEX ON wide (scattered);
  CREATE TABLE fresh AS ${LOAD}(1, 200000) i; CREATE INDEX ON fresh (scattered); ANALYZE fresh;
  CREATE TABLE grown AS ${LOAD}(1, 30000) i; CREATE INDEX ON grown (id); VACUUM ANALYZE grown;
  INSERT INTO grown ${LOAD}(30001, 31000) i;
  CREATE TABLE narrow AS SELECT i AS id, 1 AS other FROM generate_series(1, 60000) i; CREATE INDEX ON narrow (id);
  SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET max_parallel_workers_per_gather = 0;
  ${Object.values(SCANS).join(";\n")}`);

function run(name, changes = {}, options = {}) {
  const query = queries[Object.keys(SCANS).indexOf(name)];
  const assignments = [...query.assignments, ...Object.entries(changes).map(([key, value]) => [key, String(value)])];
  const settings = settingsFrom(assignments);
  const prediction = predicted({ ...query, assignments, settings, device: resolveDevice(settings, () => "") }, options);
  return { ...prediction, scan: nodesOf(prediction.explain.Plan).at(-1) };
}

const V33 = { "scanlens.server": "index-prefetch" };
const DECEMBER = { "scanlens.server": "index-prefetch-2025" };
const NEON = { "scanlens.device": "neon" };
const RULES = ["second-leaf", "block-switches", "items", "reads", "always"];

test("prefetching changes no row, and a whole scan makes the same heap accesses", () => {
  const settings = fc.record({
    "scanlens.server": fc.constantFrom("index-prefetch", "index-prefetch-2025"),
    "scanlens.prefetch_start": fc.constantFrom(...RULES),
    "scanlens.cache": fc.constantFrom("cold", "warm", "os", "50%"),
    io_method: fc.constantFrom("sync", "worker", "io_uring"),
    effective_io_concurrency: fc.constantFrom(0, 1, 16, 1000),
    shared_buffers: fc.constantFrom("128kB", "16MB", "8GB"),
  });
  const accesses = ({ buffers: { heap }, summary }) => [summary.rows, heap.hits + heap.reads];
  const whole = fc.constantFrom("ascending", "descending", "filtered", "list", "partlyVisible", "dense");
  fc.assert(
    fc.property(whole, settings, (name, changes) => {
      expect(accesses(run(name, changes))).toEqual(
        accesses(run(name, { ...changes, enable_indexscan_prefetch: "off" })),
      );
    }),
    { seed: 3, numRuns: 80 },
  );
});

describe.for([
  ["v33", V33],
  ["December 2025", DECEMBER],
])("%s", ([, patch]) => {
  test.for([
    ["always", 0],
    ["block-switches", 3],
    ["items", 7],
    ["reads", 7],
    ["second-leaf", 366],
  ])("by the rule %s, %i blocks are read before the stream", ([rule, before]) => {
    const changes = { "scanlens.prefetch_start": rule, read_stream_threshold: 7, effective_io_concurrency: 0 };
    const { scan, buffers } = run("apart", {
      ...patch,
      ...changes,
      "scanlens.cache": "indexes",
      shared_buffers: "1GB",
    });
    expect(Math.abs(buffers.heap.reads - scan["I/O Count"] - before)).toBeLessThanOrEqual(1);
  });

  test("cached rows count as items, but not as reads", () => {
    const startsBy = (rule) => run("hundred", { ...patch, "scanlens.cache": "warm", "scanlens.prefetch_start": rule });
    expect(startsBy("items").summary.prefetchDistance).toBe(1);
    expect(startsBy("reads").prefetch.whyNot).toBe("needs no more than 10 heap reads");
  });

  test("a LIMIT leaves as many reads unused as were in flight", () => {
    const { prefetch, buffers } = run("apart", { ...patch, effective_io_concurrency: 10 });
    expect(prefetch.unusedBlocks).toBe(10);
    expect(buffers.heap.hits + buffers.heap.reads).toBe(2010);
  });

  test("enable_indexscan_prefetch turns it off", () => {
    const { lens, scan } = run("scattered", { ...patch, enable_indexscan_prefetch: "off" });
    expect(lens).toMatch(/no prefetch \(enable_indexscan_prefetch is off\) · unreleased patch$/);
    expect(scan).not.toHaveProperty("Prefetch Capacity");
  });

  test("a long scan is extrapolated to nearly what it takes whole", () => {
    const [whole, sampled] = [Infinity, 30_000].map((workLimit) =>
      run("long", { ...patch, io_workers: 3 }, { workLimit }),
    );
    expect(sampled.summary.timeMs / whole.summary.timeMs).toBeCloseTo(1, 0.7);
    expect(sampled.summary.prefetchDistance / whole.summary.prefetchDistance).toBeCloseTo(1, 0.7);
  });
});

describe("index-only scans", () => {
  test("get a stream from v33 only if they visit the heap", () => {
    expect(run("allVisible", V33).prefetch.whyNot).toBe("needs no heap block");
    expect(run("notVisible", V33).summary.prefetchDistance).toBeGreaterThan(15);
    expect(run("notVisible", DECEMBER).prefetch.whyNot).toBe("this patch leaves out index-only scans");
  });
});

test("December's patch gives up on a scan whose look-ahead has not got ahead by the 22nd leaf", () => {
  const blocksStreamed = (patch) => run("long", { ...patch, "scanlens.cache": "warm", shared_buffers: "1GB" }).timeline;
  expect(blocksStreamed(DECEMBER).at(-1).prefetchDistance).toBe(0);
  expect(blocksStreamed(V33).at(-1).prefetchDistance).toBeCloseTo(1);
});

test("the ring of 64 leaves bounds the distance, and December's patch then starts again from 1", () => {
  const deep = { io_method: "sync", effective_io_concurrency: 1000, shared_buffers: "8GB" };
  const [paused, restarted] = [V33, DECEMBER].map((patch) => run("dense", { ...patch, ...deep }).scan);
  const blocksInRing = Math.ceil((64 * 366) / 226);
  expect(paused["Max Prefetch Distance"]).toBeLessThanOrEqual(blocksInRing);
  expect(restarted["Max Prefetch Distance"]).toBeLessThanOrEqual(blocksInRing);
  expect(paused["Average Prefetch Distance"]).toBeGreaterThan(1.3 * restarted["Average Prefetch Distance"]);
});

describe("Neon", () => {
  test.for([
    ["scattered", "enable_indexscan_prefetch"],
    ["allVisible", "enable_indexonlyscan_prefetch"],
  ])("prefetches for the %s scan unless %s is off", ([name, setting]) => {
    const [on, off] = ["on", "off"].map((value) => run(name, { ...NEON, [setting]: value }));
    expect(on.summary.reads).toBe(off.summary.reads);
    expect(on.summary.prefetchDistance).toBeGreaterThan(14);
    expect(on.device.requests - off.device.requests).toBeLessThanOrEqual(16);
    expect(off.summary.timeMs / on.summary.timeMs).toBeGreaterThan(5);
    expect(on.diagnosis.title).toBe("Prefetching is at its limit");
  });
});

test("17 reads a leaf again to step left from it", () => {
  const indexHits = (server) => run("descending", { "scanlens.server": server }).buffers.index.hits;
  expect(indexHits("17") - indexHits("18")).toBe(Math.floor(30_000 / 366));
});

describe("the report", () => {
  test("says on a released server what the patch would do, where that matters", () => {
    const { lens, prefetch, summary, explainText } = run("scattered");
    expect(lens).toMatch(/no prefetch \(unreleased patch: distance 1\d, \d(\.\d)?× faster\)/);
    expect(explainText).toContain("Prefetch: none (unreleased patch: distance");
    expect(prefetch.patch.speedUp).toBe(summary.timeMs / run("scattered", V33).summary.timeMs);
    for (const quiet of [run("three"), run("ascending"), run("scattered", {}, { previewPatch: false })])
      expect(quiet.lens).toMatch(/ · no prefetch( · |$)/);
  });

  test("says why a patch does not prefetch", () => {
    expect(run("hundred", DECEMBER).lens).toContain("no prefetch (ends within the first leaf page)");
    expect(run("three", V33).lens).toContain("no prefetch (ends within 3 heap blocks)");
  });

  test.for([
    ["effective_io_concurrency", { io_method: "io_uring", effective_io_concurrency: 4 }],
    ["pin limit", { io_method: "sync", effective_io_concurrency: 64, shared_buffers: "32MB" }],
    ["workers", { io_workers: 2 }],
    ["device", { io_method: "io_uring", "scanlens.device": "ebs-gp3" }],
    [undefined, { io_method: "io_uring", "scanlens.cache": "os" }],
  ])("names %s as what capped the distance", ([cap, changes]) => {
    const { prefetch } = run("scattered", { ...V33, ...changes });
    expect(prefetch.cap).toBe(cap);
    expect(prefetch.text).not.toMatch(/NaN|undefined/);
  });

  test("marks where prefetching began", () => {
    const { prefetch, timeline } = run("scattered", DECEMBER);
    const first = timeline.find(({ prefetchDistance }) => prefetchDistance > 0);
    expect(first.timeMs / prefetch.startMs).toBeCloseTo(1, 1);
    expect(prefetch.startMs).toBeGreaterThan(366 * 0.06);
  });
});
