/**
 * Records what PostgreSQL 18 believes of the tables in setup.sql, and how it plans each query.
 *
 *   node test/planner/record.mjs [QUERIES.sql OUTPUT.jsonl]
 *
 * psql must reach a scratch server as a superuser, through PGHOST and its like. The server needs pageinspect and the
 * C.UTF-8 locale. The script creates a database of its own, and drops it at the end.
 */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { argv, pid } from "node:process";
import { URL } from "node:url";

const here = (name) => new URL(name, import.meta.url);
const [queriesFile = here("queries.sql"), outputFile = here("recorded.jsonl")] = argv.slice(2);
const database = `scanlens_planner_${pid}`;

function psql(input, name = database) {
  const session = "SET timezone = UTC; SET max_parallel_workers_per_gather = 0; SET jit = off;\n";
  const options = { input: session + input.replaceAll("reset all;", `reset all; ${session}`), maxBuffer: 2 ** 28 };
  return execFileSync("psql", ["-XqAt", "-v", "ON_ERROR_STOP=1", name], options).toString();
}

const RELATIONS = `
  SELECT json_build_object(
    'relation', relname, 'pages', relpages, 'rows', reltuples, 'allVisiblePages', relallvisible,
    'levels', CASE relkind WHEN 'i' THEN (SELECT fastlevel + 1 FROM bt_metap(relname)) END,
    'definition', CASE relkind WHEN 'i' THEN pg_get_indexdef(oid) ELSE (
      SELECT format('CREATE TABLE %I (%s)', relname, string_agg(
        format('%I %s%s', attname, format_type(atttypid, atttypmod), CASE WHEN attnotnull THEN ' NOT NULL' END),
        ', ' ORDER BY attnum))
      FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) END)
  FROM pg_class c WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i') ORDER BY oid;`;

/** An index's statistics are those of its expression, which is its first key in setup.sql. */
const STATISTICS = `
  SELECT format($$
    SELECT json_build_object(
      'of', tablename, 'column', attname, 'null_frac', null_frac, 'avg_width', avg_width, 'n_distinct', n_distinct,
      'most_common_vals', most_common_vals::text, 'most_common_freqs', most_common_freqs::text,
      'histogram_bounds', histogram_bounds::text, 'correlation', correlation,
      'extremes', (SELECT ARRAY[a[1], a[cardinality(a)]]::text
        FROM (SELECT array_agg(DISTINCT %1$s) AS a FROM %2$s WHERE %1$s IS NOT NULL) AS sorted))
    FROM pg_stats WHERE tablename = %3$L AND attname = %4$L $$,
    coalesce(pg_get_indexdef(indexrelid, 1, true), attname), coalesce(indrelid::regclass::text, tablename), tablename, attname)
  FROM pg_stats LEFT JOIN pg_index ON indexrelid::regclass::text = tablename WHERE schemaname = 'public' \\gexec`;

/** A node and those below it, one on each line, as rig.ts prints ours. */
function outline(node) {
  const title = [
    node["Node Type"],
    node.Strategy,
    node["Scan Direction"] === "Backward" && "Backward",
    node["Index Name"],
  ];
  const figures = [node["Startup Cost"], node["Total Cost"], node["Plan Rows"], node["Plan Width"]];
  const conditions = ["Index Cond", "Recheck Cond", "Filter"]
    .filter((key) => node[key])
    .map((key) => `${key}: ${node[key]}`);
  return [[title.filter(Boolean).join(" "), ...figures, ...conditions], ...(node.Plans ?? []).flatMap(outline)];
}

function plans(statements) {
  const isQuery = (statement) => !/^(re)?set /.test(statement);
  const script = statements.map((each) => (isQuery(each) ? `EXPLAIN (FORMAT JSON) ${each};` : `${each};`));
  const explained = psql(script.join("\n")).split(/(?<=^\])\n/m);
  return statements.map((sql) =>
    isQuery(sql) ? { sql, plan: outline(JSON.parse(explained.shift())[0].Plan) } : { sql },
  );
}

psql(`CREATE DATABASE ${database} TEMPLATE template0 LOCALE 'C.UTF-8';`, "postgres");
try {
  psql(`CREATE EXTENSION pageinspect; ${readFileSync(here("setup.sql"), "utf8")}`);
  const facts = psql(`${RELATIONS}\n${STATISTICS}`).trim().split("\n");
  const statements = readFileSync(queriesFile, "utf8")
    .split("\n")
    .filter((line) => /^\w/.test(line));
  const lines = [...facts.map((line) => JSON.parse(line)), ...plans(statements)];
  writeFileSync(outputFile, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
} finally {
  psql(`DROP DATABASE ${database};`, "postgres");
}
