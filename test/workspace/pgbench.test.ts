import { describe, expect, test } from "vitest";
import { predict } from "../core";
import { NOW_MS, prediction, read } from "../script";

const TABLE = "CREATE TABLE t AS SELECT i AS a FROM generate_series(1, 100000) i; CREATE INDEX ON t (a);\n";
const RUNS = 2000;

function draws(expression, before = "") {
  const [{ variables, catalog }] = read(`${TABLE}${before}\n\\set x ${expression}\nSELECT * FROM t`).queries;
  return Array.from({ length: RUNS }, (_, run) =>
    Number(variables.draw(run, RUNS, 1000 * NOW_MS, catalog).parameter("x").text),
  );
}

const shareOf = (values, holds) => values.filter(holds).length / values.length;

describe("the distributions give the figures of pgbench's manual", () => {
  test("exponential", () => {
    const expected = (1 - Math.exp(-5 / 10)) / (1 - Math.exp(-5));
    expect(shareOf(draws("random_exponential(1, 10, 5)"), (x) => x === 1)).toBeCloseTo(expected, 2);
  });

  test("Gaussian: about two thirds in the middle 1 / parameter", () => {
    const values = draws("random_gaussian(1, 1000, 4.0)");
    expect(shareOf(values, (x) => x > 375 && x <= 625)).toBeCloseTo(0.683, 2);
    expect(shareOf(draws("random_gaussian(1, 1000, 2)"), (x) => x <= 10)).toBeCloseTo(0.0024, 2);
  });

  test("Zipfian: k is drawn ((k + 1) / k) ** parameter times as often as k + 1", () => {
    const values = draws("random_zipfian(1, 1000000000, 2.5)");
    expect(shareOf(values, (x) => x === 1) / shareOf(values, (x) => x === 2)).toBeCloseTo(5.66, 1);
  });
});

test("each call of random is a draw of its own", () => {
  expect(shareOf(draws("random(1, 6) + random(1, 6)"), (x) => x === 7)).toBeCloseTo(1 / 6, 1);
});

test("permute is one to one, and hash spreads its input", () => {
  expect(new Set(draws(`permute(random(0, ${RUNS - 1}), ${RUNS})`)).size).toBe(RUNS);
  expect(shareOf(draws("abs(hash(random(1, 100000))) % 100"), (x) => x < 50)).toBeCloseTo(0.5, 1);
});

test.for([
  ["100000 * :scale", "", 100_000],
  ["100000 * :scale", "\\set scale 50000", 5e9],
  [":scale", "CREATE TABLE pgbench_branches AS SELECT generate_series(1, 7) AS bid;", 7],
  ["7 / 2 + :client_id", "", 3],
  ["greatest(1, debug(2)) + double(1) / 2", "", 2.5],
  [":one / 4", "\\set one 0.5 * 2", 0.25],
  ["CASE WHEN random(1, 1) = 1 THEN random(4, 4) ELSE 0 END", "", 4],
])("%s after %j is %d", ([expression, before, value]) => {
  expect(draws(expression, before)[0]).toBe(value);
});

test.for([
  ["random(5, 1)", "empty range given to random: 5 is above 1"],
  ["random(5)", "\\set x gives random the wrong number of arguments"],
  ["random_zipfian(1, 9, 1)", "must be from 1.001 to 1000, not 1"],
  ["random(1, :y)", "parameter :y has no value"],
  ["permute(1, 0)", "must be greater than zero"],
])("%s is refused", ([expression, reason]) => {
  const [query] = read(`${TABLE}\\set x ${expression}\nSELECT * FROM t WHERE a = :x`).queries;
  expect(predict(query).reason).toContain(reason);
});

test("random parameters give a mean, a spread and a rate, with no runs asked for", () => {
  const { benchmark, summary, lens, explain, explainText } = prediction(
    `${TABLE}\\set n random(1, 1000 * :scale)\nSELECT * FROM t WHERE a <= :n`,
    { "scanlens.cache": "warm" },
  );
  expect(benchmark.runs).toBe(100);
  expect(benchmark.meanMs).toBeCloseTo(summary.timeMs, 6);
  expect(benchmark.tps * benchmark.meanMs).toBeCloseTo(1000);
  // The time is linear in a uniform draw, whose middle 90% spans 0.9 √12 standard deviations.
  expect((benchmark.p95Ms - benchmark.p5Ms) / benchmark.stddevMs).toBeCloseTo(0.9 * Math.sqrt(12), 0);
  expect(lens).toMatch(/^≈ \d+ µs ± \d+ µs warm on NVMe · [\d,]+ tps · /);
  expect(explain["Transactions Per Second"]).toBeCloseTo(benchmark.tps, 2);
  expect(explainText).toMatch(/^Runs: count=100 stddev=[\d.]+ p5=[\d.]+ p95=[\d.]+ tps=\d+$/m);
  expect(explain.Assumptions).toContain(":scale is 1, as when pgbench has no -s. \\set scale changes it.");
});

test("a query that uses no random parameter is run once", () => {
  expect(
    prediction(`${TABLE}\\set n random(1, 9)\nSELECT * FROM t WHERE a = 1`, {}, { runs: 9 }).benchmark,
  ).toBeUndefined();
});
