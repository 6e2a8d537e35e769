// One case on a running server, by the method of test/ground-truth/README.md, in a single sitting.
import { readdirSync } from "node:fs";
import path from "node:path";
import pg from "pg";
import { evictFromPageCache } from "./device.mjs";

const RUNS = 5;
const FIRST_USER_OID = 16384;
const RELATIONS = `SELECT oid, pg_relation_filepath(oid) AS file FROM pg_class
  WHERE oid >= ${FIRST_USER_OID} AND pg_relation_filepath(oid) IS NOT NULL`;

/** The run with the median time. */
export async function measure(server, device, { sql, cache }) {
  const client = new pg.Client(server.url());
  await client.connect();
  const rowsOf = async (text) => (await client.query(text)).rows;
  const explain = async () =>
    (await rowsOf("EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) EXECUTE q"))[0]["QUERY PLAN"][0];
  async function readCalls() {
    await rowsOf("SELECT pg_stat_force_next_flush()");
    return Number((await rowsOf("SELECT sum(reads) FROM pg_stat_io WHERE object = 'relation'"))[0].sum);
  }

  const files = forksOf(server, await rowsOf(RELATIONS));
  await rowsOf(`PREPARE q AS ${sql}`);
  // Plans the query, fills the page cache, and reads the catalogs that the counting needs.
  await explain();
  await readCalls();
  const runs = [];
  while (runs.length < RUNS) {
    await rowsOf(`SELECT pg_buffercache_evict_relation(oid) FROM (${RELATIONS}) r`);
    if (cache === "cold") evictFromPageCache(files);
    if (cache === "warm") await explain();
    const [calls, before] = [await readCalls(), device.counters()];
    const { Plan, "Execution Time": timeMs } = await explain();
    const after = device.counters();
    runs.push({
      "Execution Time": timeMs,
      "Read Calls": (await readCalls()) - calls,
      "Device Requests": after.requests - before.requests,
      "Device Bytes": after.bytes - before.bytes,
      Plan,
    });
  }
  await client.end();
  return runs.sort((a, b) => a["Execution Time"] - b["Execution Time"])[Math.floor(RUNS / 2)];
}

/** With their segments, visibility maps and free space maps. */
function forksOf({ data }, relations) {
  const folder = path.join(data, path.dirname(relations[0].file));
  const numbers = new Set(relations.map(({ file }) => path.basename(file)));
  return readdirSync(folder)
    .filter((name) => numbers.has(/^\d*/.exec(name)[0]))
    .map((name) => path.join(folder, name));
}
