import { chownSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { importSnapshot } from "../../src/connection";
import { accessesOf, isNear, prediction, read, scansOf } from "../script";
import { useFolder, useServer, withoutClock } from "./helpers";
import { allPostgresBins, hasPostgres } from "./server.mjs";

const SCHEMA = `
  CREATE ROLE alice LOGIN PASSWORD 'hunter2';
  CREATE TABLE big AS SELECT i AS id, i * 7919 % 30000 AS k, repeat('x', 40) AS pad FROM generate_series(1, 30000) i;
  CREATE INDEX ON big (k);
  CREATE VIEW some_big AS SELECT * FROM big WHERE k < 5;

  CREATE SCHEMA parted;
  CREATE TABLE parted.events (id int, day int, kind text, note json) PARTITION BY RANGE (day);
  CREATE TABLE parted.early PARTITION OF parted.events FOR VALUES FROM (0) TO (100);
  CREATE TABLE parted.late PARTITION OF parted.events FOR VALUES FROM (100) TO (200) PARTITION BY HASH (id);
  CREATE TABLE parted.late_0 PARTITION OF parted.late FOR VALUES WITH (MODULUS 2, REMAINDER 0);
  CREATE TABLE parted.late_1 PARTITION OF parted.late FOR VALUES WITH (MODULUS 2, REMAINDER 1);
  INSERT INTO parted.events SELECT i, i / 300, CASE WHEN i % 20 = 0 THEN 'rare' WHEN i % 4 > 0 THEN 'usual' END, '{}'
  FROM generate_series(1, 45000) i;
  CREATE INDEX ON parted.events (id);
  GRANT USAGE ON SCHEMA parted TO alice;
  GRANT SELECT ON parted.events TO alice;

  CREATE UNLOGGED TABLE scratch AS SELECT * FROM big;
  CREATE INDEX ON scratch (k);
  CREATE TABLE notes AS SELECT (ARRAY[E'a\\nb', E'a\\nb', E'a\\tb\\\\', E'\\x01\\r', 'au000ab'])[1 + i % 5] AS "one
two" FROM generate_series(1, 5000) i;

  CREATE COLLATION parted.bytes (locale = 'C');
  CREATE DOMAIN code AS text COLLATE "C";
  CREATE TABLE words (a text COLLATE parted.bytes, b code);
  VACUUM ANALYZE`;

describe.runIf(hasPostgres()).each(allPostgresBins)("an import from %s", (bin) => {
  const server = useServer({ bin }, SCHEMA);
  const folder = useFolder();
  async function imported(options = {}) {
    const path = join(folder, "snapshot.sql");
    const result = await importSnapshot(path, { env: server.env, target: server.url(), ...options });
    return { ...result, text: readFileSync(path, "utf8") };
  }
  const realPlan = (sql, database) =>
    JSON.parse(server.psql(`EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${sql}`, database))[0].Plan;
  async function otherSession() {
    const other = new pg.Client({ connectionString: server.url(), ssl: false, password: "none" });
    await other.connect();
    onTestFinished(() => other.end());
    return other;
  }

  test("holds no lock between its steps", async () => {
    const held = new Map();
    const locks = "SELECT relation::regclass FROM pg_locks WHERE locktype = 'relation' AND pid <> pg_backend_pid()";
    await imported({ onProgress: ({ text }) => held.set(text, server.psql(locks)) });
    expect([...held.keys()]).toContain("Sampling public.big");
    expect([...held].filter(([, names]) => names !== "")).toEqual([]);
  });

  test("gives up on a locked table long before its timeout, and names it", async () => {
    await (await otherSession()).query("BEGIN; LOCK big");
    await expect(imported({ timeoutMs: 600_000 })).rejects.toThrow(/waiting for a lock.* locked public\.big;/);
  });

  test("goes on without the sample of a table that is locked meanwhile", async () => {
    const other = await otherSession();
    const onProgress = ({ text }) => {
      if (text !== "Sampling public.big") return;
      void other.query("BEGIN; LOCK big");
      while (server.psql("SELECT count(*) FROM pg_locks WHERE relation = 'big'::regclass") === "0");
    };
    const { warnings } = await imported({ onProgress });
    expect(warnings).toContain("public.big was not sampled: another session has locked it.");
  });

  test("describes the partitions of a table that alone is granted", async () => {
    const options = { target: server.url("postgres", "alice:hunter2"), schemas: ["parted"] };
    const { text, unreadable, sampledColumns, warnings } = await imported(options);
    expect({ unreadable, sampledColumns }).toEqual({ unreadable: [], sampledColumns: 3 });
    expect(warnings.filter((warning) => !warning.includes("simulated as"))).toEqual([]);
    expect(text).not.toMatch(/rare|usual/);
    for (const condition of ["id BETWEEN 100 AND 600", "id > 44000", "kind = 'rare'", "kind IS NULL", "day = 120"]) {
      const sql = `SELECT * FROM parted.events WHERE ${condition}`;
      const [{ Plan }, real] = [prediction(text + sql).explain, realPlan(sql)];
      expect(scansOf(Plan)).toBe(scansOf(real));
      expect([condition, Plan["Actual Rows"], real["Actual Rows"]]).toSatisfy(([, a, b]) => isNear(a, b));
      expect([condition, accessesOf(Plan), accessesOf(real)]).toSatisfy(([, a, b]) => isNear(a, b));
    }
    expect(withoutClock((await imported(options)).text)).toBe(withoutClock(text));
    const unsampled = await imported({ ...options, sample: false });
    expect(unsampled.warnings.at(-1)).toMatch(/only through their parent.*parted\.early/);
  });

  test.for([[[]], ["all"]])("keeps control characters in names and values, with values: %j", async ([values]) => {
    const { text } = await imported({ values, sample: false });
    const rowsOf = (value) => prediction(`${text}SELECT * FROM notes WHERE "one\ntwo" = ${value}`).explain.Plan;
    const found = ["E'a\\nb'", "E'a\\tb\\\\'", "E'\\x01\\r'", "'au000ab'"].map((value) => rowsOf(value)["Actual Rows"]);
    expect(found).toEqual([2000, 1000, 1000, 1000]);
  });

  test("has the collations of the database, its domains and its columns", async () => {
    const { text } = await imported({ sample: false });
    expect(text).toContain("The database's collation is C.UTF-8 (libc).");
    expect(text).toContain("CREATE COLLATION parted.bytes (provider = libc, lc_collate = 'C', lc_ctype = 'C');");
    expect(text).toContain('CREATE DOMAIN public.code AS text COLLATE "C";');
    expect(text).toContain("a text COLLATE parted.bytes");
    expect(read(text).messages).toEqual([]);

    server.psql("CREATE DATABASE bytewise TEMPLATE template0 LOCALE 'C'");
    server.psql("CREATE TABLE t AS SELECT md5(i::text) AS a, i FROM generate_series(1, 9000) i", "bytewise");
    server.psql("CREATE INDEX ON t (a); VACUUM ANALYZE", "bytewise");
    const sql = "SELECT * FROM t WHERE a LIKE 'abc%'";
    const { Plan } = prediction((await imported({ target: server.url("bytewise") })).text + sql).explain;
    expect([scansOf(Plan), scansOf(realPlan(sql, "bytewise"))]).toEqual(
      Array(2).fill(expect.stringContaining("t_a_idx")),
    );
  });

  test("plans and reads by the options of a table's and an index's tablespace", async () => {
    const location = join(server.home, "fast");
    mkdirSync(location);
    chownSync(location, statSync(server.home).uid, statSync(server.home).gid);
    server.psql(`
      CREATE TABLESPACE fast LOCATION '${location}' WITH (random_page_cost = 0.5, seq_page_cost = 0.4, effective_io_concurrency = 2);
      CREATE TABLE moved TABLESPACE fast AS TABLE big;
      CREATE INDEX ON moved (k);
      CREATE INDEX ON moved (id) TABLESPACE fast;
      VACUUM ANALYZE moved`);
    const { text } = await imported({ sample: false });
    for (const condition of ["true", "k < 60", "k < 3000", "id < 5000"]) {
      const sql = `SELECT * FROM moved WHERE ${condition}`;
      const [{ Plan }, real] = [prediction(text + sql).explain, realPlan(sql)];
      expect(scansOf(Plan)).toBe(scansOf(real));
      expect(Plan["Total Cost"] / real["Total Cost"]).toBeCloseTo(1, 1);
    }
    const bitmapScan = (table, settings) =>
      prediction(`${text}SET enable_indexscan = off; SELECT * FROM ${table} WHERE k < 60`, settings);
    const [moved, slow, fast] = [
      ["moved", 16],
      ["big", 2],
      ["big", 16],
    ].map(([table, reads]) => bitmapScan(table, { effective_io_concurrency: String(reads) }));
    const timeOf = ({ explain }) => explain["Execution Time"];
    expect(timeOf(moved) / timeOf(slow)).toBeCloseTo(1, 0.7);
    expect(timeOf(moved)).toBeGreaterThan(1.5 * timeOf(fast));
    expect(moved.assumptions.map((each) => each.text).join()).toMatch(
      /override.*effective_io_concurrency = 2 for moved/,
    );
  });

  test("keeps together what refers to a relation of another step", async () => {
    const many = Array.from({ length: 120 }, (_, at) => `CREATE TABLE m${at} (); CREATE VIEW n${at} AS TABLE m${at};`);
    server.psql("CREATE DATABASE wide");
    server.psql(
      `${many.join("")}
      CREATE TABLE z_key (id int PRIMARY KEY); CREATE TABLE a_child (id int REFERENCES z_key);
      CREATE TABLE a_heir (id int); CREATE TABLE z_base (id int); ALTER TABLE a_heir INHERIT z_base;
      CREATE TABLE z_whole (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE a_part PARTITION OF z_whole DEFAULT;
      CREATE VIEW z_inner AS TABLE z_key; CREATE VIEW a_outer AS TABLE z_inner`,
      "wide",
    );
    const { text } = await imported({ target: server.url("wide") });
    expect(text).toContain("FOREIGN KEY (id) REFERENCES public.z_key(id)");
    expect(text).toContain("ALTER INDEX public.z_whole_pkey ATTACH PARTITION public.a_part_pkey");
    expect(text).toMatch(
      /TABLE public\.z_base[^]*INHERITS \(public\.z_base\)[^]*VIEW public\.z_inner[^]*VIEW public\.a_outer/,
    );
  });

  test("gives an unlogged table its size on a standby", async () => {
    const sql = "SELECT * FROM scratch";
    const real = realPlan(sql);
    writeFileSync(join(server.data, "standby.signal"), "");
    await server.restart();
    const { text, warnings } = await imported();
    expect(warnings.at(-1)).toMatch(/^A standby has no rows of these unlogged tables.*: public\.scratch\.$/);
    const { Plan } = prediction(text + sql).explain;
    expect([Plan["Actual Rows"], accessesOf(Plan)]).toEqual([30000, accessesOf(real)]);
  });
});
