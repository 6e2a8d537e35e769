import { lstatSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { framedSnapshot, snapshotFault } from "../../src/sources/snapshot/frame";
import { importSnapshot } from "../../src/connection";
import { isNear, prediction, read, scansOf } from "../script";
import { scanlens, useFolder, useServer, withoutClock } from "./helpers";
import { allPostgresBins, freePort, hasPostgres } from "./server.mjs";

const SCHEMA = readFileSync(join(import.meta.dirname, "schema.sql"), "utf8");
const ROLE = "CREATE ROLE alice LOGIN PASSWORD 'hunter2';";
const textOf = (path) => readFileSync(path, "utf8");

describe.runIf(hasPostgres()).each(allPostgresBins)("an import from %s, by an ordinary user", (bin) => {
  const server = useServer({ bin, settings: { random_page_cost: 1.5 } }, SCHEMA + ROLE);
  const folder = useFolder();
  const path = join(folder, "snapshot.sql");
  const connection = () => ({ env: server.env, target: server.url("postgres", "alice:hunter2") });
  const shares = [];
  let imported, snapshot;
  beforeAll(async () => {
    // Before 15, a server counts rows with a delay.
    await vi.waitUntil(() => server.psql("SELECT pg_stat_get_live_tuples('fresh'::regclass)") !== "0", 60_000);
    imported = await importSnapshot(path, { ...connection(), onProgress: ({ share }) => shares.push(share) });
    snapshot = textOf(path);
  });

  test("names what it could not read, and holds none of it", () => {
    expect(imported).toMatchObject({
      tables: 11,
      sampledColumns: 19,
      unreadable: ["public.secrets", "public.tenants"],
    });
    expect(imported.warnings.join("\n")).toMatch(/public\.secrets[^]*ANALYZE.*public\.fresh/);
    expect(snapshot + JSON.stringify(imported)).not.toMatch(/classified|confidential|hunter2/);
    expect(shares).toEqual(shares.toSorted((a, b) => a - b));
    expect(shares.at(-1)).toBe(1);
  });

  test("is read with no message, and brings the server's settings", () => {
    const { messages, queries } = read(`${snapshot}TABLE customers`);
    const major = parseInt(imported.version);
    expect(messages).toEqual([]);
    expect(queries[0].settings).toMatchObject({
      random_page_cost: 1.5,
      "scanlens.server": String(Math.max(14, major)),
    });
    expect(imported.warnings.some((text) => text.includes("simulated as 14"))).toBe(major < 14);
  });

  test.for([
    "SELECT * FROM customers WHERE id < 700",
    "SELECT * FROM customers WHERE lower(email) = 'c77@example.com'",
    "SELECT * FROM customers WHERE mood = 'it''s ok'",
    "SELECT * FROM orders_later WHERE customer_id BETWEEN 100 AND 130",
    "SELECT * FROM totals",
  ])("predicts the server's scans and blocks for %s", (sql) => {
    const [real] = JSON.parse(server.psql(`EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${sql}`));
    const { Plan } = prediction(snapshot + sql).explain;
    const accesses = (plan) => plan["Shared Hit Blocks"] + plan["Shared Read Blocks"];
    expect(scansOf(Plan)).toBe(scansOf(real.Plan));
    expect([accesses(Plan), accesses(real.Plan)]).toSatisfy(([ours, theirs]) => isNear(ours, theirs));
  });

  test.runIf(bin === allPostgresBins[0])(
    "with its values, restores to the schema and statistics of the server",
    async () => {
      const facts = `SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid >= 16384 AND indrelid::regclass::text !~ '^pg_' ORDER BY 1;
      SELECT tablename, attname, inherited, n_distinct, most_common_vals, histogram_bounds, correlation FROM pg_stats
      WHERE schemaname IN ('public', 'Sales Dept') AND tablename !~ 'secrets|tenants|lower' ORDER BY 1, 2, 3`;
      server.psql("CREATE DATABASE copy");
      await importSnapshot(join(folder, "values.sql"), { ...connection(), values: "all", sample: false });
      server.psql(textOf(join(folder, "values.sql")).replace(/^ALTER SYSTEM .*/gm, ""), "copy");
      expect(server.psql(facts, "copy")).toBe(server.psql(facts));
    },
  );

  test("gives the same text again, through a link, from the command line", () => {
    const link = join(folder, "link.sql");
    symlinkSync(path, link);
    writeFileSync(
      path,
      framedSnapshot(`-- older\n${snapshot.match(/^(\t'salt'|.* scanlens\.(cpu_speed|page_fault) ).*/gm).join("\n")}`),
    );
    const { status, stdout, stderr } = scanlens(["import", link], {
      env: { ...server.env, PGUSER: "alice", PGPASSWORD: "hunter2" },
    });
    expect([status, stdout]).toEqual([0, expect.stringContaining("11 tables, 19 sampled columns")]);
    expect(stderr).toContain("warning: You may not read");
    expect(withoutClock(textOf(path))).toBe(withoutClock(snapshot));
    snapshot = textOf(path);
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
  });

  test("can keep to a schema and its partitions, and read no rows", async () => {
    const part = join(folder, "part.sql");
    const options = { ...connection(), schemas: ["Sales Dept"], sample: false };
    expect(await importSnapshot(part, options)).toMatchObject({ tables: 3, sampledColumns: 0 });
    expect(read(textOf(part)).messages).toEqual([]);
    await expect(importSnapshot(part, { ...options, schemas: ["sales"] })).rejects.toThrow(
      'schema "sales" does not exist',
    );
  });

  test("leaves the last snapshot whole after any failure", async () => {
    const files = readdirSync(folder);
    const fails = (kind, options) =>
      expect(importSnapshot(path, { ...connection(), ...options })).rejects.toMatchObject({ kind });
    const whileSampling = (act) => ({ onProgress: ({ text }) => text.startsWith("Sampling") && act() });
    const controller = new AbortController();
    await fails("wrong-password", { password: "hunter3" });
    await fails("unreachable", { target: `port=${await freePort()}` });
    await fails("cancelled", { signal: controller.signal, ...whileSampling(() => controller.abort()) });
    await fails(
      "dropped",
      whileSampling(() =>
        server.psql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'alice'"),
      ),
    );

    const other = new pg.Client({ connectionString: server.url(), ssl: false, password: "none" });
    onTestFinished(() => other.end());
    await other.connect();
    await other.query("BEGIN; LOCK customers");
    await fails("timeout", { timeoutMs: 500 });
    expect(textOf(path)).toBe(snapshot);
    expect(readdirSync(folder)).toEqual(files);
  });

  test.for([
    ["SELECT 1;", "it is not a Scanlens snapshot"],
    [framedSnapshot("SELECT 1;").slice(0, 30), "its last line is missing"],
    [framedSnapshot("SELECT 1;").replace("1;", "2;"), "it has changed"],
    [framedSnapshot("").replace("2", "3"), "needs a newer Scanlens"],
  ])("does not overwrite %j", async ([text, reason]) => {
    const precious = join(folder, "precious.sql");
    writeFileSync(precious, text);
    await expect(importSnapshot(precious, connection())).rejects.toThrow(reason);
    expect(textOf(precious)).toBe(text);
  });

  test("is whole with other line ends and a byte order mark, and refused when cut short", () => {
    expect(snapshotFault(`\uFEFF${snapshot.replaceAll("\n", "\r\n")}`)).toBeUndefined();
    expect(read(snapshot.slice(0, -500)).messages).toMatchObject([
      { severity: "error", text: expect.stringContaining("damaged") },
    ]);
  });

  test.for([
    [["import"], "one file to write"],
    [["import", "postgresql://alice:hunter2@127.0.0.1/postgres"], "the server after --dbname"],
    [["import", "none/a.sql"], "cannot write none/a.sql: no such file or folder"],
    [["import", "a.sql", "--dbname", "user=alice"], "put it in PGPASSWORD or .pgpass"],
  ])("%j is a wrong call", ([words, message]) => {
    const { status, stderr } = scanlens(words, { env: server.env, cwd: folder });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toContain("hunter2");
  });
});
