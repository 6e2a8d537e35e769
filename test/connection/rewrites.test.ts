// Each rewrite that advice tries is valid on a real server, and gives the same rows.
import { describe, expect, test } from "vitest";
import { baselineOf } from "../../src/workspace/advice/advise";
import { rewriteCandidates } from "../../src/workspace/advice/rewrite/rewrites";
import { open } from "../workspace/advice/rig";
import { useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const SCHEMA = `
CREATE TABLE p (id int PRIMARY KEY, value int NOT NULL, code text);
CREATE TABLE c (id int PRIMARY KEY, p int NOT NULL REFERENCES p, a int, b int);
INSERT INTO p SELECT i, i % 7, 'k' || i % 5 FROM generate_series(1, 50) i;
INSERT INTO c SELECT i, 1 + i % 40, nullif(i % 6, 0), i % 4 FROM generate_series(1, 600) i;
CREATE FUNCTION three() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 3; END';
ANALYZE;
`;

describe.runIf(hasPostgres())("on a real server", () => {
  const server = useServer({}, SCHEMA);

  test.each([
    ["SELECT id FROM p WHERE id NOT IN (SELECT p FROM c)", "NOT EXISTS"],
    [
      "SELECT id FROM p WHERE id > 2 AND value + 1 not in ( /* why */ select id FROM c WHERE b = 1) ORDER BY 1",
      "NOT EXISTS",
    ],
    ["SELECT id FROM p WHERE id NOT IN (SELECT p FROM c WHERE id NOT IN (SELECT id FROM p))", "NOT EXISTS"],
    ["SELECT id FROM p WHERE id NOT IN (1, 2)"],
    ["SELECT b FROM c WHERE a = 1 OR b = 1", "UNION"],
    [
      "SELECT c.id AS n FROM c JOIN p ON p.id = c.p WHERE b BETWEEN 1 AND 2 AND (a = 1 OR value = 2 AND b = 1) ORDER BY c.id DESC LIMIT 9",
      "UNION",
    ],
    ["SELECT p.id, c.id FROM p LEFT JOIN c ON c.p = p.id AND (a = value OR b = 3) WHERE p.id < 45", "UNION"],
    ["SELECT count(*) FROM c WHERE a = 1 OR b = 1"],
    ["SELECT DISTINCT b FROM c WHERE a = 1 OR b = 1"],
    ["SELECT id FROM c WHERE CASE WHEN a = 1 OR b = 1 THEN true END"],
    ["SELECT p.id FROM c RIGHT JOIN p ON c.p = p.id AND (a = value OR b = 3)"],
    ["SELECT DISTINCT ON (p) * FROM c ORDER BY p, id DESC", "LATERAL"],
    ["SELECT DISTINCT ON (c.p) id FROM c WHERE a > 2 ORDER BY c.p DESC, id", "LATERAL"],
    ["SELECT DISTINCT ON (code) * FROM p WHERE code IN ('k1', 'k1', 'none') AND id > 9 ORDER BY code, id", "LATERAL"],
    ["SELECT DISTINCT ON (b) * FROM c WHERE b = ANY ('{1,2}') ORDER BY b, id", "LATERAL"],
    ["SELECT DISTINCT ON (a) * FROM c ORDER BY a, id"],
    ["SELECT * FROM c WHERE id::text = '7' AND b = 3", "cast"],
    ["SELECT * FROM c WHERE c.id = 7.0", "cast"],
    ["SELECT * FROM c WHERE id = three() + 1", "sub-select"],
    ["SELECT * FROM c WHERE id = (SELECT three())"],
  ])("%s", (sql, ...kinds) => {
    const candidates = rewriteCandidates(baselineOf(open(sql, { schema: SCHEMA }), {}));
    const rowsOf = (text) => server.psql(text).split("\n")[/ORDER BY/.test(sql) ? "slice" : "sort"]();
    expect(candidates.map(({ kind }) => kind)).toEqual(kinds);
    for (const candidate of candidates) expect(rowsOf(candidate.sql)).toEqual(rowsOf(sql));
  });
});
