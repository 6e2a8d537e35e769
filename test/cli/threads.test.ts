import { expect, test } from "vitest";
import { scanlens } from "../connection/helpers";
import { predicted, read } from "../script";

test("a file that takes long enough to be shared among threads gets the results of one thread, in order", () => {
  const queries = Array.from({ length: 40 }, (_, at) => `SELECT * FROM t ORDER BY k LIMIT ${40_000 + 1000 * at};`);
  const input = `CREATE TABLE t AS SELECT i, floor(random() * 1e6) AS k FROM generate_series(1, 5000000) i;
    CREATE INDEX ON t (k); VACUUM ANALYZE t;\n${queries.join("\n")}`;
  const { status, stdout } = scanlens(["simulate", "-", "--format", "json"], { input, maxBuffer: 2 ** 26 });
  const figuresOf = (explain) => [explain["Query Text"], explain.Totals, explain["Execution Time"]];
  const alone = read(input).queries.map((query) => predicted(query, { previewPatch: false }).explain);
  expect([status, JSON.parse(stdout).map(figuresOf)]).toEqual([0, alone.map(figuresOf)]);
});
