import { readdirSync, readFileSync } from "node:fs";
import { loadParser, parseScript } from "../../src/sql/parse";

await loadParser();

export const statementOf = (sql: string) => parseScript(sql)[0].statement;

export function selectOf(sql: string) {
  const statement = statementOf(sql);
  if (!("select" in statement)) throw new Error(`no query in ${sql}`);
  return statement.select;
}

const GROUND_TRUTH = new URL("../ground-truth/", import.meta.url);
const DATA_SETS = readdirSync(GROUND_TRUTH).filter((name) => !name.includes("."));
const readAll = (file: string) =>
  DATA_SETS.map((name) => readFileSync(new URL(`${name}/${file}`, GROUND_TRUTH), "utf8"));

export const SETUPS = readAll("setup.sql");
export const DUMPS = readAll("dump.sql");
export const QUERIES = [
  ...new Set(readAll("cases.json").flatMap((text) => (JSON.parse(text) as { sql: string }[]).map(({ sql }) => sql))),
];
