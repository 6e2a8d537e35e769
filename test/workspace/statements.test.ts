// No statement is passed over in silence, and valid SQL is not called wrong.
import { describe, expect, test } from "vitest";
import { predict } from "../core";
import { inMigrationOrder } from "../../src/sql/migrations";
import { predicted, prediction, read, tableOf } from "../script";

const SCHEMA = `-- scanlens: j rows=1000
CREATE TYPE cap AS ENUM ('a', 'b');
CREATE TABLE j (id bigint PRIMARY KEY, tried text[], caps cap[] NOT NULL, name text, n int, at timestamptz, seen timestamp);
CREATE TABLE log (id bigint, name text);
CREATE FUNCTION to_iv(text) RETURNS interval LANGUAGE sql AS 'SELECT $1::interval';
CREATE FUNCTION some_j(int) RETURNS SETOF j LANGUAGE sql STABLE AS 'SELECT * FROM j WHERE id < $1';
CREATE FUNCTION pairs(a int) RETURNS TABLE (x int, y date) LANGUAGE sql RETURN (1, current_date);
CREATE FUNCTION count_j() RETURNS bigint LANGUAGE sql BEGIN ATOMIC SELECT count(*) FROM j; END;
CREATE FUNCTION twice() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN RETURN 2 * count_j(); END $$;
CREATE MATERIALIZED VIEW totals AS SELECT n, count(*) AS total, max(at) FROM j GROUP BY n WITH NO DATA;
`;
const only = (sql) => {
  const { queries, messages } = read(SCHEMA + sql);
  expect(messages).toEqual([]);
  expect(queries).toHaveLength(1);
  return queries[0];
};

test.for([
  ["UPDATE j SET tried = tried[2:] WHERE id = 1", "Index Scan"],
  ["DELETE FROM j WHERE ctid IN (SELECT ctid FROM j WHERE n = 1 LIMIT 100)", "Seq Scan"],
  ['SELECT * FROM j ORDER BY name COLLATE "C" LIMIT 5', "Seq Scan"],
  ["SELECT * FROM j ORDER BY id LIMIT coalesce(sqlc.narg('lim')::int, 50)", "Index Scan"],
  ["SELECT * FROM j ORDER BY id LIMIT nullif($1::int, 0)", "Index Scan"],
  ["SELECT * FROM j ORDER BY id LIMIT least($1, 100) OFFSET $2 * $1", "Index Scan"],
  ["WITH l AS (SELECT id FROM j WHERE n = 1 LIMIT 5 FOR UPDATE) DELETE FROM j WHERE id IN (SELECT id FROM l)", "Scan"],
  ["SELECT sqlc.embed(j) FROM j WHERE id = $1", "Index Scan"],
  ["SELECT * FROM j WHERE at > now() - interval $1", "Seq Scan"],
  ["SELECT * FROM j WHERE id IN ($1 /*, ... */)", "Index Scan"],
  ["SELECT * FROM j WHERE id = {{id}}", "Index Scan"],
  ["SELECT * FROM j WHERE id = {{ id }} AND n = ${n} AND name = #{name}", "Index Scan"],
  ["SELECT * FROM j WHERE $1::cap = ANY (caps)", "Seq Scan"],
  ["SELECT * FROM j WHERE seen <= now() - to_iv(name)", "Seq Scan"],
  ["SELECT * FROM totals WHERE total > 5 AND max < now()", "Seq Scan"],
  ["INSERT INTO log SELECT id, name FROM j WHERE id = $1", "Index Scan"],
  ["WITH x AS (SELECT id, name FROM j WHERE n = $1) INSERT INTO log SELECT * FROM x", "Seq Scan"],
  ["EXPLAIN INSERT INTO log SELECT id FROM j", "Seq Scan"],
  ["PREPARE p AS INSERT INTO log SELECT id, name FROM j WHERE id = $1", "Index Scan"],
  ["MERGE INTO j USING (VALUES ($1::int)) v (id) ON j.id = v.id WHEN MATCHED THEN DELETE", "Index Scan"],
  ["CREATE TABLE copy AS SELECT * FROM j WHERE id = 1", "Index Scan"],
  ["REFRESH MATERIALIZED VIEW totals", "Seq Scan"],
  ["COPY j (id, name) TO STDOUT", "Seq Scan"],
  ["SELECT s.seen FROM j, LATERAL some_j(j.id) s WHERE j.id = 3", "Scan"],
  ["SELECT x, y + 1, ordinality FROM j, pairs(n) WITH ORDINALITY", "Seq Scan"],
  ["SELECT count_j()", "Scan"],
  ["SELECT twice() FROM j WHERE id = 1", "Scan"],
  ["SELECT * FROM j WHERE ctid > '(5,0)'", "Tid Range Scan"],
  ["DELETE FROM j WHERE ctid = ANY (ARRAY(SELECT ctid FROM j LIMIT 5))", "Scan"],
])("%s is predicted in full", ([sql, scan]) => {
  const { summary } = predicted(only(sql));
  expect(summary.scan).toContain(scan);
  expect(summary.partial).toBeUndefined();
  expect(summary.reads).toBeGreaterThan(0);
});

