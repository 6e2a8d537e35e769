// Peter Geoghegan's t_sparse, on a development branch of the index prefetching patch: 20,000 scattered pages, by io_uring.
import { expect, test } from "vitest";
import { prediction } from "../script";

const SCRIPT = `CREATE TABLE t (k int, pad text) WITH (fillfactor = 10);
  INSERT INTO t SELECT i, repeat('x', 700) FROM generate_series(1, 200000) i ORDER BY random();
  CREATE INDEX ON t (k); VACUUM ANALYZE t;
  SET enable_bitmapscan = off; SET enable_seqscan = off; SET enable_sort = off;
  SET scanlens.server = 'index-prefetch'; SET io_method = io_uring; SET shared_buffers = '16GB';
  SET scanlens.cache = indexes; SET scanlens.cpus = 32; SET scanlens.read_latency = '130us';
  SELECT * FROM t WHERE k BETWEEN 50001 AND 70000 ORDER BY k`;

const summaryAt = (concurrency, speed) =>
  prediction(SCRIPT, { effective_io_concurrency: concurrency, "scanlens.cpu_speed": speed }).summary;

test.for([
  ["16", 15.99, 288.5],
  ["100", 99.66, 128.5],
])(
  "where a read costs the host a third, a concurrency of %s gives the published figures",
  ([eic, distance, timeMs]) => {
    const summary = summaryAt(eic, "3");
    expect(summary.prefetchDistance / distance).toBeCloseTo(1, 1);
    expect(Math.abs(summary.timeMs / timeMs - 1)).toBeLessThan(0.1);
  },
);

test("on a slower host the scan stops waiting sooner, so the distance stays lower", () => {
  expect(summaryAt("100", "1").prefetchDistance).toBeLessThan(50);
});
