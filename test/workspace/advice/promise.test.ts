// A remedy, inserted as the editor inserts it, makes the lens show the promised figures.
// test/connection/remedies.test.ts tries the same on a dump and a snapshot.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { advise, Cancelled } from "../../core";
import { applied, expectKinds, keptRemedies, LOAD, open, QUERIES, TABLE } from "./rig";

const HINTED = `${TABLE}-- scanlens: t rows=50k all_visible=20%
-- scanlens: t.k distinct=500 layout=scattered
-- scanlens: t.a distinct=500
-- scanlens: t.b distinct=50k
-- scanlens: t.v distinct=50k
-- scanlens: t.done nulls=1%
`;
const ONE_VALUE = "SELECT sum(v) FROM t WHERE k = 7";
const ofKind = (remedies, wanted) => remedies.find(({ kind }) => kind === wanted);

describe.each([
  ["loaded", TABLE + LOAD],
  ["hinted", HINTED],
])("on a %s table", (_, table) => {
  test.each(QUERIES)("%s", (kinds, sql) => expectKinds(keptRemedies(`${table}${sql};\n`), kinds));
});

test.each([
  ["EXPLAIN", `EXPLAIN (ANALYZE, BUFFERS) ${ONE_VALUE};`],
  ["PREPARE", "PREPARE p (int) AS SELECT sum(v) FROM t WHERE k = $1;"],
  ["EXECUTE", "PREPARE p AS SELECT sum(v) FROM t WHERE k = $1;\nEXPLAIN EXECUTE p (7);"],
  ["a given value", "SELECT sum(v) FROM t WHERE k = :k;", { values: [[":k", "9"]] }],
  ["INSERT", `CREATE TABLE sums (total bigint);\nINSERT INTO sums ${ONE_VALUE};`],
  ["one line", `SET work_mem = '8MB'; ${ONE_VALUE}; -- the end`],
  ["no semicolons", `SELECT * FROM t WHERE id = 1\r\n${ONE_VALUE}\r\nSELECT * FROM t WHERE id = 2`, { at: 1 }],
])("with %s", (_, sql, options) => {
  expectKinds(keptRemedies(sql, { schema: HINTED, ...options }), ["cluster", "settings"]);
});

test("VACUUM on the orders example's count(*) brings 23 reads down to 6", () => {
  const text = readFileSync("media/examples/orders.sql", "utf8");
  expect(open(text, { at: 2 }).run({ changes: [] }, {}).reads).toBe(23);
  const vacuum = ofKind(keptRemedies(text, { at: 2 }), "vacuum");
  expect(vacuum).toMatchObject({ sql: "VACUUM ANALYZE orders;", after: { reads: 6 } });
});

test("VACUUM brings a hint along where the table's own would outlast it", () => {
  const remedies = keptRemedies(`-- scanlens: t all_visible=10%\n${TABLE}${LOAD}SELECT count(*) FROM t WHERE k = 7;`);
  expect(ofKind(remedies, "vacuum").sql).toBe("VACUUM ANALYZE t;\n-- scanlens: t all_visible=100%");
});

describe("a settings remedy", () => {
  const sqlOf = (above, options, query = ONE_VALUE) =>
    ofKind(keptRemedies(`${above}\n${query};`, { schema: HINTED, ...options }), "settings").sql;

  test("is ALTER SYSTEM where a server needs that", () => {
    expect(sqlOf("")).toMatch(/^ALTER SYSTEM SET io_workers = \d+;\nSELECT pg_reload_conf\(\);/);
  });

  test.each([
    ["a SET", "SET io_workers = 1; SET effective_io_concurrency = 1;"],
    ["the editor's setting", "", { settings: [["io_workers", "1"]] }],
    ["SET LOCAL", "BEGIN; SET LOCAL effective_io_concurrency = 1;"],
  ])("is SET under %s", (_, above, options) => {
    const sql = sqlOf(above, options);
    expect(sql).toMatch(/^SET io_workers = \d+; -- on a server, ALTER SYSTEM and a reload$/m);
    expect(sql).not.toMatch(/^ALTER/m);
  });

  test("sets the read-ahead, and says how a server gets it", () => {
    const above = "SET scanlens.read_ahead_kb = 0; SET enable_bitmapscan = off;";
    expect(sqlOf(above, {}, "SELECT * FROM t WHERE id < 10000")).toMatch(
      /^SET scanlens.read_ahead_kb = (\d+); -- on a server, as root: echo \1 > /m,
    );
  });

  test("names the --set that would undo it", () => {
    const { remedies } = advise(open(HINTED + ONE_VALUE, { overrides: [["io_workers", "1"]] }));
    expect(ofKind(remedies, "settings").price).toContain("leave out --set io_workers");
  });
});

