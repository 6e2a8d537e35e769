// A long report keeps VACUUM from removing a queue's dead rows, and index scans from marking their entries dead.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { beforeAll, describe, expect, test } from "vitest";
import { importSnapshot } from "../../src/connection";
import { useFolder, useServer } from "../connection/helpers";
import { hasPostgres } from "../connection/server.mjs";
import { prediction } from "../script";

const QUEUE = `
  CREATE TABLE q (id bigserial PRIMARY KEY, state text NOT NULL, body text);
  CREATE INDEX ON q (id) WHERE state = 'new';
  INSERT INTO q (state, body) SELECT 'new', repeat('x', 150) FROM generate_series(1, 50000);
  UPDATE q SET state = 'done' WHERE id <= 49000;
  VACUUM ANALYZE q;`;
const NEXT = "SELECT * FROM q WHERE state = 'new' ORDER BY id LIMIT 1";

describe.runIf(hasPostgres())("beside a long transaction", () => {
  const server = useServer({}, "CREATE EXTENSION pg_buffercache");
  const path = join(useFolder(), "snapshot.sql");
  let realReads;

  beforeAll(async () => {
    const report = new pg.Client({ connectionString: server.url(), ssl: false });
    await report.connect();
    try {
      await report.query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      server.psql(`${QUEUE} ${NEXT}`);
      await importSnapshot(path, { env: server.env });
      const output = server.psql(`PREPARE next AS ${NEXT};
        \\o /dev/null
        EXECUTE next; SELECT pg_buffercache_evict_all();
        \\o
        EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) EXECUTE next`);
      realReads = JSON.parse(output)[0].Plan["Shared Read Blocks"];
    } finally {
      await report.end();
    }
  });

  test("the server reads the dead rows' pages", () => {
    expect(realReads).toBeGreaterThan(1200);
  });

  test("a snapshot predicts as many reads", () => {
    const { reads } = prediction(`${readFileSync(path, "utf8")}\n${NEXT}`).summary;
    expect(Math.max(reads / realReads, realReads / reads)).toBeLessThan(1.25);
  });
});
