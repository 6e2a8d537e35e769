/**
 * Random tables, freshly loaded, and queries, run on a real PostgreSQL 18 and predicted from the same script.
 * DIFFERENTIAL_SCHEMAS=25 runs a longer set, and prints each miss.
 */
import { execFileSync } from "node:child_process";
import { env } from "node:process";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasPostgres, startPostgres } from "../connection/server.mjs";
import { generator, randomQuery, randomSchema } from "../random";
import { accessesOf, isNear, prediction } from "../script";
import { shareThat, wayOf } from "./misses";

const SCHEMAS = Number(env.DIFFERENTIAL_SCHEMAS ?? 4);
const QUERIES_PER_SCHEMA = 20;

describe.skipIf(!hasPostgres())("against a real server", () => {
  let server;
  const cases = [];

  function runSchema(seed) {
    const random = generator(seed);
    const schema = randomSchema(random);
    server.psql(`DROP TABLE IF EXISTS a, b, c; SELECT setseed(0.5);\n${schema.sql}`);
    const dump = execFileSync(server.program("pg_dump"), ["--no-data", "--statistics"], {
      env: server.env,
      encoding: "utf8",
    });
    return Array.from({ length: QUERIES_PER_SCHEMA }, () => {
      const sql = randomQuery(random, schema);
      // The first run leaves the metapages and catalog entries cached in the backend.
      const explain = `EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) ${sql};`;
      const real = JSON.parse(server.psql(`\\o /dev/null\n${explain}\n\\o\n${explain}`))[0].Plan;
      const [script, fromDump] = [schema.sql, dump].map(
        (text) => prediction(`${text}\n${sql}`, {}, { previewPatch: false }).explain.Plan,
      );
      return { seed, sql, real, script, fromDump };
    });
  }

  const samePlan = (source) => cases.filter((each) => wayOf(each[source]) === wayOf(each.real));
  const pair = (source, figureOf) => (each) => [figureOf(each[source]), figureOf(each.real)];

  beforeAll(async () => {
    server = await startPostgres();
    for (let seed = 1; seed <= SCHEMAS; seed++) cases.push(...runSchema(seed));
  }, SCHEMAS * 120_000);
  afterAll(() => server?.stop());

  test("given the server's statistics, the scans and joins are the server's", () => {
    expect(shareThat("plan from a dump", cases, pair("fromDump", wayOf), Object.is)).toBeGreaterThanOrEqual(0.95);
  });

  test("and so is their cost", () => {
    const costs = pair("fromDump", (plan) => plan["Total Cost"]);
    expect(
      shareThat("cost", samePlan("fromDump"), costs, (a, b) => Math.abs(a - b) <= 0.05 * b + 0.1),
    ).toBeGreaterThanOrEqual(0.95);
  });

  test("from the script, the plan is mostly the same", () => {
    expect(shareThat("plan from the script", cases, pair("script", wayOf), Object.is)).toBeGreaterThanOrEqual(0.85);
  });

  test("it returns the server's rows", () => {
    const near = (a, b) => isNear(a, b) || isNear(b, a);
    expect(
      shareThat(
        "rows",
        cases,
        pair("script", (plan) => plan["Actual Rows"]),
        near,
      ),
    ).toBeGreaterThanOrEqual(0.9);
  });

  test("and touches the server's buffers", () => {
    expect(shareThat("buffers", samePlan("script"), pair("script", accessesOf), isNear)).toBeGreaterThanOrEqual(0.85);
  });
});
