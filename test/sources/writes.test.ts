// What a script's own writes leave behind. test/workloads/script-ageing holds the same mechanisms against a server.
import { describe, expect, test } from "vitest";
import { isNear, prediction, tableOf } from "../script";

/** 58 rows fill a page, and 40 fill one to 70%. */
const loaded = (rows = 58_000, options = "") => `
  CREATE TABLE t (id bigserial PRIMARY KEY, n int, pad text) ${options};
  INSERT INTO t (n, pad) SELECT 0, repeat('x', 96) FROM generate_series(1, ${rows}); VACUUM ANALYZE;`;
const ROOMY = loaded(40_000, "WITH (fillfactor = 70)");
const added = (rows) => `INSERT INTO t (n, pad) SELECT 1, repeat('x', 96) FROM generate_series(1, ${rows});`;

const planOf = (script, query, options) =>
  prediction(`${script}; ${query}`, { max_parallel_workers_per_gather: "0" }, options).explain.Plan;
const rowsWhere = (script, where) => planOf(script, `SELECT * FROM t WHERE ${where}`)["Actual Rows"];
const blocksOf = (script) => tableOf(script).data.heap.blocks;
const indexPages = (script) => tableOf(script).indexes.at(-1).statistics.pages;

/** The blocks of a key's versions, dead or alive. */
function blocksWith(script, id) {
  const { heap, column } = tableOf(script).data;
  const { valueAt } = column({ kind: "column", name: "id" });
  const rows = Array.from({ length: heap.rows }, (_, row) => row);
  return rows.filter((row) => Number(valueAt(row)) === id).map((row) => heap.blockOf(row));
}

describe("an UPDATE", () => {
  test("of one row is followed", () => {
    const script = `${loaded()} UPDATE t SET n = 7 WHERE id = 100`;
    expect([rowsWhere(script, "n = 7"), rowsWhere(script, "id = 100 AND n = 0")]).toEqual([1, 0]);
    expect(blocksWith(script, 100)).toEqual([1, 1000]);
  });

  test("is HOT where the page has room and no indexed column changes", () => {
    const script = `${ROOMY} UPDATE t SET n = 7 WHERE id % 4 = 0`;
    expect([blocksOf(script), indexPages(script)]).toEqual([1000, indexPages(ROOMY)]);
    expect([blocksWith(script, 20_020), rowsWhere(script, "n = 7")]).toEqual([[500], 10_000]);
  });

  test("that changes one index's column adds entries to every index, unless that index is a BRIN", () => {
    const script = (method) => `${ROOMY} CREATE INDEX ON t USING ${method} (n); UPDATE t SET n = 7 WHERE id % 4 = 0`;
    expect(blocksOf(script("btree"))).toBe(1000);
    expect(indexPages(script("btree")) / indexPages(ROOMY)).toBeCloseTo(2, 1);
    expect(indexPages(script("brin"))).toBe(indexPages(ROOMY));
  });

  test("uses the room of the rows that died before it", () => {
    const once = `${loaded()} UPDATE t SET n = 1 WHERE id % 2 = 0;`;
    expect([blocksOf(once), blocksOf(`${once} UPDATE t SET n = 1 WHERE id % 2 = 1`)]).toEqual([1500, 1500]);
  });

  test("computes generated columns anew", () => {
    const script = `${loaded()} ALTER TABLE t ADD m int GENERATED ALWAYS AS (n + 1) STORED; UPDATE t SET n = 7 WHERE id <= 9`;
    expect(rowsWhere(script, "m = 8")).toBe(9);
  });

  test("of a partition key is said not to be followed, and one of another column is followed", () => {
    const script = `CREATE TABLE t (id int, n int) PARTITION BY RANGE (id);
      CREATE TABLE early PARTITION OF t FOR VALUES FROM (0) TO (5000); CREATE TABLE late PARTITION OF t DEFAULT;
      INSERT INTO t SELECT i, 0 FROM generate_series(1, 10000) i;`;
    const { assumptions } = prediction(`${script} UPDATE t SET id = id + 5000; TABLE late`);
    expect(assumptions.map(({ text }) => text).join()).toContain("UPDATE on late is not followed");
    expect(rowsWhere(`${script} UPDATE t SET n = 1 WHERE id % 10 = 0`, "n = 1")).toBe(1000);
  });

  test("clears the all-visible bits of the pages that it touches, until a VACUUM", () => {
    const script = `${ROOMY} UPDATE t SET n = 7 WHERE id IN (41, 120);`;
    const bits = (text) => [0, 1, 2, 3].map((block) => tableOf(text).data.heap.isAllVisible(block));
    expect([bits(script), bits(`${script} VACUUM`)]).toEqual([[true, false, false, true], Array(4).fill(true)]);
  });
});

