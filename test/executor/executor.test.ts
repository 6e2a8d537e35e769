import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { predict } from "../core";
import { nodesOf, predicted, prediction, read } from "../script";

const tableWith = (rows) => `
  CREATE TABLE t AS SELECT i AS id, i % 50 AS cycle, floor(random() * 6)::int AS few, nullif((random() * ${rows})::int % 5000, 7) AS wide,
    repeat('p', 200) AS pad FROM generate_series(1, ${rows}) i;
  CREATE INDEX ON t (id); CREATE INDEX ON t (cycle DESC); CREATE INDEX ON t (few, wide); CREATE INDEX ON t (wide NULLS FIRST);
  VACUUM ANALYZE;`;

const only = (scan) =>
  ["seqscan", "indexscan", "bitmapscan"]
    .map((each) => `SET enable_${each} = ${each === scan ? "on" : "off"};`)
    .join("");

test("every way to scan finds the same rows, and accounts for every block and microsecond", () => {
  const comparison = (column, max) =>
    fc.oneof(
      fc
        .tuple(fc.constantFrom("<", "<=", "=", ">", ">="), fc.integer({ min: -1, max }))
        .map((parts) => `${column} ${parts.join(" ")}`),
      fc.array(fc.integer({ min: 0, max }), { minLength: 2, maxLength: 5 }).map((values) => `${column} IN (${values})`),
      fc.constantFrom(`${column} IS NULL`, `${column} IS NOT NULL`),
    );
  const row = fc
    .tuple(fc.constantFrom("<", ">="), fc.nat(6), fc.nat(5000))
    .map(([sign, a, b]) => `(few, wide) ${sign} (${a}, ${b})`);
  const condition = fc.oneof(
    comparison("id", 30_000),
    comparison("cycle", 50),
    comparison("few", 6),
    comparison("wide", 5000),
    row,
  );
  const order = fc.constantFrom("id", "id DESC", "cycle", "few, wide", "few DESC, wide DESC", "wide DESC NULLS LAST");
  const queries = fc.sample(fc.tuple(fc.array(condition, { minLength: 1, maxLength: 3 }), order), {
    seed: 1,
    numRuns: 80,
  });
  const statements = queries.flatMap(([conditions, keys]) =>
    ["seqscan", "indexscan", "bitmapscan"].map(
      (scan) => `${only(scan)} SELECT * FROM t WHERE ${conditions.join(" AND ")} ORDER BY ${keys};`,
    ),
  );
  const results = read(tableWith(30_000) + statements.join("\n")).queries.map((query) => predicted(query));
  const total = (parts) => Object.values(parts).reduce((sum, part) => sum + part, 0);
  results.forEach(({ query, summary, servedFrom, timings }, at) => {
    expect(summary.rows, `${summary.scan}: ${query}`).toBe(results[at - (at % 3)].summary.rows);
    expect(total(servedFrom)).toBe(summary.hits + summary.reads);
    expect(total(timings)).toBeCloseTo(summary.timeMs, 6);
  });
});

describe("cache states", () => {
  const scan = (cache) =>
    prediction(`${tableWith(100_000)} SELECT * FROM t WHERE id <= 60000`, {
      "scanlens.cache": cache,
      enable_seqscan: "off",
    });
  const cold = scan("cold");

  test.for([
    ["indexes", { heap: 1, index: 0, device: true }],
    ["40%", { heap: 0.6, index: 0, device: true }],
    ["os", { heap: 1, index: 1, device: false }],
    ["warm", { heap: 0, index: 0, device: false }],
  ])("%s", ([cache, { heap, index, device }]) => {
    const { buffers, summary, explain } = scan(cache);
    expect(buffers.heap.reads / cold.buffers.heap.reads).toBeCloseTo(heap, 1);
    expect(buffers.index.reads / cold.buffers.index.reads).toBe(index);
    expect(summary.hits + summary.reads).toBe(cold.summary.hits + cold.summary.reads);
    expect(explain["Device Requests"] > 0).toBe(device);
  });
});

