import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { predict } from "../core";
import { TRUTH } from "../accuracy/score";
import { prediction, read, tableOf } from "../script";

const LOADED = "CREATE TABLE t (a int, b text); INSERT INTO t SELECT i, 'b' FROM generate_series(1, 100000) i;";

const indexNames = (script) =>
  tableOf(script)
    .indexes.map(({ name }) => name)
    .reverse();
const assumed = (script, query = "SELECT * FROM t WHERE a > 0") =>
  prediction(`${script}; ${query}`).explain.Assumptions.join("\n");
const reasonFor = (script) => predict(read(script).queries.at(-1)).reason;

describe("sizes", () => {
  test.for(["layouts", "nearly-sorted", "one-row-per-page", "pitfalls", "shop"])(
    "of %s are those of its dump",
    (name) => {
      const dump = readFileSync(`${TRUTH}/${name}/dump.sql`, "utf8");
      const real = new Map(
        [...dump.matchAll(/'relname', '(\w+)',\s*'relpages', '(\d+)'/g)].map(([, of, pages]) => [of, Number(pages)]),
      );
      const setup = readFileSync(`${TRUTH}/${name}/setup.sql`, "utf8");
      const { catalog } = read(`${setup} TABLE t`).queries[0];
      const tables = [...setup.matchAll(/create table (\w+)/g)].map(([, table]) => catalog.table({ name: table }));
      const relations = tables.flatMap((table) => [table, ...table.indexes]);
      expect(relations).toHaveLength(real.size);
      for (const { name: of, statistics } of relations)
        expect.soft(Math.abs(statistics.pages / real.get(of) - 1), of).toBeLessThan(0.025);
    },
  );

  test("a million distinct int4 keys take 2,745 blocks, with the root at 290", () => {
    const { btree } = tableOf("CREATE TABLE t AS SELECT generate_series(1, 1000000) a; CREATE INDEX ON t (a)")
      .indexes[0];
    expect([btree.blocks, btree.pathTo(0)]).toEqual([2745, [290, 3, 1]]);
  });

  test("an index that exists during a load of random keys is grown, until it is rebuilt", () => {
    const [table, index] = ["CREATE TABLE t (a float8);", "CREATE INDEX i ON t (a);"];
    const load = "INSERT INTO t SELECT random() FROM generate_series(1, 500000);";
    const pages = (script) => tableOf(script).indexes[0].statistics.pages;
    expect(pages(table + index + load) / pages(table + load + index)).toBeCloseTo(0.9 / Math.LN2, 1);
    for (const rebuild of ["REINDEX INDEX i", "REINDEX TABLE t", "VACUUM FULL", "CLUSTER t USING i"])
      expect(pages(table + index + load + rebuild)).toBe(pages(table + load + index));
  });

  test("a table beyond 32 TB is refused", () => {
    expect(reasonFor("CREATE TABLE t (a text);\n-- scanlens: t rows=1T\nTABLE t")).toMatch(/limit of 32 TB/);
  });

  test("parameterised writes and starter rows set no size", () => {
    const table = "CREATE TABLE t (a int);";
    for (const write of ["VALUES ($1)", "VALUES (1), (2)", "DEFAULT VALUES", "SELECT generate_series(1, :n)"])
      expect(tableOf(`${table} INSERT INTO t ${write}`).sizeAssumed, write).toBe(true);
    expect(tableOf(`${table}\n\\set n 5000\nINSERT INTO t SELECT generate_series(1, :n)`).data.heap.rows).toBe(5000);
  });

  test("a load can read a lookup table, a list or an array", () => {
    const lookup = "CREATE TABLE c (code text); INSERT INTO c VALUES ('x'), ('y'), ('z');";
    for (const from of ["c", "(VALUES ('x'), ('y'), ('z')) c(code)", "unnest(ARRAY['x', 'y', 'z']) code"]) {
      const script = `${lookup} CREATE TABLE t AS SELECT code, i FROM ${from}, generate_series(1, 2000) i;`;
      expect(prediction(`${script} SELECT * FROM t WHERE code = 'y'`).summary.rows, from).toBe(2000);
    }
  });
});

test("default index names are PostgreSQL's", () => {
  const long = "c".repeat(62);
  const script = `CREATE TABLE t (id int PRIMARY KEY, a int UNIQUE, b text, ${long} int, UNIQUE (a, b));
    CREATE INDEX ON t (a); CREATE INDEX ON t (a DESC); CREATE INDEX ON t (lower(b), (a + 1), (a + 2));
    CREATE INDEX ON t (b) INCLUDE (a); CREATE INDEX ON t (${long})`;
  expect(indexNames(script)).toEqual([
    ...["t_pkey", "t_a_key", "t_a_b_key", "t_a_idx", "t_a_idx1", "t_lower_expr_expr1_idx", "t_b_a_idx"],
    `t_${long.slice(0, 57)}_idx`,
  ]);
});

