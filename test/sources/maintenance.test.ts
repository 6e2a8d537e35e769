// VACUUM and CLUSTER act on a table as its hints describe it.
import { describe, expect, test } from "vitest";
import { prediction, tableOf } from "../script";

const CREATE = "CREATE TABLE t (id int PRIMARY KEY, k int, pad text); CREATE INDEX by_k ON t (k);\n";
const LOAD = "INSERT INTO t SELECT i, i / 100, 'x' FROM generate_series(1, 200000) i; VACUUM ANALYZE t;\n";
const RESTORE = `SELECT pg_restore_relation_stats('schemaname', 'public', 'relname', 't',
  'relpages', '1082'::integer, 'reltuples', '200000'::real, 'relallvisible', '1082'::integer);\n`;
const HALF = "-- scanlens: t all_visible=50%\n";
const SCATTER = "-- scanlens: t.k distinct=2000 layout=scattered\n";
const CLUSTER = "CLUSTER t USING by_k; VACUUM ANALYZE t;\n";

const visibleShare = (script, name = "t") => {
  const { heap } = tableOf(script, name).data;
  return Number((heap.allVisibleBlocks / heap.blocks).toFixed(1));
};
const reads = (script, where = "k BETWEEN 700 AND 709") =>
  prediction(`${script}SELECT * FROM t WHERE ${where}`).summary.reads;

describe.each([
  ["assumed", `${CREATE}-- scanlens: t rows=200k\n`],
  ["loaded", CREATE + LOAD],
  ["restored", CREATE + RESTORE],
])("with %s rows", (_, table) => {
  test("of a VACUUM and an all_visible hint, the lower one holds", () => {
    expect(visibleShare(`${table}${HALF}VACUUM t`)).toBe(1);
    expect(visibleShare(`${table}${HALF}UPDATE t SET k = 1 WHERE id = 1; ${CLUSTER}`)).toBe(1);
    expect(visibleShare(`${table}${HALF}VACUUM t;\n${HALF}`)).toBe(0.5);
    expect(visibleShare(`${table}${HALF}ANALYZE t`)).toBe(0.5);
  });

  test("of a CLUSTER and a layout hint, the lower one holds", () => {
    expect(reads(table + SCATTER)).toBeGreaterThan(500);
    expect(reads(table + SCATTER + CLUSTER)).toBeLessThan(20);
    expect(reads(table + SCATTER + CLUSTER + SCATTER)).toBeGreaterThan(500);
    expect(reads(`${table}${SCATTER}${CLUSTER}-- scanlens: t.k distinct=1000\n`)).toBeLessThan(40);
  });

  test("CLUSTER keeps the values, and scatters the other columns", () => {
    const ordered = `${table}${SCATTER}-- scanlens: t.id layout=ascending\n`;
    const rows = (script) => prediction(`${script}SELECT * FROM t WHERE k BETWEEN 700 AND 709`).summary.rows;
    expect(rows(ordered + CLUSTER)).toBe(rows(ordered));
    expect(reads(ordered, "id < 1000")).toBeLessThan(20);
    expect(reads(ordered + CLUSTER, "id < 1000")).toBeGreaterThan(500);
  });

  test("a table can be clustered by its reference to itself", () => {
    const tree = `${table}ALTER TABLE t ADD FOREIGN KEY (k) REFERENCES t (id);\n${SCATTER}`;
    expect(reads(tree + CLUSTER, "k < 120")).toBeLessThan(reads(tree, "k < 120") / 2);
  });
});

test("a hint above a load outlasts that load's VACUUM, and no other", () => {
  expect(visibleShare(HALF + CREATE + LOAD)).toBe(0.5);
  expect(visibleShare(`${HALF}${CREATE}${LOAD}VACUUM t`)).toBe(1);
});

test("a partition is vacuumed and clustered apart from the others, under its parent's hints", () => {
  const script = `CREATE TABLE t (id int, k int, pad text) PARTITION BY RANGE (id);
    CREATE TABLE a PARTITION OF t FOR VALUES FROM (0) TO (100000);
    CREATE TABLE b PARTITION OF t FOR VALUES FROM (100000) TO (200000);
    CREATE INDEX ON t (k);\n-- scanlens: t rows=200k\n${HALF}${SCATTER}CLUSTER a USING a_k_idx; VACUUM a;\n`;
  expect(["a", "b"].map((name) => visibleShare(script, name))).toEqual([1, 0.5]);
  expect(reads(script, "k < 10 AND id < 100000")).toBeLessThan(20);
  expect(reads(script, "k < 10 AND id >= 100000")).toBeGreaterThan(200);
});
