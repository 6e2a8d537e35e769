// Each kind of remedy is applied on a real server, from a cold start before and after.
import { describe, expect, test } from "vitest";
import { advise } from "../core";
import { benchOf } from "../workspace/compare/bench";
import { accessesOf, isNear } from "../script";
import { useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const SERIAL = "SET max_parallel_workers_per_gather = 0;";
const TABLE = `
  CREATE TABLE t (id int, k int, v int, done boolean, pad text);
  INSERT INTO t SELECT i, floor(random() * 500), floor(random() * 100000), i % 100 <> 0, repeat('x', 150)
  FROM generate_series(1, 300000) i;`;
const indexed = (keys) => `CREATE INDEX ON t (${keys}); VACUUM ANALYZE t;`;

describe.runIf(hasPostgres())("on a real server", () => {
  const server = useServer();

  async function measured(sql) {
    await server.restart();
    const explain = `EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) ${sql.replace(/;$/, "")};`;
    return JSON.parse(server.psql(`${SERIAL} ${explain}`))[0].Plan;
  }

  test.for([
    { kind: "index", setup: "VACUUM ANALYZE t;", sql: "SELECT * FROM t WHERE k = 7" },
    { kind: "reordered index", setup: indexed("v, k"), sql: "SELECT * FROM t WHERE k = 7 ORDER BY v LIMIT 50" },
    { kind: "covering index", setup: indexed("k"), sql: "SELECT sum(v) FROM t WHERE k BETWEEN 7 AND 9" },
    { kind: "partial index", setup: indexed("v"), sql: "SELECT * FROM t WHERE NOT done ORDER BY v LIMIT 50" },
    { kind: "cluster", setup: indexed("k"), sql: "SELECT * FROM t WHERE k BETWEEN 7 AND 9" },
    {
      kind: "vacuum",
      setup: "CREATE INDEX ON t (k); ANALYZE t;",
      sql: "SELECT count(*) FROM t WHERE k BETWEEN 7 AND 9",
    },
    { kind: "keyset", setup: indexed("id"), sql: "SELECT * FROM t ORDER BY id LIMIT 500 OFFSET 100000" },
  ])("buffers change as predicted for the remedy $kind", async ({ kind, setup, sql }) => {
    const { before, remedies } = advise(benchOf(`${TABLE} ${setup} ${SERIAL} ${sql}`));
    const remedy = remedies.find((each) => each.kind === kind);
    server.psql(`DROP TABLE IF EXISTS t; SELECT setseed(0.5); ${TABLE} ${setup}`);
    const realBefore = await measured(sql);
    if (kind !== "keyset") server.psql(remedy.sql);
    const realAfter = await measured(kind === "keyset" ? remedy.sql : sql);

    for (const [ours, real] of [
      [before, realBefore],
      [remedy.after, realAfter],
    ]) {
      const pairs = [
        [ours.reads, real["Shared Read Blocks"]],
        [ours.reads + ours.hits, accessesOf(real)],
      ];
      expect(pairs.filter(([predicted, counted]) => !isNear(predicted, counted))).toEqual([]);
    }
    expect(realAfter["Shared Read Blocks"]).toBeLessThan(realBefore["Shared Read Blocks"] / 2);
  });
});
