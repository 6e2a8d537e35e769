// Asks PostgreSQL 18 again how many rows each query in queries.json gives, through psql and its PG* variables.
// To add a case, add {"sql": "..."} and run `node test/types/record.mjs`. The server is left unchanged.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { URL } from "node:url";
import { format } from "prettier";

const file = new URL("queries.json", import.meta.url);
const cases = JSON.parse(readFileSync(file, "utf8"));
const input = [
  "SET timezone = 'UTC'; BEGIN;",
  readFileSync(new URL("tables.sql", import.meta.url), "utf8"),
  ...cases.map(({ sql, timeZone = "UTC" }) => `SET timezone = '${timeZone}'; SELECT count(*) FROM (${sql}) q;`),
  "ROLLBACK;",
].join("\n");
const env = { ...process.env, PGTZ: "UTC" };
const counts = execFileSync("psql", ["-XAtq", "-v", "ON_ERROR_STOP=1"], { input, env, encoding: "utf8" }).split("\n");
const recorded = cases.map((each, at) => JSON.stringify({ ...each, rows: Number(counts[at]) }));
writeFileSync(file, await format(`[${recorded.join(",")}]`, { parser: "json", printWidth: 120 }));
