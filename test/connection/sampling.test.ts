// What an import reads of the tables, and what it makes of a part of them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { importSnapshot } from "../../src/connection";
import { MAX_PLACED_ROWS } from "../../src/sources/snapshot/sample-format";
import { accessesOf, isNear, predicted, prediction, read, scansOf } from "../script";
import { scanlens, useFolder, useServer, withoutClock } from "./helpers";
import { allPostgresBins, hasPostgres } from "./server.mjs";

const SCHEMA = `
  CREATE TABLE visits (id int PRIMARY KEY, site int, state text, note text);
  INSERT INTO visits SELECT i, i / 30 * 7919 % 200, CASE WHEN i > 39000 THEN 'new' ELSE 'seen' END, repeat('x', 100)
  FROM generate_series(1, 40000) i;
  CREATE INDEX ON visits (site);
  CREATE INDEX ON visits (id) WHERE state = 'new';
  CREATE TABLE pages (id int PRIMARY KEY, title text);
  ALTER TABLE pages ALTER title SET STORAGE EXTERNAL;
  INSERT INTO pages SELECT i, CASE WHEN i % 100 = 0 THEN repeat(md5(i::text), 300) ELSE 't' || i % 5 END
  FROM generate_series(1, 9000) i;
  CREATE TABLE logs (id int, day int) PARTITION BY RANGE (day);
  CREATE TABLE logs_early PARTITION OF logs FOR VALUES FROM (0) TO (100);
  CREATE TABLE logs_late PARTITION OF logs DEFAULT;
  INSERT INTO logs SELECT i, i / 300 FROM generate_series(1, 60000) i;
  CREATE INDEX ON logs (id);
  VACUUM ANALYZE;
  UPDATE visits SET note = 'y' WHERE id BETWEEN 20000 AND 22000;

  CREATE ROLE reader LOGIN PASSWORD 'hunter2';
  ALTER ROLE reader SET default_transaction_read_only = on;
  REVOKE ALL ON DATABASE postgres FROM PUBLIC;
  GRANT CONNECT ON DATABASE postgres TO reader;
  REVOKE CREATE ON SCHEMA public FROM PUBLIC;
  GRANT SELECT ON visits, pages, logs TO reader;`;

/** With shared buffers empty at first and never full, each block is read once however often it is asked for. */
const BLOCKS_READ = `
  SELECT json_object_agg(relname, heap_blks_read + idx_blks_read + coalesce(toast_blks_read + tidx_blks_read, 0))
  FROM pg_statio_user_tables`;

const planOn = (server, sql) => JSON.parse(server.psql(`EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${sql}`))[0].Plan;

