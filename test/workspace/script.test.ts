import { describe, expect, test } from "vitest";
import { predict, readScript } from "../core";
import { NOW_MS, prediction, read } from "../script";

const TABLE =
  "CREATE TABLE t AS SELECT i AS a, i % 10 AS b FROM generate_series(1, 100000) i; CREATE INDEX ON t (a); VACUUM ANALYZE;\n";

test("a query is a statement that reads a table", () => {
  const { queries } = read(
    `${TABLE} SELECT 1; SELECT now(); EXPLAIN (ANALYZE, BUFFERS) SELECT a FROM t; SELEC 2; SELECT FROM WHERE;`,
  );
  expect(queries.map((query) => predict(query).kind)).toEqual(["predicted", "unsupported"]);
  expect(predict(queries[1]).reason).toMatch(/syntax error at or near "WHERE" \(line 2, column \d+\)/);
});

test("the same input gives the same prediction, wherever the query stands", () => {
  const sql =
    "CREATE TABLE r AS SELECT random() AS a FROM generate_series(1, 50000); CREATE INDEX ON r (a); SELECT * FROM r WHERE a < 0.01";
  expect(prediction(`\n\n${TABLE}${sql}`).explain).toEqual(prediction(sql).explain);
});

describe("settings", () => {
  const workMems = (text, environment = {}) =>
    readScript([{ name: "a.sql", text }], { nowMs: NOW_MS, readFile: () => "", ...environment }).queries.map(
      ({ settings }) => settings.work_mem,
    );
  const SCRIPT =
    "TABLE t; SET work_mem = '2MB'; TABLE t; RESET work_mem; TABLE t; SET work_mem TO 64; RESET ALL; TABLE t;";

  test("SET overrides the editor's, and the command line overrides SET", () => {
    expect(workMems(SCRIPT)).toEqual([4096, 2048, 4096, 4096]);
    expect(workMems(SCRIPT, { settings: [["work_mem", "1MB"]] })).toEqual([1024, 2048, 1024, 1024]);
    expect(workMems(SCRIPT, { overrides: [["work_mem", "1MB"]] })).toEqual([1024, 1024, 1024, 1024]);
  });

  test("a SET that is not modelled is ignored, and a wrong one is an error at its line", () => {
    const { messages } = read(
      "SET statement_timeout = 5;\nSET work_mem = 'lots';\nSET scanlens.devise = 'nvme';\nSET scanlens.device = 'tape';",
    );
    expect(messages.map(({ span, severity, topic }) => [span.line, severity, topic])).toEqual(
      [2, 3, 4].map((line) => [line, "error", "setting"]),
    );
    expect(messages[1].text).toContain('did you mean "scanlens.device"');
  });
});

describe("variables", () => {
  test("a variable may use those above it", () => {
    expect(prediction(`${TABLE}\\set n 10\n\\set n :n * 3\nSELECT * FROM t WHERE a <= :n`).summary.rows).toBe(30);
  });

  test("one run states its draw, and several give the mean", () => {
    const script = `${TABLE}\\set n random(1, 1000)\nSELECT * FROM t WHERE a <= :n`;
    const { summary, explain } = prediction(script, {}, { runs: 1 });
    expect(explain.Assumptions).toContain(`:n is ${summary.rows}, one random draw.`);
    const mean = prediction(script, {}, { runs: 50 });
    expect(Math.abs(mean.summary.rows - 500.5)).toBeLessThan(5);
    expect(mean.explain.Assumptions[0]).toMatch(/^Figures are means of 50 runs/);
  });

  test("runs with another plan count in the totals", () => {
    const { summary, explain } = prediction(
      `${TABLE}\\set n random(1, 100000)\nSELECT * FROM t WHERE a <= :n`,
      {},
      { runs: 20 },
    );
    expect(summary.rows / 50_000).toBeCloseTo(1, 1);
    expect(explain.Assumptions[0]).toMatch(/\d+ of them had another plan/);
  });
});
