// What the tests of comparisons share.
import { readFileSync } from "node:fs";
import { ScenarioRunner, compare, finished, readScript, startingScenarios } from "../../core";
import { NOW_MS } from "../../script";

export const READINGS = `CREATE TABLE readings (id bigint PRIMARY KEY, sensor int, payload text);
INSERT INTO readings SELECT i, floor(random() * 100000), md5(i::text) FROM generate_series(1, 5000000) AS i;
CREATE INDEX ON readings (sensor);
VACUUM ANALYZE readings;
SET scanlens.read_latency = '500us';
`;

export const SCATTERED = "SELECT * FROM readings WHERE sensor BETWEEN 500 AND 519";

/** For the script's last query, unless `at` says which. */
export function benchOf(text, at = -1, readFile = (path) => readFileSync(path, "utf8")) {
  const sources = [{ name: "test.sql", text }];
  const environment = { nowMs: NOW_MS, readFile };
  return new ScenarioRunner(readScript(sources, environment).queries.at(at));
}

export const changing = (settings) => ({ changes: Object.entries(settings) });

export function comparison(bench, scenarios, set = undefined) {
  return finished(compare(bench, [...startingScenarios(bench.query, set), ...scenarios]));
}
