import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compareRun, measurable, readPlans } from "../core";
import { measureOnServer } from "../../src/connection";
import { read } from "../script";
import { scanlens, useFolder, useServer } from "./helpers";
import { allPostgresBins, hasPostgres } from "./server.mjs";

const SCHEMA = `
  CREATE TABLE t AS SELECT i AS id, (random() * 200000)::int AS a, md5(i::text) AS b FROM generate_series(1, 200000) i;
  CREATE INDEX t_a ON t (a);
  CREATE TABLE "Odd on ""x""" AS SELECT generate_series(1, 100) AS id;
  VACUUM ANALYZE;
`;
const EXTRAS = `CREATE FUNCTION writes() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING 1';
  CREATE ROLE alice LOGIN PASSWORD 'hunter2'; GRANT SELECT ON t TO alice;`;
const RANGE = "SELECT * FROM t WHERE a BETWEEN 1000 AND 1400";

describe.runIf(hasPostgres()).each(allPostgresBins)("on %s", (bin) => {
  const server = useServer({ bin }, `SELECT setseed(0.5); ${SCHEMA}${EXTRAS}`);
  const folder = useFolder();
  writeFileSync(join(folder, "schema.sql"), SCHEMA);
  const cli = (words, input) => scanlens(["measure", "schema.sql", ...words], { env: server.env, cwd: folder, input });

  async function measured(sql, connection) {
    const query = read(SCHEMA + sql).queries.at(-1);
    return compareRun(query, await measureOnServer(measurable(query), { env: server.env, ...connection }));
  }

  test("the prediction takes the server's share of hits: none, some, then all", async () => {
    await server.restart();
    const reads = ({ nodes: [{ measured, predicted }] }) => [measured.reads, predicted.reads];
    const near = ([real, ours]) => Math.abs(ours - real) <= 0.15 * real;
    const first = await measured(RANGE);
    expect(first).toMatchObject({
      samePlan: true,
      nodes: [{ depth: 0 }, { measured: { label: "Bitmap Index Scan on t_a" } }],
    });
    expect(reads(first)).toSatisfy(near);
    expect(structuredClone(first)).toEqual(first);

    server.psql("SELECT count(b) FROM t WHERE a BETWEEN 1401 AND 2500");
    const second = await measured(RANGE.replace("1000", "600").replace("1400", "999"));
    expect(second.prediction.summary.cache).toMatch(/^\d\d% cached/);
    expect(reads(second)).toSatisfy(near);
    expect(reads(await measured(RANGE))).toEqual([0, 0]);
  });

  test("the file's settings and parameters reach the server", async () => {
    const script = `SET enable_bitmapscan = off;\n\\set low -5\n\\set name 'it''s'\nEXPLAIN (ANALYZE) SELECT * FROM t WHERE a < 9-:low AND b <> :'name'`;
    expect(await measured(script)).toMatchObject({
      samePlan: true,
      nodes: [{ measured: { label: "Index Scan using t_a on t" } }],
    });
  });

  test("an ordinary user gets counts without timings", async () => {
    await server.restart({ track_io_timing: "off" });
    const { nodes, notes } = await measured(RANGE, { target: "user=alice password=hunter2" });
    await server.restart();
    expect(nodes[0].measured.reads).toBeGreaterThan(300);
    expect(nodes[0].measured.ioTimeMs).toBeUndefined();
    expect(notes.join()).toContain("track_io_timing is off");
  });

  test.for([
    "DELETE FROM t",
    "WITH gone AS (DELETE FROM t RETURNING a) SELECT * FROM gone",
    "SELECT * INTO copy FROM t",
    "CREATE TABLE copy AS TABLE t",
    "SELECT 1; COMMIT; DELETE FROM t",
    "SELECT writes()",
    "SELECT * FROM t FOR UPDATE",
  ])("the server is not changed by %s, even if the caller lets it through", async (sql) => {
    const options = { env: server.env, allowedFunctions: ["writes"] };
    await expect(measureOnServer({ sql, settings: [], context: [] }, options)).rejects.toMatchObject({
      kind: "rejected",
    });
    expect(server.psql("SELECT count(*), to_regclass('copy') FROM t")).toBe("200000|");
  });

  test("the command wants --yes where it cannot ask", () => {
    expect(cli(["--query", RANGE])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("confirm that with --yes"),
    });
    expect(cli(["--query", `${RANGE}; ${RANGE}`, "--yes"]).stderr).toContain("takes one query");
    expect(cli(["--query", RANGE, "--yes"]).stdout).toMatch(
      /^Bitmap Heap Scan on t\n {2}measured .*\n {2}predicted [^]*^Execution time/m,
    );
    const [document] = JSON.parse(cli(["--query", RANGE, "--yes", "--format", "json"]).stdout);
    expect(document).toMatchObject({ "Same Plan": true, Nodes: [{ Measured: { "Shared Read Blocks": 0 } }, {}] });
  });

  const QUERIES = [
    `${RANGE} ORDER BY a DESC LIMIT 3`,
    `SELECT count(*) FROM t x LEFT JOIN "Odd on ""x""" "o d" ON x.a = "o d".id WHERE NOT EXISTS (SELECT FROM t WHERE a = "o d".id + 1)`,
    "WITH c AS MATERIALIZED (SELECT max(a) FROM t) SELECT (SELECT b FROM t WHERE a = g LIMIT 1), c.* FROM c, generate_series(1, 3) g",
    "SELECT a % 3, count(*) FROM t WHERE a < 50 OR a > 199950 GROUP BY 1 EXCEPT SELECT 1, 2 WHERE false",
  ];
  const FRAMES = [
    "",
    "\\a \\t off",
    "\\a \\pset border 2",
    "\\a \\t off \\pset linestyle unicode \\pset border 2",
    "\\a \\t off \\x",
  ];

  test.for(QUERIES)("text and JSON give the same nodes in each of psql's frames: %s", (sql) => {
    const pastes = ["FORMAT JSON", "FORMAT TEXT", "VERBOSE, SETTINGS, TIMING OFF"].flatMap((options) =>
      FRAMES.map((frame) =>
        server.psql(
          `SET max_parallel_workers_per_gather = 0; ${sql} \\g /dev/null\n${frame}\nEXPLAIN (ANALYZE, BUFFERS, ${options}) ${sql}`,
        ),
      ),
    );
    const [first, ...others] = pastes.map((paste) => readPlans(paste));
    expect(first[0].nodes.length).toBeGreaterThan(1);
    for (const plans of others)
      expect(plans).toMatchObject([{ nodes: first[0].nodes.map(defined), timeMs: expect.any(Number) }]);
  });

  test("a parallel plan's workers do not hide its totals", () => {
    const explain = (format) =>
      readPlans(
        server.psql(
          `SET parallel_setup_cost = 0; EXPLAIN (ANALYZE, BUFFERS, VERBOSE, FORMAT ${format}) SELECT max(b) FROM t`,
        ),
      )[0];
    const summary = ({ nodes }) => nodes.map(({ name, hits, reads }) => [name, name.includes("Scan") && hits + reads]);
    expect(summary(explain("text"))).toEqual(summary(explain("json")));
    expect(summary(explain("text")).map(([name]) => name)).toEqual([
      "Finalize Aggregate",
      "Gather",
      "Partial Aggregate",
      "Parallel Seq Scan",
    ]);
  });

  test.for(["text", "json"])("auto_explain's log in %s brings its own queries", async (format) => {
    const start = server.log().length;
    const options = { log_min_duration: 0, log_analyze: "on", log_buffers: "on", log_format: format };
    const setup = Object.entries(options).map(([name, value]) => `SET auto_explain.${name} = ${value};`);
    server.psql(`LOAD 'auto_explain'; ${setup.join("")} ${RANGE};\nSELECT count(*)\n  FROM t WHERE a < 9;`);
    await expect.poll(() => server.log().slice(start), { timeout: 60_000 }).toContain("Aggregate");
    const { status, stdout } = cli(["--plan", "-", "--format", "json"], server.log().slice(start));
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject([
      { "Query Text": RANGE, "Same Plan": true, "Execution Time": { Measured: expect.any(Number) } },
      { "Query Text": "SELECT count(*)\n  FROM t WHERE a < 9", "Same Plan": true },
    ]);
  });
});

const defined = (node) => JSON.parse(JSON.stringify(node));