describe("the edit", () => {
  const QUERY = "SELECT * FROM t WHERE v = 7;";
  const indexed = (text, schema = HINTED) => applied(text, ofKind(keptRemedies(text, { schema }), "index").edit);

  test("keeps the indentation, and a name or an excuse with its query", () => {
    const named = `  -- name: ByV :many\n  -- Finds rows.\n  -- scanlens: excuse\n  ${QUERY}`;
    expect(indexed(named)).toBe(`  CREATE INDEX CONCURRENTLY ON t (v);\n${named}`);
  });

  test("goes above BEGIN, or leaves out CONCURRENTLY if the table is made in the block", () => {
    expect(indexed(`BEGIN;\n${QUERY}`)).toBe(`CREATE INDEX CONCURRENTLY ON t (v);\nBEGIN;\n${QUERY}`);
    expect(indexed(`BEGIN;${HINTED}${QUERY}`, "")).toBe(`BEGIN;${HINTED}CREATE INDEX ON t (v);\n${QUERY}`);
  });

  test("names the schema where the search path would find another table", () => {
    const text = "SET search_path = app; CREATE TABLE t (LIKE public.t);\nSELECT * FROM public.t WHERE v = 7;";
    expect(indexed(text)).toContain("ON public.t (v);");
  });

  test("is made in the included file that holds the query", () => {
    const { remedies } = advise(open(`${HINTED}\\i query.sql`, { readFile: () => QUERY }));
    expect(applied(QUERY, ofKind(remedies, "index").edit)).toBe(`CREATE INDEX CONCURRENTLY ON t (v);\n${QUERY}`);
  });
});

describe("the price of CLUSTER", () => {
  const clusterIn = (text, at) => ofKind(advise(open(text, { schema: HINTED, at })).remedies, "cluster");
  const BY_ID = "SELECT * FROM t WHERE id < 500;\n";

  test("names its lock and each query that it slows, above it or below, through a view too", () => {
    const view = "CREATE VIEW recent AS SELECT * FROM t WHERE id > 49800; SELECT * FROM recent;\n";
    const { price, caution } = clusterIn(`${BY_ID}${ONE_VALUE};\n${view}SELECT * FROM t WHERE id = 1;`, 1);
    expect(price).toMatch(/ACCESS EXCLUSIVE lock.* slows 2 other queries: line 1 from .* slower\); line 3 from /);
    expect(caution).toBe("locks out reads and writes, slows 2 other queries");
  });

  test("says what it was tried on", () => {
    expect(clusterIn(`${ONE_VALUE};\nSELECT * FROM t WHERE id = 1;`, 0).price).toContain(
      "1 other query, it slows none",
    );
    expect(clusterIn(ONE_VALUE, 0).price).toContain("No other query here reads t.");
  });
});

test("advice stops at the first look at the flag after it is cancelled, wherever that is", () => {
  const text = `${ONE_VALUE};\nSELECT * FROM t WHERE id < 500;`;
  const looksUntil = (limit) => {
    let looks = 0;
    const run = () => advise(open(text, { schema: HINTED, at: 0 }), { cancelled: () => ++looks >= limit });
    if (limit === Infinity) run();
    else expect(run).toThrow(Cancelled);
    return looks;
  };
  const all = looksUntil(Infinity);
  const limits = [1, all >> 3, all >> 1, all - 3];
  expect(limits.map(looksUntil)).toEqual(limits);
});
