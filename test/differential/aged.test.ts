/** Random tables with a history, and reads, searches and writes on them, run on a real server and predicted from a snapshot. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { env } from "node:process";
import { beforeAll, describe, expect, test } from "vitest";
import { factorBetween, realPlan, SERIAL } from "../cases/cases";
import { scanlens, useFolder, useServer } from "../connection/helpers";
import { hasPostgres } from "../connection/server.mjs";
import { predict } from "../core";
import { aged, generator, randomQuery, randomSchema, randomSearch, randomWrite } from "../random";
import { changes } from "../script";
import { shareThat, wayOf } from "./misses";

const SCHEMAS = Number(env.DIFFERENTIAL_SCHEMAS ?? 2);
const FIRST_SEED = Number(env.DIFFERENTIAL_SEED ?? 1);
const times = (count, make) => Array.from({ length: count }, make);
const within = (factor) => (ours, real) => factorBetween(ours, real) <= factor;

describe.skipIf(!hasPostgres())("against a real server", () => {
  const server = useServer({ settings: SERIAL });
  const snapshot = join(useFolder(), "snapshot.sql");
  const [reads, writes, refused] = [[], [], []];
  const EVICT = "SELECT count(pg_buffercache_evict(bufferid)) FROM pg_buffercache WHERE relfilenode >= 16384;";

  /** Prepared, because planning would read the ends of indexes. */
  const realRead = (sql) => realPlan(server, "aged", { prelude: `PREPARE q AS ${sql};`, sql: "EXECUTE q;" }, EVICT);

  /** On a copy, just after a checkpoint. EXPLAIN alone reads the catalogs first. */
  function realWrite(sql) {
    const script = [
      "DROP DATABASE IF EXISTS copy; CREATE DATABASE copy TEMPLATE aged STRATEGY file_copy;",
      `\\c copy\n\\o /dev/null\nEXPLAIN ${sql}; CHECKPOINT; ${EVICT}\n\\o`,
      `EXPLAIN (ANALYZE, BUFFERS, WAL, TIMING OFF, FORMAT JSON) ${sql};`,
    ];
    return JSON.parse(server.psql(script.join("\n")))[0].Plan;
  }

  function runSchema(seed) {
    const random = generator(seed);
    const schema = aged(random, randomSchema(random));
    const queries = [...times(14, () => randomQuery(random, schema)), ...times(3, () => randomSearch(random, schema))];
    const statements = [...queries, ...times(3, () => randomWrite(random, schema))];
    server.psql("DROP DATABASE IF EXISTS aged; CREATE DATABASE aged;");
    // The first run of a query prunes pages and marks index entries dead, so it comes before the import.
    server.psql(
      `CREATE EXTENSION pg_buffercache; SELECT setseed(0.5);\n${schema.sql}\n${queries.join(";\n")};`,
      "aged",
    );
    expect(scanlens(["import", snapshot, "--dbname", server.url("aged")], { env: server.env }).status).toBe(0);
    const described = readFileSync(snapshot, "utf8");
    const named = statements.map((sql, at) => `-- name: S${at}\n${sql};`);
    for (const [at, query] of changes(described, named.join("\n"), SERIAL).entries()) {
      const { reason, prediction } = predict(query, { previewPatch: false });
      const [sql, ours] = [statements[at], prediction?.explain];
      if (!ours) refused.push({ seed, sql, reason });
      else if (at >= queries.length) writes.push({ seed, sql, ours, real: realWrite(sql) });
      else reads.push({ seed, sql, ours, real: realRead(sql) });
    }
  }

  beforeAll(() => {
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SCHEMAS; seed++) runSchema(seed);
  }, SCHEMAS * 120_000);

  test("every statement is predicted", () => {
    expect([refused, reads.length + writes.length]).toEqual([[], 20 * SCHEMAS]);
  });

  test("a read has the server's scans and joins", () => {
    const ways = ({ ours, real }) => [wayOf(ours.Plan), wayOf(real)];
    expect(shareThat("plan", reads, ways, Object.is)).toBeGreaterThanOrEqual(0.9);
  });

  test("and reads its blocks, to within a factor of 1.25", () => {
    const blocks = ({ ours, real }) => [ours.Plan["Shared Read Blocks"], real["Shared Read Blocks"]];
    expect(shareThat("reads", reads, blocks, within(1.25))).toBeGreaterThanOrEqual(0.85);
  });

  test("its range holds them", () => {
    const range = ({ ours, real }) => [...ours["Read Blocks Range"], real["Shared Read Blocks"]];
    const holds = (low, high, real) => real >= low - 2 && real <= high + 2;
    expect(shareThat("range", reads, range, holds)).toBeGreaterThanOrEqual(0.9);
  });

  test.for([
    ["Shared Read Blocks", 1],
    ["Shared Dirtied Blocks", 1],
    ["WAL Bytes", 8192],
  ])("a write's %s are within a factor of 1.5", ([key, unit]) => {
    const totals = ({ ours, real }) => [ours.Totals[key], real[key]].map((total) => Math.round(total / unit));
    expect(shareThat(key, writes, totals, within(1.5))).toBeGreaterThanOrEqual(0.65);
  });
});