test.for([
  ["SELECT * FROM j WHERE seen <= now() - not_in_the_schema(name)", "not_in_the_schema is not known"],
  ["SELECT (j).name, tried[1][1], f(a => 1, b => n) FROM j WHERE id = 1", "f is not known"],
  ["SELECT * FROM j, unknown(n) WITH ORDINALITY", "unknown"],
])("%s is predicted in part, and says what is missing", ([sql, missing]) => {
  expect(predicted(only(sql)).summary.partial).toContain(missing);
});

test.for([
  ["UPDATE j SET WHERE id = 1", "syntax error"],
  ["INSERT INTO log SELEC * FROM j", "syntax error"],
  ["SELCT * FROM j", "syntax error"],
  ["EXECUTE nothing (1)", 'prepared statement "nothing" does not exist'],
])("%s is a query with a reason", ([sql, reason]) => {
  expect(predict(only(sql)).reason).toContain(reason);
});

test("every statement is a query, is passed over with a reason, or sets the scene", () => {
  const { queries, passedOver, setupStatements } = read(`CREATE TABLE t (a int); INSERT INTO t VALUES (1);
    INSERT INTO t VALUES ($1) ON CONFLICT DO NOTHING; SELECT pg_advisory_lock($1); SELECT setseed(0); TABLE t`);
  expect(queries.map(({ text }) => text)).toEqual(["TABLE t"]);
  expect(passedOver.map(({ reason }) => reason)).toEqual([expect.stringContaining("writes"), "it reads no table"]);
  expect(setupStatements).toBe(3);
});

test("an application's writes leave the table as it is for the queries below", () => {
  const { queries } = read(`${SCHEMA} TABLE log; INSERT INTO log SELECT id, $1 FROM j;
    UPDATE log SET name = $1 FROM j WHERE j.id = log.id; TABLE log`);
  expect(queries.at(-1).catalog).toBe(queries[0].catalog);
});

describe("a table made from a query", () => {
  const SOURCES = "CREATE TABLE a AS SELECT i AS id, i % 50 AS k FROM generate_series(1, 5000) i;";

  test("has the rows of both sides of a UNION ALL", () => {
    const { heap } = tableOf(
      `${SOURCES} CREATE TABLE t AS SELECT id FROM a UNION ALL SELECT k FROM a WHERE id <= 100`,
    ).data;
    expect(heap.rows).toBe(5100);
  });

  test("has the planner's estimate of its groups, and says so", () => {
    const { summary, assumptions } = prediction(
      `${SOURCES} CREATE TABLE t AS SELECT k, sum(id) FROM a GROUP BY k; TABLE t`,
    );
    expect(summary.rows).toBe(50);
    expect(assumptions.map(({ text }) => text).join()).toContain("the planner's estimate for its query");
  });

  test("takes its size from a dump's statistics", () => {
    const { summary } = prediction(`${SCHEMA} CREATE UNIQUE INDEX ON totals (n);
      SELECT * FROM pg_catalog.pg_restore_relation_stats('version', '180000'::integer, 'schemaname', 'public',
        'relname', 'totals', 'relpages', '40'::integer, 'reltuples', '5000'::real, 'relallvisible', '40'::integer);
      SELECT * FROM totals`);
    expect(summary).toMatchObject({ rows: 5000, reads: 40 });
  });
});

test("varchar(500) is assumed to be as wide as text, and char(500) to be full", () => {
  const blocksOf = (type) => tableOf(`CREATE TABLE t (id bigint, a ${type}, b ${type})`).data.heap.blocks;
  expect(blocksOf("varchar(500)")).toBe(blocksOf("text"));
  expect(blocksOf("varchar(8)")).toBeLessThan(blocksOf("text"));
  expect(blocksOf("char(500)")).toBeGreaterThan(5 * blocksOf("text"));
});

test.for([
  [["001_votes.sql", "002_index_thumbs_down.sql", "003_allow-undo.sql", "004_drill-down.sql"], 4],
  [["1_a_up.sql", "1_a_down.sql", "2_b-up.sql", "2_b-down.sql", "3_c.sql", "3_c_rollback.sql"], 3],
  [["1_a.up.sql", "1_a.down.sql", "2/up.sql", "2/down.sql", "003.do.c.sql", "003.undo.c.sql"], 3],
])("of %j, %i are applied", ([names, applied]) => {
  expect(inMigrationOrder(names)).toHaveLength(applied);
});

test("bytes that are not UTF-8 are named where they could change a result", () => {
  const complaints = (sql) => read(SCHEMA + sql).messages.map(({ text }) => text);
  expect(complaints("SELECT * FROM j WHERE name = 'M\ufffdller'")).toEqual([expect.stringContaining("as UTF-8")]);
  expect(complaints("SELECT * /* M\ufffdller */ FROM j")).toEqual([]);
});
