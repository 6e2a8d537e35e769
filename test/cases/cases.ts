// Each folder here is a small database (setup.sql) and named queries on it (reads.sql).
import { readFileSync } from "node:fs";

const textOf = (folder, file) => readFileSync(new URL(`${folder}/${file}`, import.meta.url), "utf8");

export const setupOf = (folder) => textOf(folder, "setup.sql");

/** A case's last statement is its query, and those before it are its prelude. */
export function casesOf(folder) {
  const parts = textOf(folder, "reads.sql").split(/^-- name: /m);
  return parts.slice(1).map((part) => {
    const [name, ...lines] = part.trim().split("\n");
    return { name, prelude: lines.slice(0, -1).join("\n"), sql: lines.at(-1) };
  });
}

export const SERIAL = { max_parallel_workers_per_gather: "0" };

/** Loads a folder into a database of its name. */
export function load(server, folder) {
  server.psql(`CREATE DATABASE "${folder}" LOCALE_PROVIDER icu ICU_LOCALE 'en-US' TEMPLATE template0;`);
  server.psql(
    `${setupOf(folder)}
    CREATE EXTENSION pg_buffercache;
    CREATE FUNCTION evict() RETURNS record LANGUAGE sql SECURITY DEFINER AS 'SELECT pg_buffercache_evict_all()';`,
    folder,
  );
}

/** The plan of a second run, so that no catalog is read. `between` may empty shared buffers. */
export function realPlan(server, database, { prelude, sql }, between = "SELECT evict();") {
  const explain = `EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) ${sql}`;
  return JSON.parse(server.psql(`\\o /dev/null\n${prelude}\n${explain}\n${between}\n\\o\n${explain}`, database))[0]
    .Plan;
}

/** The factor between two counts, less five blocks for chance and for the catalogs that a function reads. */
export const factorBetween = (a, b) => Math.max(1, (Math.max(a, b) - 5) / Math.max(1, Math.min(a, b)));
