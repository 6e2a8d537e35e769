// A database's reads, each seen for the first time on a snapshot, beside the same on a server that has it all cached.
// WORKLOADS may list other folders with a setup.sql and a reads.sql, as PATH lists folders.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { Workspace } from "../../src/workspace";
import { hasPostgres, startPostgres } from "../connection/server.mjs";
import { importSnapshot } from "./cli";
import { median, show } from "./timing";

const SERIAL = { max_parallel_workers_per_gather: "0" };
const sum = (values) => values.reduce((total, value) => total + value, 0);
const readsIn = (folder) =>
  Array.from(
    readFileSync(path.join(folder, "reads.sql"), "utf8").matchAll(/^-- name: (.+)\n([^;]+;)/gm),
    ([, name, sql]) => ({
      name: `${path.basename(folder)}/${name}`,
      sql,
    }),
  );

/** Runs in a process of its own, so that nothing is remembered or compiled beforehand. */
async function timeEach({ folder, snapshot, job, growth = "1x" }) {
  const workspace = await Workspace.open();
  const described = { name: "snapshot.sql", text: readFileSync(snapshot, "utf8") };
  const environment = { overrides: Object.entries({ ...SERIAL, "scanlens.growth": growth }), nowMs: Date.now() };
  const timed = readsIn(folder).map(({ name, sql }) => {
    const [query] = workspace.read([described, { name: "read.sql", text: sql }], environment).queries;
    const startMs = performance.now();
    const { reason } = workspace[job](query);
    return { name, ms: performance.now() - startMs, reason };
  });
  return { timed, peakMb: process.resourceUsage().maxRSS / 1024 };
}

function inNewProcesses(databases, task) {
  const results = databases.map((database) =>
    JSON.parse(
      execFileSync(process.execPath, [fileURLToPath(import.meta.url), JSON.stringify({ ...database, ...task })]),
    ),
  );
  const timed = results.flatMap((result) => result.timed).sort((a, b) => b.ms - a.ms);
  for (const { name, reason } of timed) if (reason) console.log(`  no answer for ${name}: ${reason}`);
  const times = timed.map(({ ms }) => ms);
  return { times, slowest: timed[0], peakMb: Math.max(...results.map(({ peakMb }) => peakMb)) };
}

function load(server, folder, scratch) {
  const name = path.basename(folder);
  const queries = readsIn(folder).map(({ sql }) => sql);
  server.psql(`CREATE DATABASE "${name}"`);
  server.psql(
    [`\\cd '${folder}'`, "\\o /dev/null", readFileSync(path.join(folder, "setup.sql"), "utf8"), ...queries].join("\n"),
    name,
  );
  const snapshot = importSnapshot(server, name, scratch);
  const explained = queries.map((sql) => `\\o /dev/null\n${sql}\n\\o\nEXPLAIN (ANALYZE, TIMING OFF) ${sql}`);
  const times = server.psql(explained.join("\n"), name).matchAll(/^(?:Planning|Execution) Time: ([\d.]+)/gm);
  return { folder, snapshot, serverMs: sum(Array.from(times, ([, ms]) => Number(ms))) };
}

async function race(folders) {
  const scratch = mkdtempSync(path.join(tmpdir(), "scanlens-bench-"));
  const server = await startPostgres({ settings: { ...SERIAL, shared_buffers: "1GB" } });
  const databases = folders.map((folder) => load(server, path.resolve(folder), scratch));
  await server.stop();

  const serverMs = sum(databases.map((database) => database.serverMs));
  const reads = inNewProcesses(databases, { job: "predict" });
  show(`${reads.times.length} reads on the server, cached`, serverMs, "ms");
  show("  predicted for the first time", sum(reads.times), "ms");
  show("  Scanlens / server", sum(reads.times) / serverMs, "", 0.333);
  show("  median", median(reads.times), "ms", 10);
  show(`  slowest: ${reads.slowest.name}`, reads.slowest.ms, "ms", 250);
  const grown = inNewProcesses(databases, { job: "predict", growth: "1000x" });
  show("  time at a growth of 1000x / without", sum(grown.times) / sum(reads.times), "", 2);
  show("  peak memory at that growth / without", grown.peakMb / reads.peakMb, "", 2);
  const advice = inNewProcesses(databases, { job: "advise" });
  show("advice for one of them: median", median(advice.times), "ms", 2000);
  show("  over 2 s", advice.times.filter((ms) => ms > 2000).length, "", 0);
  show(`  slowest: ${advice.slowest.name}`, advice.slowest.ms, "ms", 2000);
  rmSync(scratch, { recursive: true });
}

if (process.argv[2]) console.log(JSON.stringify(await timeEach(JSON.parse(process.argv[2]))));
else if (hasPostgres()) await race(process.env.WORKLOADS?.split(path.delimiter) ?? ["test/workloads/tracker"]);
