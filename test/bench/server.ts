// The million-row range scan: simulated whole, against a real server that has it all in shared buffers.
import { readFileSync } from "node:fs";
import { hasPostgres, startPostgres } from "../connection/server.mjs";
import { predicted, read } from "../script";
import { median, medianMs, show } from "./timing";

const SETUP = readFileSync("test/ground-truth/nearly-sorted/setup.sql", "utf8");
const QUERY = "SELECT * FROM t WHERE a BETWEEN 16336 AND 49103 ORDER BY a";

if (hasPostgres()) {
  const server = await startPostgres({ settings: { shared_buffers: "1GB", max_parallel_workers_per_gather: 0 } });
  server.psql(SETUP);
  const runs = server.psql(`EXPLAIN (ANALYZE, TIMING OFF) ${QUERY};\n`.repeat(9));
  await server.stop();
  const serverMs = median(Array.from(runs.matchAll(/Execution Time: ([\d.]+)/g), ([, ms]) => Number(ms)).slice(2));

  const [query] = read(`${SETUP}\n${QUERY}`, { max_parallel_workers_per_gather: "0" }).queries;
  const simulate = () => predicted(query, { workLimit: Infinity, previewPatch: false });
  await medianMs(simulate, 3);
  const simulatorMs = await medianMs(simulate, 7);
  show("nearly-sorted's range scan, on the server, cached", serverMs, "ms");
  show("  simulated whole, from cold", simulatorMs, "ms");
  show("  simulator / server", simulatorMs / serverMs, "", 0.5);
}
