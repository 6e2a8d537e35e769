import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fitToPlan, fitToQuery } from "../../src/workspace/measured/fit-device";
import { MeasureError, compareMeasured, measurable, readPlans } from "../core";
import { pairNodes } from "../../src/workspace/measured/pairing";
import { DEVICE_PRESETS } from "../../src/settings/device";
import { prediction, read } from "../script";

const SCHEMA = `CREATE TABLE t AS SELECT (random() * 1e6)::int AS a, md5(i::text) AS b FROM generate_series(1, 1000000) i;
  CREATE INDEX idx ON t (a); VACUUM ANALYZE;`;
const RANGE = "SELECT * FROM t WHERE a BETWEEN 1000 AND 3000";
const queryOf = (sql, settings) => read(`${SCHEMA}\n${sql}`, settings).queries.at(-1);
const simulated = (sql, settings) => readPlans(JSON.stringify([prediction(`${SCHEMA}\n${sql}`, settings).explain]))[0];

const TEXT = `Sort  (cost=9.1..9.2 rows=20 width=8) (actual time=0.1..0.2 rows=19.00 loops=1)
  Buffers: shared hit=3 read=1900 dirtied=1, temp read=7 written=7
  I/O Timings: shared read=90.5, temp read=1.0
  ->  Bitmap Heap Scan on public.t  (cost=4.0..8.0 rows=2000 width=8) (actual time=0.1..0.1 rows=2010.00 loops=1)
        Recheck Cond: ((a >= 1000) AND (a <= 3000))
        Filter: (b <> '"x"'::text)
        Prefetch: avg=12.34 max=16 capacity=94
        Buffers: shared read=1900
        ->  Bitmap Index Scan on idx  (cost=0.0..4.0 rows=2000 width=0) (never executed)
Settings: random_page_cost = '1.1', search_path = 'a, b'
Planning:
  Buffers: shared hit=99
Execution Time: 120.5 ms`;
const JSON_PLAN = JSON.stringify(
  [{ Plan: { "Node Type": "Seq Scan", "Relation Name": "t", "Actual Rows": 5, "I/O Read Time": 2 } }],
  null,
  2,
);
const planText = (...lines) =>
  `${lines.map((line) => `${line} (actual rows=9 loops=1)`).join("\n")}\nExecution Time: 1 ms`;
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const logged = `duration: 120.5 ms  plan:\nQuery Text: SELECT "a" +\n1\n${TEXT}`;

