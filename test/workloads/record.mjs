// Loads workloads into a scratch server, and writes what it does with their reads, and a default snapshot of each.
// Usage: npm run record:workloads -- [WORKLOAD...]
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import { startPostgres } from "../connection/server.mjs";
import { figuresOf, fileOf, readsOf, textOf, WORKLOADS } from "./workload.mjs";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const SETTINGS = { max_parallel_workers_per_gather: 0, synchronize_seqscans: "off", track_io_timing: "off" };
/** The system catalogs stay in shared buffers, as they would on any server. */
const EVICT = "SELECT count(pg_buffercache_evict(bufferid)) FROM pg_buffercache WHERE relfilenode >= 16384";

/** The statement is prepared and run first, so that planning reads nothing of what the measured run needs. */
function measure(server, database, sql) {
  const evict = `\\! "${server.program("psql")}" -Xq -o /dev/null -d postgres -c '${EVICT}'`;
  const explain = "EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) EXECUTE q;";
  const script = ["\\o /dev/null", `PREPARE q AS ${sql}`, explain, evict, "\\o", explain];
  return figuresOf(JSON.parse(server.psql(script.join("\n"), database))[0]);
}

function record(server, workload) {
  const reads = readsOf(workload);
  server.psql(`CREATE DATABASE "${workload}"`);
  // As in a database in use, every query has run before: that prunes pages, and marks index entries dead.
  server.psql(["\\o /dev/null", textOf(workload, "setup.sql"), ...reads.map(({ sql }) => sql)].join("\n"), workload);
  if (!workload.startsWith("script-")) {
    const words = [CLI, "import", fileOf(workload, "snapshot.sql"), "--dbname", server.url(workload)];
    execFileSync(process.execPath, words, { env: server.env, stdio: "inherit" });
  }
  const lines = reads.map(({ name, sql }) => `"${name}": ${JSON.stringify(measure(server, workload, sql))}`);
  writeFileSync(fileOf(workload, "recorded.json"), `{\n${lines.join(",\n")}\n}\n`);
}

const server = await startPostgres({ settings: SETTINGS });
try {
  server.psql("CREATE EXTENSION pg_buffercache");
  for (const workload of process.argv.length > 2 ? process.argv.slice(2) : WORKLOADS) record(server, workload);
} finally {
  await server.stop();
}
