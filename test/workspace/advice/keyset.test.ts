// test/connection/remedies.test.ts checks on a server that the rewritten query gives the same page.
import { expect, test } from "vitest";
import { baselineOf } from "../../../src/workspace/advice/advise";
import { keysetCandidates } from "../../../src/workspace/advice/rewrite/keyset";
import { expectKinds, keptRemedies, open } from "./rig";

const schema = `CREATE TABLE t (id int PRIMARY KEY, k int NOT NULL, maybe int, "limit" int);
INSERT INTO t SELECT i, i / 10, nullif(i, i / 2 * 2), 1 FROM generate_series(1, 50000) i;
CREATE TABLE loose AS SELECT i AS id, i / 10 AS k FROM generate_series(1, 50000) i;
CREATE INDEX ON t (k, id);
VACUUM ANALYZE;`;
const PAGE = "SELECT * FROM t ORDER BY id LIMIT 20 OFFSET 5000";
const KEYED = "SELECT * FROM t WHERE id > 5000 ORDER BY id LIMIT 20";

/** The key is an example, from about where the OFFSET ends. */
const rounded = (text) => text.replace(/\b\d{4,}\b/g, (key) => String(100 * Math.round(key / 100)));
const keyset = (sql, values) => keysetCandidates(baselineOf(open(sql, { schema, values }), {}))[0];

test.each([
  [PAGE, KEYED],
  [`PREPARE page AS ${PAGE}`, `PREPARE page AS ${KEYED}`],
  [`EXPLAIN (ANALYZE, BUFFERS) ${PAGE}`, `EXPLAIN (ANALYZE, BUFFERS) ${KEYED}`],
  [
    "PREPARE page (int) AS\n  SELECT *\n  FROM t\n  ORDER BY id\n  OFFSET 5000 ROWS\n  LIMIT $1 FOR UPDATE",
    "PREPARE page (int) AS\n  SELECT *\n  FROM t\n  WHERE id > 5000\n  ORDER BY id\n  LIMIT $1 FOR UPDATE",
  ],
  [
    "SELECT t.limit FROM t WHERE id > 0 OR t.limit = 1 -- any\nORDER BY id -- key\nOFFSET 5000 LIMIT 5",
    "SELECT t.limit FROM t WHERE (id > 0 OR t.limit = 1) AND id > 5000 -- any\nORDER BY id -- key\n LIMIT 5",
  ],
  ["SELECT id AS k FROM t ORDER BY k LIMIT 5 OFFSET 5000", "SELECT id AS k FROM t WHERE id > 5000 ORDER BY k LIMIT 5"],
  [
    "SELECT * FROM t ORDER BY k DESC LIMIT 5 OFFSET 5000",
    "SELECT * FROM t WHERE (k, id) < (4500, 45000) ORDER BY k DESC, id DESC LIMIT 5",
  ],
])("%j becomes %j", (sql, rewritten) => expect(rounded(keyset(sql).edit.text)).toBe(rewritten));

test.each([
  ["OFFSET $1 LIMIT $2", "LIMIT $1", { $1: "5000", $2: "7" }, { $1: "7" }],
  ["OFFSET ? LIMIT ?", "LIMIT ?", { $1: "5000", $2: "7" }, { $1: "7" }],
  ["OFFSET $1 LIMIT $2", "LIMIT $1", { $1: "5000" }, {}],
  ["LIMIT @limit OFFSET @offset", "LIMIT @limit", { ":limit": "7", ":offset": "5000" }, { ":limit": "7" }],
])("%s becomes %s, and the values %j follow", (tail, after, given, kept) => {
  const remedies = keptRemedies(`SELECT * FROM t ORDER BY id ${tail};`, { schema, values: Object.entries(given) });
  const { edit } = remedies.find(({ kind }) => kind === "keyset");
  expect([rounded(edit.text), Object.fromEntries(edit.parameters)]).toEqual([KEYED.replace("LIMIT 20", after), kept]);
});

test("a prepared statement keeps its promise, and its EXECUTE follows", () => {
  expectKinds(keptRemedies(`PREPARE page AS ${PAGE};\nEXECUTE page;`, { schema, at: 0 }), ["keyset"]);
});

test.each([
  ["equal keys and nothing to break the tie", "SELECT * FROM loose ORDER BY k LIMIT 5 OFFSET 5000"],
  ["NULLs at the end", "SELECT * FROM t ORDER BY maybe LIMIT 5 OFFSET 5000"],
  ["a window function", "SELECT id, count(*) OVER () FROM t ORDER BY id LIMIT 5 OFFSET 5000"],
  ["a computed key under a column's name", "SELECT -id AS id FROM t ORDER BY id LIMIT 5 OFFSET 5000"],
  ["keys that go two ways", "SELECT * FROM t ORDER BY k, id DESC LIMIT 5 OFFSET 5000"],
  ["an EXECUTE", `PREPARE page AS ${PAGE}; EXECUTE page`],
  ["a prepared OFFSET", "PREPARE page AS SELECT * FROM t ORDER BY id LIMIT 5 OFFSET $1", [["$1", "5000"]]],
  ["an INSERT", `INSERT INTO t ${PAGE}`],
  ["CREATE TABLE AS", `CREATE TABLE page AS ${PAGE}`],
  [
    "a DELETE in a WITH",
    `WITH gone AS (DELETE FROM t RETURNING id) SELECT * FROM gone ORDER BY id LIMIT 5 OFFSET 5000`,
  ],
])("it is not offered for %s", (_, sql, values) => expect(keyset(sql, values)).toBeUndefined());

test("the price says what no constraint guarantees", () => {
  expect(keyset(PAGE).price().price).not.toMatch(/unique|NULL/);
  expect(keyset(PAGE.replace("FROM t", "FROM loose")).price().price).toMatch(/No constraint .* is NULL/);
});
