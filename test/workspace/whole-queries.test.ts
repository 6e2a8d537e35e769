// What a user is told of queries beyond one scan. test/differential checks their figures against a server.
import { expect, test } from "vitest";
import { predict } from "../core";
import { prediction, read, scansOf } from "../script";

const SCHEMA = `
  CREATE TABLE users (id int PRIMARY KEY, tags text[], name text);
  INSERT INTO users SELECT i, '{a}', md5(i::text) FROM generate_series(1, 20000) i;
  CREATE TABLE posts (id int PRIMARY KEY, author int, at date);
  INSERT INTO posts SELECT i, 1 + floor(random() * 20000), date '2025-01-01' + i / 1000 FROM generate_series(1, 300000) i;
  CREATE INDEX ON posts (author);
  CREATE INDEX ON posts (at);
  CREATE INDEX ON users USING gin (tags);
  VACUUM ANALYZE;
  SET max_parallel_workers_per_gather = 0;`;

const of = (sql, settings) => prediction(SCHEMA + sql, settings);

test("the lens of a join gives the total and names the costliest scan", () => {
  const { lens, plan, summary } = of("SELECT * FROM users u JOIN posts p ON p.author = u.id WHERE u.id < 20");
  expect(lens).toMatch(/ · 2 scans, costliest [\w ]+ on posts · /);
  expect(plan.reduce((sum, { own }) => sum + own.reads, 0)).toBeCloseTo(summary.reads);
});

test("the diagnosis and the heap map of a join are those of its costliest scan", () => {
  const { diagnosis, heapMap } = of(
    "SELECT * FROM posts p JOIN users u ON u.id = p.author WHERE p.id % 1000 = 0 ORDER BY p.id DESC LIMIT 100",
  );
  expect(diagnosis.title).toBe("No read-ahead going backwards");
  expect(heapMap.closeUp.every(({ block }, at) => block === heapMap.tableBlocks - 1 - at)).toBe(true);
});

test("a view is planned as its query", () => {
  const query = "SELECT * FROM posts WHERE author = 7";
  expect(of(`CREATE VIEW v AS SELECT * FROM posts; ${query.replace("posts", "v")}`).summary).toEqual(of(query).summary);
});

test("a sort reports its temporary files, unless work_mem holds it", () => {
  const sql = "SELECT * FROM posts ORDER BY author + id";
  expect(of(sql).lens).toMatch(/spills [\d.]+ MB/);
  expect(of(sql, { work_mem: "64MB" }).summary.tempBytes).toBe(0);
});

test.for(["UPDATE posts SET at = at + 1 WHERE author = 7", "DELETE FROM posts WHERE author = 7"])(
  "%s has the reads of its scan",
  (sql) => {
    const { lens, plan } = of(sql);
    expect(lens).toMatch(/dirties \d+ pages/);
    expect(plan[1].reads).toBe(of("SELECT * FROM posts WHERE author = 7").summary.reads);
  },
);

test.for([
  ["SELECT * FROM users, my_function(id) f WHERE id < 5", /my_function/],
  ["SELECT * FROM users WHERE id ### 5", /###/],
])("%s is partial, and says what is missing", ([sql, missing]) => {
  const { lens, explain } = of(sql);
  expect(lens).toContain("partial");
  expect(explain.Partial).toMatch(missing);
});

test.for([
  ["LIST (k)", ["IN (0, 1)", "IN (2, 3)"], "k = 3", "Seq Scan  t1"],
  ["RANGE (k)", ["FROM (0) TO (2)", "FROM (2) TO (4)"], "k < 2", "Seq Scan  t0"],
  ["RANGE (k)", ["FROM (0) TO (2)", "FROM (2) TO (4)"], "k BETWEEN 1 AND 2", "Seq Scan  t0, Seq Scan  t1"],
  ["HASH (k)", ["WITH (MODULUS 2, REMAINDER 0)", "WITH (MODULUS 2, REMAINDER 1)"], "k = 3", "Seq Scan  t1"],
])("partitions by %s are pruned (%#)", ([strategy, bounds, where, scans]) => {
  const { explain } = prediction(`CREATE TABLE t (k int) PARTITION BY ${strategy};
    ${bounds.map((bound, at) => `CREATE TABLE t${at} PARTITION OF t FOR VALUES ${bound};`).join("")}
    INSERT INTO t SELECT i % 4 FROM generate_series(1, 40000) i; ANALYZE; SELECT * FROM t WHERE ${where}`);
  expect(scansOf(explain.Plan)).toBe(scans);
  expect(explain.Plan["Actual Rows"]).toBe(where === "k = 3" ? 10_000 : 20_000);
});

test("what is not modelled at all gets a reason", () => {
  const { queries } = read(`${SCHEMA} CREATE FOREIGN TABLE f (a int) SERVER s; SELECT * FROM f`);
  expect(predict(queries[0])).toEqual({ kind: "unsupported", reason: expect.stringMatching(/foreign table/) });
});

test("the subquery of NOT IN is planned for half of its rows, and so gets the scan that starts sooner", () => {
  const table = `CREATE TABLE b (id int PRIMARY KEY, up int NOT NULL, k int, v int, pad text);
    INSERT INTO b SELECT i, i / 47, floor(random() * 100), i % 500, repeat('x', 400) FROM generate_series(1, 11507) i;
    CREATE INDEX ON b (k, v); VACUUM ANALYZE b;`;
  const scans = (sql) => scansOf(prediction(table + sql).explain.Plan);
  const inner = "SELECT up FROM b WHERE v IN (475, 230, 418)";
  expect(scans(inner)).toContain("Bitmap Index Scan  b_k_v_idx");
  expect(scans(`SELECT * FROM b WHERE id NOT IN (${inner})`)).toContain("Index Scan Forward b_k_v_idx");
});