describe("a pasted plan", () => {
  const [plan] = readPlans(TEXT);

  test("gives each node its own figures", () => {
    expect(plan).toMatchObject({
      timeMs: 120.5,
      settings: [
        ["random_page_cost", "1.1"],
        ["search_path", "a, b"],
      ],
      nodes: [
        { depth: 0, name: "Sort", estimatedRows: 20, rows: 19, hits: 3, reads: 1900, ioTimeMs: 90.5 },
        { depth: 1, name: "Bitmap Heap Scan", relation: "t", hits: 0, reads: 1900, prefetchDistance: 12.34 },
        { depth: 2, index: "idx", loops: 0, hits: 0 },
      ],
    });
  });

  test.for([
    ["CRLF and a byte order mark", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`],
    ["spaces from a web page", TEXT.replaceAll(" ", "\u00a0")],
    ["a first line that lost its indent", TEXT.replaceAll("\n", "\n ")],
    ["a prompt and Markdown", `\`\`\`\nshop=# explain analyze select 1;\n${TEXT}\n(12 rows)\n\`\`\``],
    ["pgAdmin's quotes", ["QUERY PLAN", ...TEXT.split("\n")].map(quoted).join("\n")],
    ["a CSV log", `2026-01-01,"u",LOG,00000,${quoted(logged)},,,"psql"`],
    ["a JSON log", JSON.stringify({ error_severity: "LOG", message: logged })],
    ["syslog", `db postgres[1]: LOG:  ${logged.replaceAll("\n", "#012#011")}`],
  ])("is the same with %s", ([, text]) => {
    expect(readPlans(text)).toEqual([{ ...plan, query: text.includes("duration") ? 'SELECT "a" +\n1' : undefined }]);
  });

  test("may have the I/O timings of 13 to 16", () => {
    for (const words of ["read=90.5", "shared/local read=90.5 write=1.0"])
      expect(readPlans(TEXT.replace("shared read=90.5", words))[0].nodes[0].ioTimeMs).toBe(90.5);
    for (const text of [JSON_PLAN, `"QUERY PLAN"\n${quoted(JSON_PLAN)}`])
      expect(readPlans(text)[0].nodes[0].ioTimeMs).toBe(2);
  });

  test.for([
    ["", "found no plan"],
    ["Seq Scan on t  (cost=0.00..1.00 rows=1 width=4)", "no measurements"],
    [JSON_PLAN.replace("Actual Rows", "Plan Rows"), "no measurements"],
    [JSON_PLAN.slice(0, -9), "cut short"],
  ])("%j is refused", ([text, message]) => expect(() => readPlans(text)).toThrow(message));

  test("is read or refused with a reason, however it is mangled", () => {
    const query = queryOf(RANGE);
    const debris = fc.oneof(
      fc.string({ unit: "binary", maxLength: 4 }),
      fc.constantFrom(...'" [ { ] } \\ -> + | \n null 1e999 -1 "Plans":[1], .'.split(" ")),
    );
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(30), debris), { maxLength: 6 });
    let read = 0;
    const property = fc.property(
      fc.constantFrom(TEXT, JSON_PLAN, logged, quoted(logged)),
      edits,
      (original, changes) => {
        const text = changes.reduce(
          (all, [at, cut, put]) => all.slice(0, at % (all.length + 1)) + put + all.slice((at % (all.length + 1)) + cut),
          original,
        );
        try {
          const [plan] = readPlans(text);
          plan.nodes.forEach(({ depth, rows, loops, hits, reads, ioTimeMs }, at) => {
            expect(depth).toBeLessThanOrEqual(at === 0 ? 0 : plan.nodes[at - 1].depth + 1);
            expect([rows, loops, hits, reads, ioTimeMs].every((value) => value >= 0 && value < Infinity)).toBe(true);
          });
          if (read++ % 40 === 0) expect(compareMeasured(query, plan).timeMs.predicted).toBeGreaterThan(0);
        } catch (error) {
          if (!(error instanceof MeasureError)) throw error;
        }
      },
    );
    fc.assert(property, { seed: 4, numRuns: 3000 });
    expect(read).toBeGreaterThan(1000);
  });

  test("may be very deep or very long", () => {
    const deep = `{"Plan":${'{"Node Type":"Limit","Actual Rows":1,"Plans":['.repeat(20000)}${"]}".repeat(20000)}}`;
    expect(readPlans(deep)[0].nodes).toHaveLength(20000);
    expect(readPlans(`${logged}\n`.repeat(3000))).toHaveLength(3000);
  });
});

describe("a comparison", () => {
  test("pairs the nodes of different plans by their tables, and says that they differ", () => {
    const { samePlan, nodes, notes } = compareMeasured(
      queryOf(`${RANGE} AND b <> '"x"'`, { enable_bitmapscan: "off" }),
      readPlans(TEXT)[0],
    );
    expect(nodes.map(({ measured, predicted }) => [measured?.label, predicted?.label])).toEqual([
      ["Sort", undefined],
      ["Bitmap Heap Scan on t", "Index Scan using idx on t"],
      ["Bitmap Index Scan on idx", undefined],
    ]);
    expect([samePlan, notes[0]]).toEqual([false, expect.stringContaining("another plan")]);
  });

  test("pairs joins of the same tables, whatever their method and order", () => {
    const nodes = (...lines) => readPlans(planText(...lines))[0].nodes;
    const measured = nodes("Hash Join", " -> Seq Scan on t a", " -> Hash", "   -> Seq Scan on t b");
    const predicted = nodes("Nested Loop", " -> Seq Scan on t b", " -> Memoize", "   -> Index Scan using idx on t a");
    const pairs = pairNodes(measured, predicted).map((pair) => [
      measured.indexOf(pair.measured),
      predicted.indexOf(pair.predicted),
    ]);
    expect(pairs).toEqual([
      [0, 0],
      [1, 3],
      [2, -1],
      [3, 1],
      [-1, 2],
    ]);
  });

  test.for([
    ["cold", "cold"],
    ["os", "in page cache"],
    ["100%", "100% cached"],
    ["60%", /^(5[7-9]|6[0-3])% cached/],
  ])("finds the cache state %s from the hits and the wait", ([cache, label]) => {
    const plan = simulated(RANGE, { "scanlens.cache": cache, io_method: "sync", enable_bitmapscan: "off" });
    const query = queryOf(RANGE, { io_method: "sync", enable_bitmapscan: "off" });
    expect(compareMeasured(query, plan).prediction.summary.cache).toMatch(label);
    const chosen = queryOf(`SET scanlens.cache = cold; ${RANGE}`);
    expect(compareMeasured(chosen, plan).prediction.summary.cache).toBe("cold");
  });

  test("leaves out what was not measured, and refuses another query's plan", () => {
    const { nodes, notes } = compareMeasured(queryOf("TABLE t"), readPlans(planText("Seq Scan on t"))[0]);
    expect(nodes[0].measured).toEqual({ label: "Seq Scan on t", rows: 9, loops: 1 });
    expect(notes).toEqual([expect.stringContaining("no buffer counts")]);
    expect(() => compareMeasured(queryOf(RANGE), readPlans(planText("Seq Scan on u"))[0])).toThrow("another query");
  });
});

