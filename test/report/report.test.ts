import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { formatBytes, formatTime } from "../../src/report/format";
import { TRUTH } from "../accuracy/score";
import { nodesOf, predicted, read } from "../script";

const contentsOf = (file) => readFileSync(`${TRUTH}/${file}`, "utf8");
const sets = (settings) =>
  Object.entries(settings)
    .map(([name, value]) => `SET ${name} = '${value}';`)
    .join("");

/** Predictions for [query, settings] pairs, over one of the ground truth's data sets. */
function predictAll(name, cases) {
  const statements = cases.map(([sql, settings = {}]) => `RESET ALL; ${sets(settings)} ${sql};`);
  return read(contentsOf(`${name}/setup.sql`) + statements.join("\n")).queries.map((query) => predicted(query));
}

test("nodes have the keys and the conditions that the server's have", () => {
  const cases = JSON.parse(contentsOf("shop/cases.json")).filter(({ group }) => group === "scan");
  const predictions = predictAll(
    "shop",
    cases.map(({ sql, settings }) => [sql, settings]),
  );
  const words = (node) =>
    Object.fromEntries(Object.entries(node).filter(([key, value]) => key !== "Plans" && typeof value !== "number"));
  cases.forEach(({ measured }, at) => {
    const [ours, real] = [predictions[at].explain.Plan, measured.Plan].map(nodesOf);
    expect(ours.map(words)).toEqual(real.map(words));
    real.forEach((node, index) => expect(Object.keys(ours[index])).toEqual(expect.arrayContaining(Object.keys(node))));
  });
});

test("the text is laid out as EXPLAIN's, and marked as simulated", () => {
  const [{ explainText }] = predictAll("shop", [["SELECT max(created_at) FROM orders o"]]);
  expect(explainText.replace(/\d+(\.\d+)?/g, "N").split("\n")).toEqual([
    "Result  (cost=N..N rows=N width=N) (actual rows=N loops=N)",
    "  Buffers: shared read=N",
    "  I/O Timings: shared read=N",
    "  InitPlan N",
    "    ->  Limit  (cost=N..N rows=N width=N) (actual rows=N loops=N)",
    "          Buffers: shared read=N",
    "          I/O Timings: shared read=N",
    "          ->  Index Only Scan Backward using orders_created on orders o  (cost=N..N rows=N width=N) (actual rows=N loops=N)",
    "                Heap Fetches: N",
    "                Index Searches: N",
    "                Buffers: shared read=N",
    "                I/O Timings: shared read=N",
    "Read Blocks Range: N to N",
    "Read Calls: N",
    "Device: requests=N bytes=N size=NkB",
    "Execution Time: N ms",
    "Simulated: PostgreSQL N, cold on NVMe, about N µs. A few reads, one after another.",
  ]);
});

describe("the diagnosis", () => {
  const [BITMAP, WHOLE] = ["SELECT * FROM m WHERE scattered < 5000", "SELECT * FROM m WHERE pad IS NULL"];
  const cases = [
    ["Nothing to read", "SELECT * FROM m WHERE false"],
    ["All in shared buffers", BITMAP, { "scanlens.cache": "warm" }],
    ["Bound by copying from the page cache", BITMAP, { "scanlens.cache": "os", io_method: "sync" }],
    [
      "Bound by CPU, not by the device",
      "SELECT count(*) FROM m WHERE few::text LIKE '%1%'",
      { enable_indexscan: "off", max_parallel_workers_per_gather: 0 },
    ],
    ["Scattered rows, one read at a time", BITMAP, { enable_bitmapscan: "off" }],
    ["Gaps defeat read-ahead", "SELECT * FROM m WHERE cyclic = 5", { enable_bitmapscan: "off" }],
    ["Index pages, one read at a time", "SELECT rising FROM m ORDER BY rising DESC LIMIT 100000"],
    ["Prefetching is off", BITMAP, { effective_io_concurrency: 0 }],
    ["Nothing can prefetch", BITMAP, { io_method: "sync", debug_io_direct: "data" }],
    ["Waiting for a free I/O worker", BITMAP],
    ["Waiting for a free I/O worker", BITMAP, { "scanlens.device": "ebs-io2" }],
    ["The hand-off costs more than the reads", BITMAP, { effective_io_concurrency: 1, "scanlens.cache": "os" }],
    [
      "Prefetching is at its limit",
      BITMAP,
      { io_method: "io_uring", effective_io_concurrency: 4, "scanlens.device": "ebs-io2" },
    ],
    ["At the device's IOPS limit", BITMAP, { io_method: "io_uring", "scanlens.device": "ebs-gp3" }],
    ["At the device's throughput limit", WHOLE, { "scanlens.device": "ebs-gp3" }],
  ];
  const predictions = predictAll(
    "layouts",
    cases.map(([, ...rest]) => rest),
  );

  test.for(cases.map(([title], at) => [title, at]))("%s", ([title, at]) => {
    expect(predictions[at].diagnosis.title).toBe(title);
    expect(predictions[at].diagnosis.text).not.toMatch(/NaN|undefined|Infinity|∞/);
  });
});

test("the chosen plan heads the candidates", () => {
  const [{ candidates }] = predictAll("layouts", [
    ["SELECT * FROM m WHERE scattered < 5000", { enable_seqscan: "off", max_parallel_workers_per_gather: "0" }],
  ]);
  expect(candidates.map(({ label, chosen, disabled }) => [label, chosen, disabled])).toEqual([
    ["Bitmap Heap Scan using m_scattered", true, false],
    ["Index Scan using m_scattered", false, false],
    ["Index Scan using m_few_scattered", false, false],
    ["Seq Scan", false, true],
  ]);
});

test("times have two significant digits, and sizes PostgreSQL's units", () => {
  expect([0.0774, 0.999, 153, 3456, 600_000].map(formatTime)).toEqual(["77 µs", "1 ms", "150 ms", "3.5 s", "10 min"]);
  expect([0, 8192, 50_872 * 8192].map(formatBytes)).toEqual(["0 bytes", "8 kB", "397 MB"]);
});
