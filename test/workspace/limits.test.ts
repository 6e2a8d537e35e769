// Large input is ordinary, and input past a limit is refused by name.
import { expect, test } from "vitest";
import { advise, predict } from "../core";
import { prediction, read, tableOf } from "../script";
import { benchOf } from "./compare/bench";

const TABLE = "CREATE TABLE t (a int PRIMARY KEY, b text);\n";
const list = (count, item, separator = ", ") => Array.from({ length: count }, (_, at) => item(at)).join(separator);

test("a 50 MB dump with data", () => {
  const dump = `${TABLE}COPY t (a, b) FROM stdin;\n${list(500_000, (at) => `${at}\t${"x".repeat(98)}`, "\n")}\n\\.\n`;
  expect(dump.length).toBeGreaterThan(50 * 2 ** 20);
  expect(prediction(`${dump}SELECT * FROM t`).summary.rows).toBe(500_000);
});

test("a 1 MB INSERT", () => {
  const insert = `INSERT INTO t VALUES ${list(50_000, (at) => `(${at}, 'row ${at}')`)}`;
  expect(insert.length).toBeGreaterThan(2 ** 20);
  expect(tableOf(TABLE + insert).data.heap.rows).toBe(50_000);
});

test("an IN list of 5,000 values", () => {
  const { summary } = prediction(`${TABLE}SELECT * FROM t WHERE a IN (${list(5000, (at) => 1 + 150 * at)})`);
  expect(summary.rows).toBe(5000);
});

test.for([
  ["a statement", `SELECT * FROM t WHERE b = '${"x".repeat(5 * 2 ** 20)}'`, /limit of 4 MB/],
  ["an expression", `SELECT * FROM t WHERE a = ${"(1 + ".repeat(2000)}1${")".repeat(2000)}`, /nested/],
  ["subqueries", `${"SELECT * FROM (".repeat(100)}SELECT * FROM t${") s".repeat(100)}`, /nested|deep/],
  [
    "a join",
    `SELECT 1 FROM t ${list(40, (at) => `LEFT JOIN LATERAL (SELECT t.a OFFSET 0) t${at} USING (a)`, " ")}`,
    /30/,
  ],
])("%s past its limit is refused", ([, sql, reason]) => {
  expect(predict(read(TABLE + sql).queries[0])).toEqual({ kind: "unsupported", reason: expect.stringMatching(reason) });
});

test("a join of 30 tables is planned", () => {
  const { summary } = prediction(
    `${TABLE}SET enable_self_join_elimination = off; SELECT 1 FROM t ${list(29, (at) => `JOIN t t${at} USING (a)`, " ")} WHERE a = 5`,
  );
  expect(summary).toMatchObject({ rows: 1, costliest: { scans: 30 } });
});

test.for(['a"; drop table t; --', "<img onerror=x>", "=cmd()", "two\nlines */"])(
  "the name %j stays a name in advice",
  (name) => {
    const quoted = `"${name.replaceAll('"', '""')}"`;
    const schema = `CREATE TABLE t ();
    CREATE TABLE ${quoted} AS SELECT i AS id, floor(random() * 500) AS ${quoted} FROM generate_series(1, 200000) i;
    CREATE INDEX ON ${quoted} (${quoted}); ANALYZE;\n`;
    const query = `SELECT id FROM ${quoted} WHERE ${quoted} = 7`;
    const { remedies } = advise(benchOf(schema + query));
    expect(remedies.map(({ kind }) => kind)).toContain("cluster");
    for (const { sql } of remedies) {
      const { queries, messages } = read(`${schema}${sql}\nSELECT FROM t`);
      expect([messages, predict(queries.at(-1)).kind], sql).toEqual([[], "predicted"]);
    }
  },
);
