// Records what a real server does with each NAME.sql here, as NAME.json. Usage: node record.mjs [NAME...]
// psql must reach a scratch PostgreSQL 18 as a superuser, with default memory settings and autovacuum off.
// A line that starts with SELECT in capitals is a query. It runs with its tables evicted from shared buffers.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import process from "node:process";

const DATABASE = `scanlens_recording_${process.pid}`;
const PREAMBLE = `create extension pg_buffercache; set max_parallel_workers_per_gather = 0; set jit = off;
  set synchronize_seqscans = off; set timezone = 'UTC'; select from setseed(0.5) \\g /dev/null`;
const KEPT =
  /^(Plans|Node Type|Scan Direction|(Index|Relation) Name|Actual Rows|Shared (Hit|Read) Blocks|Heap Fetches|Index Searches)$/;

// The first run plans the query, and leaves the catalog and the metapages cached in the backend.
const measured = (query) => `prepare q as ${query}
  explain (analyze) execute q \\g /dev/null
  select pg_buffercache_evict_relation(oid) from pg_class where oid >= 16384 and relkind in ('r', 'i', 'm') \\g /dev/null
  explain (analyze, buffers, timing off, format json) execute q;
  \\echo ,
  deallocate q;`;

const psql = (database, input) =>
  execFileSync("psql", ["-XqAt", "-v", "ON_ERROR_STOP=1", database], { input, encoding: "utf8" });
const pruned = (key, value) => (key === "" || /^\d+$/.test(key) || KEPT.test(key) ? value : undefined);
const fileOf = (name) => `${import.meta.dirname}/${name}`;

const scripts = readdirSync(import.meta.dirname).filter((file) => file.endsWith(".sql"));
for (const name of process.argv.length > 2 ? process.argv.slice(2) : scripts.map((file) => file.slice(0, -4))) {
  const script = readFileSync(fileOf(`${name}.sql`), "utf8").replace(/^SELECT .*;$/gm, measured);
  psql("postgres", `create database ${DATABASE}`);
  try {
    const runs = JSON.parse(`[${psql(DATABASE, `${PREAMBLE}\n${script}`).trim().slice(0, -1)}]`).flat();
    writeFileSync(
      fileOf(`${name}.json`),
      `[\n${runs.map(({ Plan }) => JSON.stringify(Plan, pruned)).join(",\n")}\n]\n`,
    );
  } finally {
    psql("postgres", `drop database ${DATABASE}`);
  }
}