describe("ALTER and DROP", () => {
  test.for([
    ["DROP INDEX i", ["k"]],
    ["ALTER INDEX i RENAME TO j", ["j", "k"]],
    ["ALTER TABLE t DROP CONSTRAINT k", ["i"]],
    ["ALTER TABLE t DROP COLUMN b", ["k"]],
    ["CREATE INDEX IF NOT EXISTS i ON t (a)", ["i", "k"]],
    ["CREATE TABLE IF NOT EXISTS t (z int)", ["i", "k"]],
    ["DROP TABLE t; CREATE TABLE t (z int)", []],
    ["ALTER TABLE t RENAME TO u; CREATE TABLE t (LIKE u INCLUDING ALL)", ["t_b_idx", "t_a_key"]],
  ])("%s", ([statement, names]) => {
    expect(
      indexNames(`${LOADED} CREATE INDEX i ON t (b); ALTER TABLE t ADD CONSTRAINT k UNIQUE (a); ${statement}`),
    ).toEqual(names);
  });

  test("a renamed column keeps its values and its index", () => {
    const { summary } = prediction(
      `${LOADED} CREATE INDEX i ON t ((a * 2)); ALTER TABLE t RENAME a TO z; SELECT * FROM t WHERE z * 2 < 21`,
    );
    expect(summary).toMatchObject({ rows: 10, target: "t using i" });
  });

  test("a new column takes room only if it needs a rewrite", () => {
    const blocks = (column) => tableOf(`${LOADED} ALTER TABLE t ADD ${column}`).data.heap.blocks;
    expect(blocks("u uuid DEFAULT '00000000-0000-0000-0000-000000000000'")).toBe(443);
    expect(blocks("u uuid DEFAULT gen_random_uuid()")).toBe(637);
  });

  test("a query sees the catalog as of its place, and its search_path", () => {
    const script = `${LOADED} TABLE t; CREATE TABLE s.t AS SELECT generate_series(1, 7); TABLE t; SET search_path = s, public; TABLE t;`;
    expect(read(script).queries.map(({ catalog }) => catalog.table({ name: "t" }).data.heap.rows)).toEqual([
      100_000, 100_000, 7,
    ]);
  });

  test.for([
    ["CREATE INDEX ON u (a)", 'relation "u" does not exist'],
    ["INSERT INTO t (z) VALUES (1)", 'column "z" of relation "t" does not exist'],
    ["ALTER TABLE t SET (fillfactor = 5)", "from 10 to 100"],
    ["CLUSTER t", "no previously clustered index"],
  ])("%s is a warning", ([statement, text]) => {
    expect(read(`${LOADED}\n${statement}`).messages).toMatchObject([
      { severity: "warning", text: expect.stringContaining(text), span: { line: 2 } },
    ]);
  });
});

describe("what is not known is stated", () => {
  test.for([
    [LOADED, /had no VACUUM[^]*had no ANALYZE/],
    [`${LOADED} VACUUM ANALYZE; INSERT INTO t SELECT generate_series(1, 5000)`, /newest 5,000 rows[^]*old statistics/],
    [`${LOADED} MERGE INTO t USING t u ON true WHEN MATCHED THEN DELETE`, /MERGE on t is not followed/],
    [`${LOADED} INSERT INTO t SELECT a FROM t GROUP BY a`, /A load of t is left out \(GROUP BY/],
    [
      "CREATE TABLE t (a int); INSERT INTO t SELECT mine(i) FROM generate_series(1, 9000) i",
      /t\.a could not be worked out \(mine\(\)/,
    ],
    ["CREATE TABLE t (a int)", /t\.a is assumed to have 200 distinct values from 1 to 200, scattered/],
  ])("%s", ([script, text]) => {
    expect(assumed(script)).toMatch(text);
  });

  test("a column that the query does not use is not mentioned", () => {
    expect(assumed("CREATE TABLE t (a int, b int)")).not.toContain("t.b");
  });

  test.for(["enable_bitmapscan", "enable_indexscan"])("of an index's column is stated with %s off", (setting) => {
    const script = `CREATE TABLE t (a int, b int); CREATE INDEX ON t (a); SET ${setting} = off`;
    expect(assumed(script, "SELECT * FROM t WHERE a = 3")).toContain("t.a is assumed");
  });

  test("DDL that is not modelled affects only its own table", () => {
    const script = `${LOADED} CREATE VIEW v AS TABLE t; CREATE FOREIGN TABLE f (a int) SERVER s;`;
    expect(reasonFor(`${script} TABLE f`)).toMatch(/"f" is not modelled/);
    expect(prediction(`${script} TABLE t`).summary.rows).toBe(100_000);
  });
});

test("the keys of a bare table are unique", () => {
  const script =
    "CREATE TABLE t (o int, line int, email text, PRIMARY KEY (o, line)); CREATE UNIQUE INDEX ON t (lower(email));";
  const rows = (where) => prediction(`${script} SELECT * FROM t WHERE ${where}`).summary.rows;
  expect(
    ["o = 5", "o = 5 AND line = 2", "email = 'a@example.com'", "lower(email) = 'a@example.com'"].map(rows),
  ).toEqual([10, 1, 1, 1]);
});
