import { beforeAll, describe, expect, test } from "vitest";
import { predicted, read } from "../script";

/** 40,000 pages, or 312 MB. */
const TABLE = `
  CREATE TABLE t (rising int, scattered int, cyclic int, noisy int, pad text);
  INSERT INTO t SELECT i, (random() * 1e6)::int, i % 1000, i + (random() * 20000)::int, repeat('x', 260)
  FROM generate_series(1, 1000000) i;
  CREATE INDEX ON t (rising); CREATE INDEX ON t (scattered); CREATE INDEX ON t (cyclic); CREATE INDEX ON t (noisy);
  VACUUM ANALYZE t;
  SET max_parallel_workers_per_gather = 0;`;

const INDEX = "SET enable_seqscan = off; SET enable_bitmapscan = off;";
const SCANS = {
  sequential: "CREATE TABLE big AS SELECT i, repeat('x', 260) FROM generate_series(1, 12000000) i; SELECT * FROM big",
  bitmap: "SET enable_seqscan = off; SET enable_indexscan = off; SELECT * FROM t WHERE scattered < 40000",
  "index, rising": `${INDEX} SELECT * FROM t ORDER BY rising`,
  "index, backward": `${INDEX} SELECT * FROM t ORDER BY rising DESC`,
  "index, scattered": `${INDEX} SELECT * FROM t ORDER BY scattered`,
  "index, cyclic": `${INDEX} SELECT * FROM t ORDER BY cyclic`,
  "index, noisy": `${INDEX} SELECT * FROM t ORDER BY noisy`,
  "index, prefetched": `${INDEX} SET scanlens.server = 'index-prefetch'; SELECT * FROM t ORDER BY scattered`,
};

const CACHES = {
  "both caches hold the table": { shared_buffers: "1GB" },
  "shared buffers hold a third": { shared_buffers: "100MB" },
  "the page cache holds a third too": { shared_buffers: "16MB", "scanlens.page_cache": "100MB" },
};

describe.each(Object.entries(CACHES))("where %s", (_, settings) => {
  describe.each(Object.entries(SCANS))("an extrapolated scan agrees with the whole one: %s", (name, sql) => {
    let whole, windows;
    const off = (figure) => Math.abs(windows.summary[figure] / whole.summary[figure] - 1);

    beforeAll(() => {
      const query = read(TABLE + sql, settings).queries.at(-1);
      // These are cheap enough to be simulated whole unless the limit is lowered.
      const lowered = /bitmap|rising|backward/.test(name) ? { workLimit: 100_000 } : {};
      [whole, windows] = [{ workLimit: Infinity }, lowered].map((options) =>
        predicted(query, { ...options, previewPatch: false }),
      );
      expect([whole, windows].map(({ explain }) => /extrapolated/.test(explain.Assumptions.join()))).toEqual([
        false,
        true,
      ]);
    });

    test("within 3% on reads", () => expect(off("reads")).toBeLessThan(0.03));
    // A known miss: docs/performance.md has the cause.
    (name.includes("cyclic") && "scanlens.page_cache" in settings ? test.fails : test)("within 10% on time", () =>
      expect(off("timeMs")).toBeLessThan(0.1),
    );
  });
});

test("a long index scan that matches nothing reads its leaves and no heap block", () => {
  const [query] = read(`${TABLE} ${INDEX} CREATE INDEX ON t (rising, (cyclic * 2));
    SELECT * FROM t WHERE cyclic * 2 = 7`).queries;
  const [whole, windows] = [Infinity, 1000].map((workLimit) => predicted(query, { workLimit }));
  expect(windows.explain.Assumptions.join()).toMatch(/extrapolated/);
  expect(windows.buffers.heap).toMatchObject({ hits: 0, reads: 0 });
  expect(windows.summary.reads / whole.summary.reads).toBeCloseTo(1, 1.3);
});

test("a LIMIT whose first match lies far along the index is extrapolated up to it", () => {
  const [query] = read(`CREATE TABLE l (id bigint PRIMARY KEY, month int);
    INSERT INTO l SELECT i, 1 + (i - 1) / 100000000 FROM generate_series(1, 1200000000) i; VACUUM ANALYZE l;
    SET max_parallel_workers_per_gather = 0; SELECT * FROM l WHERE month = 12 ORDER BY id LIMIT 10`).queries;
  const [scan] = predicted(query, { previewPatch: false }).explain.Plan.Plans;
  expect(scan["Rows Removed by Filter"] / 1_100_000_000).toBeCloseTo(1, 2);
});