describe("after a DELETE", () => {
  const HEAD = `${loaded()} DELETE FROM t WHERE id <= 29000;`;
  const FIRST = "SELECT * FROM t ORDER BY id LIMIT 1";

  test("an index scan reads the dead entries' leaves but not their heap pages, and after a VACUUM neither", () => {
    const plan = planOf(HEAD, FIRST);
    expect(plan.Plans[0]["Dead Index Entries Skipped"]).toBe(29_000);
    expect(isNear(plan["Shared Read Blocks"], 29_000 / 366 + 3, 0)).toBe(true);
    expect(planOf(`${HEAD} VACUUM`, FIRST)["Shared Read Blocks"]).toBeLessThan(5);
    expect(isNear(indexPages(`${HEAD} VACUUM`), indexPages(loaded()), 0)).toBe(true);
  });

  test("VACUUM leaves the rows where they are, and gives back only a long empty tail", () => {
    expect([blocksOf(`${HEAD} VACUUM`), blocksWith(`${HEAD} VACUUM`, 29_001)]).toEqual([1000, [500]]);
    expect(blocksOf(`${loaded()} DELETE FROM t WHERE id > 29000; VACUUM`)).toBe(500);
    expect(blocksOf(`${loaded()} DELETE FROM t WHERE id > 55100; VACUUM`)).toBe(1000);
    expect(blocksOf(`${HEAD} VACUUM FULL`)).toBe(500);
  });

  test("VACUUM leaves dead entries in the indexes if under 2% of the pages have any", () => {
    const dead = (rows) => tableOf(`${loaded()} DELETE FROM t WHERE id <= ${rows}; VACUUM`).data.dead?.size;
    expect([dead(580), dead(5800)]).toEqual([580, undefined]);
  });

  test("new rows fill the room only once a VACUUM has found it, and the sequence goes on", () => {
    expect(blocksWith(HEAD + added(5800), 58_001)).toEqual([1000]);
    expect(blocksWith(`${HEAD} VACUUM; ${added(5800)}`, 58_001)).toEqual([0]);
    expect(blocksOf(`${HEAD} VACUUM; ${added(34_800)}`)).toBe(1100);
  });

  test("of all rows, the table can be filled again", () => {
    const script = `${loaded()} DELETE FROM t; VACUUM;`;
    expect([blocksOf(script), rowsWhere(script, "id > 0")]).toEqual([0, 0]);
    expect([blocksOf(script + added(5800)), rowsWhere(script + added(5800), "id > 58000")]).toEqual([100, 5800]);
  });

  test("the rows that are left keep their values together", () => {
    const script = `CREATE TABLE t AS SELECT i AS id, i % 7 AS a, i * 37 % 1000 AS b FROM generate_series(1, 70000) i;
      DELETE FROM t WHERE a < 3; VACUUM`;
    const wheres = ["a < 3", "id = 7003 AND a = 3 AND b = 111", "b = 111"];
    expect(wheres.map((where) => rowsWhere(script, where))).toEqual([0, 1, 40]);
  });
});

describe("ON CONFLICT", () => {
  const insert = (key, rows) =>
    `INSERT INTO t SELECT ${key} FROM generate_series(1, ${rows}) i ON CONFLICT DO NOTHING;`;

  test.for([
    ["taken", loaded() + insert("i + 50000", 10_000), 60_000],
    ["repeated", loaded() + insert("100000 + i % 1500", 10_000), 59_500],
    ["deleted", `${loaded()} DELETE FROM t WHERE id <= 700; ${insert("i", 10_000)}`, 58_000],
    ["NULL", `CREATE TABLE t (id int UNIQUE); ${insert("nullif(i % 2, 0)", 10_000)}`, 5001],
  ])("with keys that are %s", ([, script, rows]) => {
    expect(rowsWhere(script, "true")).toBe(rows);
  });

  test("DO UPDATE says what it leaves out", () => {
    const script = `${loaded()} INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 1; SELECT * FROM t`;
    const { summary, assumptions } = prediction(script);
    expect(summary.rows).toBe(58_000);
    expect(assumptions.map(({ text }) => text).join()).toContain("followed as DO NOTHING");
  });
});

describe("work", () => {
  const BUDGET = { maxWork: 60_000_000, previewPatch: false };
  const history = (count, statement) => Array.from({ length: count }, (_, at) => statement(at + 1)).join("\n");

  test("does not grow with the table", () => {
    const script = `${loaded(1e9)} UPDATE t SET n = 1 WHERE id > 9e8; DELETE FROM t WHERE id <= 5e8; VACUUM; ${added(1e6)} ANALYZE`;
    const rows = (where) => planOf(script, `SELECT * FROM t WHERE ${where}`, BUDGET)["Actual Rows"];
    expect([rows("id BETWEEN 499999991 AND 500000010"), rows("id BETWEEN 999999991 AND 1000000010")]).toEqual([10, 20]);
  });

  test.for([
    ["moved", loaded()],
    ["HOT", ROOMY],
  ])("is small for a history of 400 %s rows", ([, table]) => {
    const script = table + history(400, (at) => `UPDATE t SET n = ${at} WHERE id = ${at * 97};`);
    expect(planOf(`${script} ANALYZE`, "SELECT * FROM t WHERE n > 100", BUDGET)["Actual Rows"]).toBe(300);
  });

  test("is small for twenty rounds of churn", () => {
    const round = (at) =>
      `UPDATE t SET n = n + 1 WHERE id % 10 = ${at % 10}; DELETE FROM t WHERE id <= ${at * 500}; VACUUM; ${added(500)}`;
    const plan = planOf(`${loaded(10_000)} ${history(20, round)} ANALYZE`, "SELECT * FROM t WHERE n >= 0", BUDGET);
    expect(plan["Actual Rows"]).toBe(10_000);
  });

  test("past its limit is named", () => {
    const { summary, assumptions } = prediction(
      `${loaded()} ${history(501, (at) => `DELETE FROM t WHERE id = ${at};`)} SELECT * FROM t`,
    );
    expect(summary.rows).toBe(57_500);
    expect(assumptions.map(({ text }) => text).join()).toContain("Only the first 500 UPDATEs and DELETEs of t");
  });
});

test("a view follows its table through a rename, and a CTE of that name is left alone", () => {
  const script = `${loaded()} CREATE VIEW v AS SELECT t.id FROM t WHERE id <= 9;
    CREATE VIEW w AS WITH t AS (SELECT 1) SELECT * FROM t;
    ALTER TABLE t RENAME TO old; CREATE TABLE t AS SELECT 1 AS id`;
  expect(["TABLE v", "TABLE w"].map((query) => planOf(script, query)["Actual Rows"])).toEqual([9, 1]);
});
