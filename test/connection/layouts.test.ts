// Sampled blocks against the real thing: each layout is one that `correlation` cannot describe.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { importSnapshot } from "../../src/connection";
import { predicted, read } from "../script";
import { useFolder, useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const NEARLY_SORTED = readFileSync(join(import.meta.dirname, "../ground-truth/nearly-sorted/setup.sql"), "utf8");

const LAYOUTS = `
  CREATE TABLE m WITH (fillfactor = 50) AS
  SELECT i AS ascending, -i AS descending, i % 4000 AS cyclic, (random() * 4e5)::int AS scattered,
    abs(hashint4(i / 40)) % 400000 AS runs, (i + 3000 * random())::int AS noisy, i % 100000 * 4 + i / 100000 AS passes,
    CASE WHEN random() < 0.02 THEN (random() * 4e5)::int ELSE i END AS strays,
    CASE WHEN random() < 0.3 THEN NULL ELSE (i + 100 * random())::int END AS sparse
  FROM generate_series(0, 399999) i;
  SELECT format('CREATE INDEX ON m (%I)', attname) FROM pg_attribute WHERE attrelid = 'm'::regclass AND attnum > 0 \\gexec
  CREATE TABLE updated AS SELECT i AS a, md5(i::text) AS b FROM generate_series(0, 399999) i;
  UPDATE updated SET b = upper(b) WHERE random() < 0.1;
  CREATE INDEX ON updated (a);
  VACUUM ANALYZE;`;

const SETTINGS =
  "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET max_parallel_workers_per_gather = 0;";

describe.runIf(hasPostgres())("from a live import", () => {
  // Full statistics, so that the test does not hang on which rows ANALYZE draws.
  const settings = { shared_buffers: "256MB", default_statistics_target: 1000 };
  const server = useServer(
    { settings },
    `SELECT setseed(0.5); ${NEARLY_SORTED.replace("9999999", "1999999")} ${LAYOUTS}`,
  );
  const path = join(useFolder(), "snapshot.sql");
  beforeAll(() => importSnapshot(path, { env: server.env }));

  /** Predicted over real, from a cold start. */
  async function ratios(sql) {
    await server.restart();
    const [{ Plan: real }] = JSON.parse(
      server.psql(`${SETTINGS} EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) ${sql}`),
    );
    const { summary } = predicted(read(readFileSync(path, "utf8") + SETTINGS + sql).queries[0]);
    const [hits, reads] = [real["Shared Hit Blocks"], real["Shared Read Blocks"]];
    return {
      hits: summary.hits / hits,
      reads: summary.reads / reads,
      accesses: (summary.hits + summary.reads) / (hits + reads),
    };
  }
  const within = (share) => expect.toSatisfy((ratio) => Math.abs(ratio - 1) <= share, `within ${share} of 1`);

  test.for(["ASC", "DESC"])("the hits of a nearly sorted table are within 15% going %s", async (direction) => {
    const found = await ratios(`SELECT * FROM t WHERE a BETWEEN 16336 AND 49103 ORDER BY a ${direction}`);
    expect(found).toMatchObject({ hits: within(0.15), reads: within(0.05) });
  });

  test.for([
    ["m", "ascending", 100000, 120000],
    ["m", "descending", -120000, -100000],
    ["m", "cyclic", 1000, 1019],
    ["m", "scattered", 100000, 103000],
    ["m", "runs", 100000, 140000],
    ["m", "noisy", 100000, 120000],
    ["m", "passes", 100000, 120000],
    ["m", "strays", 100000, 120000],
    ["m", "sparse", 100000, 120000],
    ["updated", "a", 100000, 120000],
  ])("the blocks of %s.%s are within 15%", async ([table, column, from, to]) => {
    const found = await ratios(`SELECT * FROM ${table} WHERE ${column} BETWEEN ${from} AND ${to} ORDER BY ${column}`);
    expect(found).toMatchObject({ accesses: within(0.15), reads: within(0.15) });
  });
});
