// Asks PostgreSQL 18 again about every "sql" in the two fixtures, through psql and its PG* variables.
// To add a case, add {"sql": "..."}, perhaps with a "timeZone", and run `node test/expression/record.mjs`.
// The server is left unchanged.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { URL } from "node:url";
import { format } from "prettier";

const beside = (name) => new URL(name, import.meta.url);

const SETUP = `
BEGIN;
SET LOCAL timezone = 'UTC';
CREATE EXTENSION IF NOT EXISTS citext;
${readFileSync(beside("schema.sql"), "utf8")}
INSERT INTO t SELECT * FROM json_populate_recordset(NULL::t, $$${readFileSync(beside("rows.json"), "utf8")}$$);
UPDATE t SET j = (j #>> '{}')::jsonb; -- rows.json has every value as text

CREATE FUNCTION constants(sql text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE plan json; type text; value text;
BEGIN
  EXECUTE format('EXPLAIN (VERBOSE, FORMAT JSON) SELECT %s', sql) INTO plan;
  EXECUTE format('SELECT pg_typeof(v), CASE WHEN v IS NOT NULL THEN concat(v) END FROM (SELECT %s) s (v)', sql)
    INTO type, value;
  RETURN json_build_object('sql', sql, 'type', type, 'value', value, 'explain', plan #>> '{0,Plan,Output,0}');
EXCEPTION WHEN OTHERS THEN RETURN json_build_object('sql', sql, 'error', SQLERRM);
END $$;

CREATE FUNCTION conditions(sql text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE plan json; truth text;
BEGIN
  EXECUTE format('EXPLAIN (FORMAT JSON) SELECT * FROM t WHERE %s', sql) INTO plan;
  EXECUTE format('SELECT string_agg(coalesce(left((%s)::text, 1), ''-''), '''') FROM t', sql) INTO truth;
  RETURN json_build_object('sql', sql, 'filter', plan #>> '{0,Plan,Filter}', 'truth', truth);
EXCEPTION WHEN OTHERS THEN RETURN json_build_object('sql', sql, 'error', SQLERRM);
END $$;`;

for (const name of ["constants", "conditions"]) {
  const file = beside(`${name}.json`);
  const cases = JSON.parse(readFileSync(file, "utf8"));
  const questions = cases.map(
    ({ sql, timeZone = "UTC" }) => `SET LOCAL timezone = '${timeZone}'; SELECT ${name}($sql$${sql}$sql$);`,
  );
  const input = [SETUP, ...questions, "ROLLBACK;"].join("\n");
  const answers = execFileSync("psql", ["-XAtq", "-v", "ON_ERROR_STOP=1"], { input, encoding: "utf8" });
  const recorded = answers
    .trim()
    .split("\n")
    .map((line, at) => JSON.stringify({ ...JSON.parse(line), timeZone: cases[at].timeZone }));
  writeFileSync(file, await format(`[${recorded.join(",")}]`, { parser: "json", printWidth: 120 }));
}