describe("what is sent to a server", () => {
  test.for([
    ["EXPLAIN ANALYZE VERBOSE SELECT '$1 :a' FROM t", "SELECT '$1 :a' FROM t"],
    ["explain (buffers, analyze) (TABLE t)", "(TABLE t)"],
    ["EXPLAIN (SELECT a FROM t)", "(SELECT a FROM t)"],
    [
      "\\set x 'a''; DROP TABLE t; --$&'\nSELECT * FROM t WHERE b = :'x'",
      "SELECT * FROM t WHERE b =  'a''; DROP TABLE t; --$&' ",
    ],
  ])("%j", ([text, sql]) => expect(measurable(queryOf(text)).sql).toBe(sql));

  test.for([
    ["WITH gone AS (DELETE FROM t RETURNING a) SELECT * FROM gone, t", "only a SELECT"],
    ["SELECT * FROM (SELECT * FROM t FOR UPDATE) x", "only a SELECT"],
    ["EXPLAIN DELETE FROM t", "only a SELECT"],
    ["COPY (TABLE t) TO 'file'", "only a SELECT"],
    ["SELECT * FROM t WHERE", "syntax error"],
  ])("%j is refused", ([text, message]) => expect(() => measurable(queryOf(text))).toThrow(message));

  test.for([
    "INSERT INTO t SELECT * FROM t",
    "MERGE INTO t USING t s ON t.a = s.a WHEN MATCHED THEN DELETE",
    "WITH added AS (INSERT INTO t SELECT * FROM t RETURNING a) SELECT * FROM added",
    "CREATE TABLE u AS TABLE t",
    "CREATE MATERIALIZED VIEW u AS TABLE t",
    "SELECT * INTO u FROM t",
    "DECLARE c CURSOR FOR TABLE t",
    "EXPLAIN ANALYZE CREATE TABLE u AS TABLE t",
  ])("%j is refused, even where its reading part is predicted", (text) => {
    expect(() => measurable({ ...queryOf("TABLE t"), text })).toThrow("only a SELECT");
    for (const query of read(`CREATE TABLE t (a int, b text); ${text}`).queries)
      expect(() => measurable(query)).toThrow(MeasureError);
  });

  test("has the SETs that decide what the query means, and none that would lift a limit", () => {
    const sets = `SET statement_timeout = 0; SET transaction_read_only = off; SET search_path = "$user", "A b", public;
      SET TIME ZONE 'Asia/Tokyo'; SET app.tenant = 7;`;
    expect(measurable(queryOf(`${sets} TABLE t`)).script).toBe(
      `SET search_path = "$user", "A b", public;\nSET timezone = 'Asia/Tokyo';\nSET app.tenant = '7';\nTABLE t;`,
    );
    expect(measurable(queryOf("SET search_path = ''; TABLE t")).context).toEqual([]);
  });

  test("has only the settings that a session may change", () => {
    const query = queryOf("SET work_mem = '1MB'; SET shared_buffers = '1GB'; SET scanlens.cpus = 2; TABLE t");
    expect(measurable(query).settings).toEqual([["work_mem", "1MB"]]);
  });
});

describe("a device fitted to a plan", () => {
  const slow = { "scanlens.read_latency": "900us" };

  test.for(["on", "off"])("has the latency that the plan ran with, with bitmap scans %s", (enable_bitmapscan) => {
    const device = fitToQuery(queryOf(RANGE, { enable_bitmapscan }), simulated(RANGE, { ...slow, enable_bitmapscan }));
    expect(device.readLatencyUs / 900).toBeCloseTo(1, 1);
  });

  test.for([
    ["SELECT * FROM t WHERE a = 5", {}, "a fit needs 100"],
    [RANGE, { "scanlens.cache": "os" }, "page cache"],
    [RANGE, { enable_bitmapscan: "off" }, "not the predicted one"],
  ])("is refused for %s under %j", ([sql, settings, message]) => {
    expect(() => fitToQuery(queryOf(sql), simulated(sql, settings))).toThrow(message);
  });

  test("needs the query where reads overlap", () => {
    expect(() => fitToPlan(simulated(RANGE, slow), DEVICE_PRESETS.nvme)).toThrow("needs its query");
  });
});