describe("nodes", () => {
  const plan = (sql) => prediction(tableWith(100_000) + sql).explain;

  test("reads that a LIMIT leaves in flight count in the query, but not in its node", () => {
    const { Plan, "Read Calls": calls } = plan("SET io_method = sync; SELECT * FROM t LIMIT 1");
    expect(Plan["Shared Read Blocks"]).toBe(1);
    expect(calls).toBe(2);
  });

  test("a scan under LIMIT 0 is never executed", () => {
    expect(plan("SELECT * FROM t LIMIT 0").Plan.Plans[0]["Actual Loops"]).toBe(0);
  });

  test.for([
    ["WHERE id < 100 ORDER BY pad, cycle", "quicksort"],
    ["ORDER BY pad, cycle LIMIT 10", "top-N heapsort"],
    ["ORDER BY pad, cycle", "external merge"],
  ])("%s sorts by %s", ([clauses, method]) => {
    const { Plan, Assumptions } = plan(`SELECT * FROM t ${clauses}`);
    expect(nodesOf(Plan).find((node) => node["Node Type"] === "Sort")["Sort Method"]).toBe(method);
    expect(Assumptions.join().includes("Temporary files")).toBe(method === "external merge");
  });

  test("a bitmap that outgrows work_mem reads the same blocks, and rechecks their rows", () => {
    const [exact, lossy] = ["4MB", "64kB"].map(
      (size) => plan(`${only("bitmapscan")} SET work_mem = '${size}'; SELECT * FROM t WHERE wide < 300`).Plan,
    );
    expect(lossy["Shared Read Blocks"]).toBe(exact["Shared Read Blocks"]);
    expect(exact).toMatchObject({ "Lossy Heap Blocks": 0, "Rows Removed by Index Recheck": 0 });
    expect(lossy["Exact Heap Blocks"]).toSatisfy((pages) => pages > 512 && pages < 1024);
    expect(lossy["Rows Removed by Index Recheck"]).toBeGreaterThan(50_000);
  });

  test("a filter that cannot be evaluated is a stated assumption", () => {
    expect(plan("SELECT * FROM t WHERE mine(id) > 5").Assumptions.join()).toMatch(
      /cannot be evaluated, and is taken to keep 33%/,
    );
  });
});

describe("long scans", () => {
  test.for([
    ["seqscan", "SELECT * FROM t WHERE few = 1"],
    ["bitmapscan", "SELECT * FROM t WHERE few < 2"],
    ["indexscan", "SELECT * FROM t ORDER BY id DESC"],
    ["indexscan", "SELECT * FROM t ORDER BY wide NULLS FIRST LIMIT 500000"],
    ["indexscan", "SELECT * FROM t WHERE id % 1000 > 990 AND id > 100 AND pad > '' ORDER BY id LIMIT 9000"],
  ])("by %s, %s is extrapolated to nearly what it takes whole", ([scan, sql]) => {
    const [query] = read(tableWith(2_000_000) + only(scan) + sql, {
      "scanlens.page_cache": "64MB",
      shared_buffers: "32MB",
    }).queries;
    const [whole, windows] = [Infinity, 200_000].map((workLimit) => predicted(query, { workLimit }));
    expect([whole, windows].map(({ explain }) => explain.Assumptions.join().includes("extrapolated"))).toEqual([
      false,
      true,
    ]);
    expect(windows.summary.rows).toBe(whole.summary.rows);
    expect(Math.abs(windows.summary.reads / whole.summary.reads - 1)).toBeLessThan(0.03);
    expect(Math.abs(windows.summary.timeMs / whole.summary.timeMs - 1)).toBeLessThan(0.1);
  });

  test("ten billion rows are counted in closed form", () => {
    const script =
      "CREATE TABLE t AS SELECT i AS id FROM generate_series(1, 10000000000) i; SELECT * FROM t WHERE id > 7500000000";
    expect(prediction(script).explain.Plan).toMatchObject({
      "Actual Rows": 2.5e9,
      "Shared Read Blocks": Math.ceil(1e10 / 226),
    });
  });

  test("a simulation stops when it is cancelled", () => {
    let polls = 0;
    const [query] = read(`${tableWith(2_000_000)} TABLE t`).queries;
    expect(predict(query, { cancelled: () => ++polls > 3 })).toEqual({ kind: "cancelled" });
    expect(polls).toBe(4);
  });
});
