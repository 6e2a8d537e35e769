import { describe, expect, test } from "vitest";
import { nodesOf, prediction } from "../script";

const tableOf = (rows) => `CREATE TABLE t (id int, k int, pad text);
  INSERT INTO t SELECT i, (random() * 1000)::int, repeat('x', 80) FROM generate_series(1, ${rows}) i;
  CREATE INDEX ON t (k);
  VACUUM ANALYZE;
  SET parallel_setup_cost = 0;`;
const SEQ_SCAN = "SELECT count(*) FROM t WHERE pad <> 'a'";
const BITMAP_SCAN = "SET enable_seqscan = off; SET enable_indexscan = off; SELECT max(pad) FROM t WHERE k < 4";

function run(sql, settings = {}, rows = 1e6) {
  const { explain, timings } = prediction(tableOf(rows) + sql, settings, { previewPatch: false });
  const scan = nodesOf(explain.Plan).find((node) => node["Relation Name"]);
  return { explain, scan, timings, timeMs: explain["Execution Time"] };
}

const alone = (sql, settings, rows) => run(sql, { ...settings, max_parallel_workers_per_gather: "0" }, rows);

describe.each(["sync", "worker", "io_uring"])("under io_method = %s", (io_method) => {
  test.each([SEQ_SCAN, BITMAP_SCAN])("the processes read each block once between them: %s", (sql) => {
    const [one, three] = [alone(sql, { io_method }), run(sql, { io_method })];
    expect(three.scan).toMatchObject({ "Parallel Aware": true, "Actual Loops": 3, "Shared Hit Blocks": 0 });
    expect(three.scan["Shared Read Blocks"]).toBe(one.scan["Shared Read Blocks"]);
  });

  test("they share a device that is at its cap, and EXPLAIN adds up their waits", () => {
    const settings = { io_method, "scanlens.device": "ebs-gp3" };
    const [one, three] = [alone(SEQ_SCAN, settings), run(SEQ_SCAN, settings)];
    expect(three.timeMs / one.timeMs).toBeCloseTo(1, 1);
    expect(three.scan["Shared I/O Read Time"] / three.timeMs).toBeGreaterThan(2.7);
  });
});

test("each process combines reads only within its own chunk of the table", () => {
  // The table has 15,385 blocks, so a chunk has 8, which is half of io_combine_limit.
  expect(run(SEQ_SCAN).explain["Read Calls"] / alone(SEQ_SCAN).explain["Read Calls"]).toBeGreaterThan(1.5);
});

test.each([
  [1, 1],
  [2, 2],
  [8, 3],
])("on %i cores, three processes scan a cached table %i times as fast", (cpus, speedUp) => {
  const settings = { io_method: "sync", "scanlens.cache": "os", "scanlens.cpus": String(cpus) };
  expect(alone(SEQ_SCAN, settings, 1e8).timeMs / run(SEQ_SCAN, settings, 1e8).timeMs).toBeCloseTo(speedUp, 1);
});

test("a leader that does not take part leaves the scan to its workers", () => {
  const settings = { io_method: "sync", "scanlens.cache": "os", parallel_leader_participation: "off" };
  expect(alone(SEQ_SCAN, settings, 1e8).timeMs / run(SEQ_SCAN, settings, 1e8).timeMs).toBeCloseTo(2, 1);
});

test("a LIMIT stops the workers, and they leave no buffer pinned", () => {
  const { scan } = run("SET parallel_tuple_cost = 0; SELECT * FROM t WHERE id % 1000 = 0 LIMIT 100");
  expect(scan["Parallel Aware"]).toBe(true);
  expect(scan["Shared Read Blocks"]).toBeGreaterThan(1500);
  expect(scan["Shared Read Blocks"]).toBeLessThan(2000);
});
