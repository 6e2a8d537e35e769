// What is inferred from the sizes and correlations of a dump.
import { describe, expect, test } from "vitest";
import { prediction } from "../script";

const literals = (values) => Object.entries(values).map(([name, value]) => `'${name}', '${value}'`);
const relation = (relname, values) =>
  `SELECT pg_restore_relation_stats(${literals({ schemaname: "public", relname, ...values })});\n`;
const attribute = (relname, attname, values) =>
  `SELECT pg_restore_attribute_stats(${literals({ schemaname: "public", relname, attname, inherited: "f", null_frac: 0, ...values })});\n`;
const evenly = (values, share = 1) => ({
  most_common_vals: `{${values}}`,
  most_common_freqs: `{${values.map(() => share / values.length)}}`,
});
const upTo = (count, step = 1) => Array.from({ length: count }, (_, at) => (at + 1) * step);
const YEAR = { avg_width: 8, n_distinct: -1, histogram_bounds: "{2025-01-01,2025-07-02,2026-01-01}" };
const planOf = (sql) => prediction(sql).explain.Plan;

describe("a table that deletes its oldest rows", () => {
  // 185 rows fill a page and 367 a leaf, so 200 pages and over 100 leaves are to spare. 100 more pages are new.
  const LOG =
    "CREATE TABLE log (id bigint PRIMARY KEY, at timestamptz);\n" +
    relation("log", { relpages: 1200, reltuples: 185000, relallvisible: 900 }) +
    relation("log_pkey", { relpages: 700, reltuples: 185000, relallvisible: 0 }) +
    attribute("log", "id", { avg_width: 8, n_distinct: -1, correlation: 0.04, histogram_bounds: "{1,185000}" }) +
    attribute("log", "at", { ...YEAR, correlation: 0.04 });
  const OLDEST = "SELECT * FROM log ORDER BY id LIMIT 1";

  test("begins its key's index with dead entries", () => {
    const { explain } = prediction(LOG + OLDEST);
    expect(explain.Plan["Shared Read Blocks"]).toBeCloseTo((200 * 185) / 367, -1);
    expect(explain["Read Blocks Range"][0]).toBeLessThan(10);
    expect(explain.Assumptions.join()).toContain("hold 37,000 of those");
  });

  test.for(["VACUUM log;", "VACUUM FULL log;", "CLUSTER log USING log_pkey;"])("has none after %s", (statement) => {
    const { explain } = prediction(LOG + statement + OLDEST);
    expect(explain.Plan["Shared Read Blocks"]).toBeLessThan(10);
    expect(explain.Assumptions.join()).not.toContain("of those");
  });

  test("has its newest rows on the pages that are not all-visible", () => {
    const fetches = (where) =>
      planOf(`${LOG}SET enable_bitmapscan = off; SELECT id FROM log WHERE ${where}`)["Heap Fetches"];
    expect(fetches("id > 180000")).toBeCloseTo(5000, -2);
    expect(fetches("id BETWEEN 100000 AND 105000")).toBe(0);
  });
});

test("days start afresh in each month, but the time that the months follow does not", () => {
  const dump =
    "CREATE TABLE t (month int, day int, at timestamptz); CREATE INDEX ON t (month, day); CREATE INDEX ON t (at);\n" +
    relation("t", { relpages: 2000, reltuples: 360000, relallvisible: 2000 }) +
    attribute("t", "month", { avg_width: 4, n_distinct: 12, correlation: 0.08, ...evenly(upTo(12)) }) +
    attribute("t", "day", { avg_width: 4, n_distinct: 30, correlation: 0.125, ...evenly(upTo(30)) }) +
    attribute("t", "at", { ...YEAR, correlation: 0.08 });
  expect(planOf(`${dump}SELECT * FROM t WHERE month = 3 AND day = 8`)["Shared Read Blocks"]).toBeLessThan(15);
  expect(planOf(`${dump}SELECT * FROM t ORDER BY at DESC LIMIT 100`)["Shared Read Blocks"]).toBeLessThan(7);
});

test("where nearly all values are listed, a join finds no rows for another, but a constant does", () => {
  const dump =
    "CREATE TABLE t (k int); CREATE INDEX ON t (k);\n" +
    relation("t", { relpages: 500, reltuples: 100000, relallvisible: 500 }) +
    attribute("t", "k", {
      avg_width: 4,
      n_distinct: 22,
      correlation: 0,
      ...evenly(upTo(20, 100), 0.996),
      histogram_bounds: "{1,2001}",
    });
  const absent = "(VALUES (150), (250), (1000)) v (k) WHERE EXISTS (SELECT FROM t WHERE t.k = v.k)";
  expect(planOf(`${dump}SELECT * FROM ${absent}`)["Actual Rows"]).toBe(1);
  expect(planOf(`${dump}SELECT * FROM t WHERE k = 150`)["Actual Rows"]).toBeGreaterThan(0);
});
