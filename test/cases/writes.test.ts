// What writes and migrations read, dirty and log, against pg_stat_statements on a real server.
import { beforeAll, describe, expect, test } from "vitest";
import { useServer } from "../connection/helpers";
import { hasPostgres } from "../connection/server.mjs";
import { change } from "../script";
import { casesOf, load, SERIAL, setupOf } from "./cases";

/** Each total, with what is added to both sides for the catalogs. */
const TOTALS = {
  "Shared Read Blocks": ["shared_blks_read", 60],
  "Shared Dirtied Blocks": ["shared_blks_dirtied", 40],
  "WAL Bytes": ["wal_bytes", 200_000],
};

describe.runIf(hasPostgres())("on a real server", () => {
  const server = useServer(
    { settings: { ...SERIAL, shared_preload_libraries: "pg_stat_statements" } },
    "CREATE EXTENSION pg_stat_statements",
  );
  beforeAll(() => load(server, "writes"));

  /** On a copy, just after a checkpoint, with only the catalogs cached. */
  function realTotals(sql) {
    server.psql("DROP DATABASE IF EXISTS copy; CREATE DATABASE copy TEMPLATE writes STRATEGY file_copy;");
    server.psql(
      `SELECT count(*) FROM information_schema.columns, pg_statistic; CHECKPOINT;
      SELECT count(pg_buffercache_evict(bufferid)) FROM pg_buffercache WHERE relfilenode >= 16384;
      /* measured */ ${sql}`,
      "copy",
    );
    const ofCopy =
      "dbid = (SELECT oid FROM pg_database WHERE datname = 'copy') AND query !~ '^(SELECT count|CHECKPOINT)'";
    return JSON.parse(server.psql(`SELECT to_json(s) FROM pg_stat_statements s WHERE ${ofCopy}`));
  }

  test.each(casesOf("writes"))("$name", ({ sql }) => {
    const [{ explain }, real] = [change(setupOf("writes"), sql, SERIAL), realTotals(sql)];
    expect(explain.Partial).toBeUndefined();
    for (const [key, [column, slack]] of Object.entries(TOTALS)) {
      const factor = (explain.Totals[key] + slack) / (real[column] + slack);
      expect
        .soft(Math.max(factor, 1 / factor), `${key}: ${explain.Totals[key]}, real ${real[column]}`)
        .toBeLessThan(1.3);
    }
  });
});
