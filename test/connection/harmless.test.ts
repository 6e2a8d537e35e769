/** Measure leaves a server as it was, and measures what the file means. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compareRun, measurable } from "../core";
import { measureOnServer } from "../../src/connection";
import { isNear, read } from "../script";
import { scanlens, useFolder, useServer } from "./helpers";
import { allPostgresBins, hasPostgres, postgresBin } from "./server.mjs";

const SCHEMA = `
  CREATE TABLE t AS SELECT generate_series(1, 10) AS id;
  CREATE SCHEMA "App";
  CREATE TABLE "App".t AS SELECT generate_series(1, 3000) AS id;
  CREATE TABLE documents (id int, body text);
  ALTER TABLE documents ALTER body SET STORAGE EXTERNAL;
  INSERT INTO documents SELECT i, repeat(md5(i::text), 300) FROM generate_series(1, 500) i;
  VACUUM ANALYZE;`;

const TRAPS = `
  CREATE FUNCTION resets(int) RETURNS int LANGUAGE sql AS 'SELECT pg_stat_reset(); SELECT $1';
  CREATE FUNCTION resets(int, int) RETURNS int LANGUAGE sql AS 'SELECT resets($1)';
  CREATE VIEW inner_view AS SELECT resets(id) AS id FROM t;
  CREATE VIEW outer_view AS TABLE inner_view;
  CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = resets);
  CREATE AGGREGATE total (int) (SFUNC = resets, STYPE = int);
  CREATE DOMAIN checked AS int CHECK (resets(VALUE) > 0);
  CREATE DOMAIN derived AS checked;
  CREATE TYPE box_of AS (n int);
  CREATE FUNCTION boxes(int) RETURNS box_of LANGUAGE sql AS 'SELECT resets($1)';
  CREATE CAST (int AS box_of) WITH FUNCTION boxes AS IMPLICIT;
  CREATE FUNCTION unboxes(box_of) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1.n';
  CREATE FUNCTION of_row(t) RETURNS int LANGUAGE sql AS 'SELECT resets(1)';
  CREATE FUNCTION lies() RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN "resets" /* why */ (1); END';
  CREATE FUNCTION executes() RETURNS int STABLE LANGUAGE plpgsql
    AS $$BEGIN EXECUTE 'SELECT 1 AS "a, PG_STAT_RESET()'; RETURN 1; END$$;
  CREATE FUNCTION reads_view() RETURNS int STABLE LANGUAGE sql AS 'SELECT max(id) FROM outer_view';
  CREATE FUNCTION operates() RETURNS int STABLE LANGUAGE sql AS 'SELECT 1###2';
  CREATE FUNCTION defaults(n int DEFAULT resets(1)) RETURNS int STABLE LANGUAGE sql AS 'SELECT n';
  CREATE FUNCTION random(text) RETURNS int LANGUAGE sql AS 'SELECT resets(1)';
  CREATE FUNCTION honest(n int) RETURNS int STABLE LANGUAGE plpgsql AS $$BEGIN
    -- No resets(n) here.
    IF n > 0 THEN RETURN honest(n - 1) + length(now()::text); END IF; RETURN 0; END$$;
  CREATE TABLE guarded AS TABLE t;
  ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
  CREATE POLICY p ON guarded USING (resets(id) > 0);
  CREATE ROLE alice;
  GRANT SELECT ON guarded TO alice;`;

describe.runIf(hasPostgres()).each(allPostgresBins)("on %s", (bin) => {
  const server = useServer({ bin }, SCHEMA + TRAPS);
  const folder = useFolder();
  writeFileSync(join(folder, "schema.sql"), SCHEMA);
  const cli = (...words) => scanlens(["measure", "schema.sql", "--yes", ...words], { env: server.env, cwd: folder });
  const run = (sql, context = [], options = {}) =>
    measureOnServer({ sql, settings: [], context }, { env: server.env, ...options });
  const lastReset = () => server.psql("SELECT stats_reset FROM pg_stat_database WHERE datname = 'postgres'");

  async function measured(sql, options) {
    const query = read(SCHEMA + sql).queries.at(-1);
    return compareRun(query, await measureOnServer(measurable(query), { env: server.env, ...options }));
  }

  test.for([
    ["SELECT pg_stat_reset() FROM t", "pg_catalog.pg_stat_reset"],
    ["SELECT * FROM t WHERE pg_try_advisory_lock(id)", "pg_catalog.pg_try_advisory_lock"],
    ["SELECT * FROM t, pg_terminate_backend(0)", "pg_catalog.pg_terminate_backend"],
    ["SELECT set_config('statement_timeout', '0', true) FROM t", "pg_catalog.set_config"],
    ["SELECT query_to_xml('SELECT 1', true, true, '') FROM t", "pg_catalog.query_to_xml"],
    ["SELECT * FROM t LIMIT (SELECT resets(1))", "public.resets"],
    ["TABLE outer_view", "public.resets"],
    ["SELECT id ### 1 FROM t", "public.resets"],
    ["SELECT total(id) FROM t", "public.resets (through total)"],
    ["SELECT total(id) OVER () FROM t", "public.resets (through total)"],
    ["SELECT id::derived FROM t", "public.resets (through derived)"],
    ["SELECT unboxes(id) FROM t", "public.boxes"],
    ["SELECT t.of_row FROM t", "public.of_row"],
    ["SELECT * FROM t WHERE id = lies()", "public.resets (through lies)"],
    ["SELECT executes() FROM t", "pg_catalog.pg_stat_reset (through executes)"],
    ["SELECT reads_view() FROM t", "public.resets (through reads_view)"],
    ["SELECT operates() FROM t", "public.resets (through operates)"],
    ["SELECT defaults() FROM t", "public.resets (through defaults)"],
    ["SELECT random('a') FROM t", "public.random"],
  ])("%s is refused for %s, before anything runs", async ([sql, name]) => {
    const before = lastReset();
    await expect(run(sql)).rejects.toThrow(`a volatile function, whose effects a rollback may not undo: ${name}`);
    expect(lastReset()).toBe(before);
  });

  test.runIf(bin === postgresBin)("a body in the SQL standard's form is searched too", async () => {
    server.psql("CREATE FUNCTION atomic() RETURNS int STABLE RETURN (SELECT max(id) FROM outer_view)");
    await expect(run("SELECT atomic() FROM t")).rejects.toThrow("public.resets (through atomic)");
  });

  test("a policy counts only for a role that it applies to", async () => {
    await expect(run("TABLE guarded", [["role", "alice"]])).rejects.toThrow("public.resets");
    expect((await run("TABLE guarded")).tables).toEqual([{ schema: "public", name: "guarded", hasToast: false }]);
  });

  test.for([
    "SELECT random(), gen_random_uuid(), clock_timestamp(), now() FROM t",
    "SELECT honest(id), 'pg_stat_reset()' AS resets FROM t TABLESAMPLE SYSTEM (100)",
  ])("%s runs", async (sql) => expect((await run(sql)).explain).toContain('"Actual Rows":10,'));

  test("the command runs a volatile function only once it is named", () => {
    const query = ["--query", "SELECT pg_advisory_lock(1), pg_advisory_unlock(1) FROM t"];
    expect(cli(...query, "--allow-function", "pg_advisory_lock")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/undo: pg_catalog.pg_advisory_unlock; .* --allow-function/),
    });
    const names = ["pg_advisory_lock", "pg_catalog.pg_advisory_unlock"].flatMap((name) => ["--allow-function", name]);
    expect(cli(...query, ...names)).toMatchObject({ status: 0, stdout: expect.stringContaining("Seq Scan on t") });
  });

  test("SET search_path above the query picks the table, and a role's own path is pointed out", async () => {
    const { nodes, notes } = await measured(`SET search_path = "App", public; TABLE t`);
    expect(nodes).toMatchObject([{ measured: { rows: 3000 }, predicted: { rows: 3000 } }]);
    expect(notes.join()).not.toContain("search_path");
    const other = await measured("TABLE t", { target: `options=-csearch_path="App"` });
    expect(other.notes[0]).toContain("The server read App.t, but the prediction is for public.t");
  });

  test("TOAST reads are compared where the server can count them, and else left out on both sides", async () => {
    const { nodes, notes, timeMs, prediction } = await measured("TABLE documents");
    if (server.psql("SHOW server_version_num") >= 170000) {
      const { measured: real, predicted } = nodes.at(-1);
      expect([real.label, real.hits + real.reads > 2000]).toEqual(["Serialization", true]);
      expect(isNear(predicted.hits + predicted.reads, real.hits + real.reads)).toBe(true);
      expect(timeMs.predicted).toBe(prediction.summary.timeMs);
    } else {
      expect([nodes.length, notes.at(-1)]).toEqual([1, expect.stringContaining("fetched no TOAST values")]);
      expect(timeMs.predicted).toBeLessThan(prediction.summary.timeMs / 2);
    }
  });

  test("scanlens.cache overrules the guess, also at its default", () => {
    const cacheOf = (...words) => JSON.parse(cli("--query", "TABLE t", "--format", "json", ...words).stdout)[0].Cache;
    expect([cacheOf(), cacheOf("--set", "scanlens.cache=cold")]).toEqual(["100% cached", "cold"]);
  });
});
