// Statements beyond the plain SELECT, against a server: its scans, and the buffers that they touch.
import { describe, expect, test } from "vitest";
import { accessesOf, nodesOf, prediction, scansOf } from "../script";
import { useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const SCHEMA = `
CREATE TABLE src (id bigint, k int, name text, code text COLLATE "C", tried text[]);
INSERT INTO src SELECT i, i % 1000, 'n' || 100000 + i, 'c' || 100000 + i, ARRAY['a', 'b'] FROM generate_series(1, 50000) i;
CREATE UNIQUE INDEX ON src (id);
CREATE INDEX src_name_c ON src (name COLLATE "C");
CREATE INDEX ON src (code);
CREATE TABLE dst (id bigint, name text);
INSERT INTO dst SELECT i, 'x' FROM generate_series(1, 20000) i;
CREATE UNIQUE INDEX ON dst (id);
CREATE TABLE log (id bigint);
CREATE TABLE feed AS SELECT id FROM dst UNION ALL SELECT id + 20000 FROM src;
CREATE INDEX ON feed (id);
VACUUM ANALYZE;
`;

/** Writes are not modelled, so only the scans are compared. */
const scanAccesses = (plan) =>
  nodesOf(plan)
    .filter((node) => node["Relation Name"] && node["Node Type"] !== "ModifyTable")
    .reduce((sum, node) => sum + accessesOf(node), 0);

describe.runIf(hasPostgres())("as on a server", () => {
  const server = useServer({}, SCHEMA);

  test.for([
    "INSERT INTO log SELECT id FROM src WHERE k = 7",
    "WITH x AS (SELECT id FROM src WHERE id < 500) INSERT INTO log SELECT * FROM x RETURNING id, xmax = 0",
    "INSERT INTO log SELECT k FROM src WHERE id < 500",
    "INSERT INTO log VALUES ((SELECT k FROM src WHERE id = 5))",
    "WITH gone AS (DELETE FROM dst WHERE name = 'y' RETURNING id) SELECT count(*) FROM src WHERE id = 5",
    "MERGE INTO dst USING (SELECT * FROM src WHERE id < 10) s ON dst.id = s.id WHEN MATCHED THEN UPDATE SET name = s.name",
    "MERGE INTO dst USING src ON dst.id = src.id WHEN NOT MATCHED AND k < 0 THEN INSERT VALUES (src.id)",
    "UPDATE src SET tried = tried[2:] WHERE k = 1",
    "SELECT * FROM src WHERE ctid = '(3,4)'",
    "SELECT xmin, tableoid FROM src WHERE ctid IN ('(3,4)', '(7,1)', '(9,2)') AND k > 0",
    "DELETE FROM src WHERE ctid IN (SELECT ctid FROM src WHERE k = 1 LIMIT 10)",
    'SELECT * FROM src ORDER BY name COLLATE "C" LIMIT 5',
    "SELECT * FROM src ORDER BY name LIMIT 5",
    "SELECT * FROM src WHERE name = 'n100077'",
    `SELECT * FROM src WHERE name = 'n100077' COLLATE "C"`,
    "SELECT * FROM src WHERE name LIKE 'n10007%'",
    "SELECT * FROM src WHERE code LIKE 'c10007%'",
    'SELECT * FROM src ORDER BY code COLLATE "C" LIMIT 5',
    "SELECT count(*) FROM feed WHERE id > 69000",
  ])("%s", (sql) => {
    // The first run also reads the catalogs.
    const run = `BEGIN; EXPLAIN (ANALYZE, FORMAT JSON) ${sql}; ROLLBACK;`;
    const [{ Plan: real }] = JSON.parse(server.psql(`\\o /dev/null\n${run}\n\\o\n${run}`));
    const { Plan: ours, Partial: partial } = prediction(SCHEMA + sql, { "scanlens.cache": "warm" }).explain;
    expect(partial).toBeUndefined();
    expect(scansOf(ours)).toBe(scansOf(real));
    expect(Math.abs(scanAccesses(ours) - scanAccesses(real))).toBeLessThanOrEqual(0.05 * scanAccesses(real) + 1);
  });
});