describe.runIf(hasPostgres()).each(allPostgresBins)("an import from %s, by a role that may only SELECT", (bin) => {
  const server = useServer({ bin }, SCHEMA);
  const folder = useFolder();
  const target = () => server.url("postgres", "reader:hunter2");
  async function imported(options = {}) {
    const path = join(folder, "snapshot.sql");
    const result = await importSnapshot(path, { env: server.env, target: target(), ...options });
    return { ...result, text: readFileSync(path, "utf8") };
  }

  /** A backend reports its counts as it ends, and a clean restart keeps them. */
  async function blocksRead() {
    const others = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'reader'";
    await vi.waitUntil(() => server.psql(others) === "0", 60_000);
    await server.restart();
    return JSON.parse(server.psql(BLOCKS_READ));
  }

  test("samples every table, with no warning", async () => {
    const { text, warnings, unreadable } = await imported();
    expect([...unreadable, ...warnings.filter((warning) => !warning.includes("simulated as"))]).toEqual([]);
    const sampled = [...text.matchAll(/^-- scanlens: heap .*"table":"(\w+)"/gm)].map(([, table]) => table);
    expect(sampled).toEqual(["logs_early", "logs_late", "pages", "visits"]);
    expect(text).toMatch(/^-- scanlens: index .*"visits_pkey"/m);
    expect(read(text).messages).toEqual([]);
  });

  // `visits` has some 750 blocks, and its indexes 160.
  test.for([4, 20, 100, 800, 900])("reads at most %i blocks of each table and its indexes", async (most) => {
    const before = await blocksRead();
    const words = ["import", "bounded.sql", "--dbname", target(), "--max-blocks", String(most)];
    expect(scanlens(words, { env: server.env, cwd: folder })).toMatchObject({ status: 0 });
    const counts = Object.entries(await blocksRead()).map(([table, blocks]) => [table, blocks - before[table]]);
    expect(counts.filter(([, blocks]) => blocks > most)).toEqual([]);
    expect(Object.fromEntries(counts).visits).toBeGreaterThanOrEqual(most / 2);
    const { messages, queries } = read(`${readFileSync(join(folder, "bounded.sql"), "utf8")}TABLE visits`);
    expect([messages, queries.length]).toEqual([[], 1]);
  });

  test.for([undefined, 100])("gives an unchanged database the same lines, with maxBlocks %s", async (maxBlocks) => {
    const first = await imported({ maxBlocks });
    expect(withoutClock((await imported({ maxBlocks })).text)).toBe(withoutClock(first.text));
  });

  test.for([undefined, 100])("finds the newest rows at the end, with maxBlocks %s", async (maxBlocks) => {
    const sql = "SELECT * FROM visits WHERE state = 'new' ORDER BY id";
    const [{ Plan }, real] = [prediction((await imported({ maxBlocks })).text + sql).explain, planOn(server, sql)];
    expect(scansOf(Plan)).toBe(scansOf(real));
    expect([accessesOf(Plan), accessesOf(real)]).toSatisfy(([ours, theirs]) => isNear(ours, theirs, 0.25));
  });
});

describe.runIf(hasPostgres())("a table with more rows than are placed one by one", () => {
  const server = useServer(
    { settings: { max_parallel_workers_per_gather: 0, default_statistics_target: 300 } },
    `CREATE TABLE t AS SELECT i AS id, abs(hashint4(i / 100)) % 50 AS tenant, abs(hashint4(i)) % 100000 AS scattered,
       i > ${MAX_PLACED_ROWS} + 40000 AS is_new FROM generate_series(1, ${MAX_PLACED_ROWS} + 50000) i;
     CREATE INDEX ON t (id); CREATE INDEX ON t (tenant); CREATE INDEX ON t (scattered); VACUUM ANALYZE`,
  );
  const path = join(useFolder(), "snapshot.sql");

  test("is described at half its size, and predicted at its whole", async () => {
    await importSnapshot(path, { env: server.env });
    const snapshot = readFileSync(path, "utf8");
    expect(snapshot).toMatch(/^-- scanlens: heap .*"scale":2,/m);
    const queries = [
      "TABLE t",
      "SELECT * FROM t WHERE id BETWEEN 700000 AND 720000",
      "SELECT * FROM t WHERE tenant = 7",
      "SELECT * FROM t WHERE scattered BETWEEN 5000 AND 5100",
      "SELECT * FROM t WHERE is_new ORDER BY id LIMIT 10",
    ];
    for (const query of read(`${snapshot}${queries.join(";\n")}`).queries) {
      const [{ Plan }, real] = [predicted(query).explain, planOn(server, query.text)];
      expect.soft(scansOf(Plan), query.text).toBe(scansOf(real));
      for (const figureOf of [accessesOf, (plan) => plan["Actual Rows"]])
        expect.soft([query.text, figureOf(Plan), figureOf(real)]).toSatisfy(([, a, b]) => isNear(a, b, 0.15));
    }
  });
});

test.for(["0", "-5", "1.5", "1e3", "many", "", "10000001"])("--max-blocks=%s is a wrong call", (value) => {
  const { status, stderr } = scanlens(["import", "none/a.sql", `--max-blocks=${value}`, "--dbname", "port=none"]);
  expect([status, stderr]).toEqual([
    2,
    expect.stringContaining(`--max-blocks must be a whole number from 1 to 10000000, not "${value}"`),
  ]);
});
