/** Each bundled example shows what its first line says, in the figures of its lenses. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { predicted, read } from "../../script";

function timesIn(name, settings = {}) {
  const { queries, messages } = read(readFileSync(`media/examples/${name}`, "utf8"), settings);
  expect(messages).toEqual([]);
  return queries.map((query) => predicted(query).summary.timeMs);
}

test("direction.sql is many times slower backwards, except without the page cache", () => {
  const [forwards, backwards] = timesIn("direction.sql");
  expect(backwards / forwards).toBeGreaterThan(5);
  const direct = timesIn("direction.sql", { debug_io_direct: "data" });
  expect(direct[1] / direct[0]).toBeCloseTo(1, 1);
});

test("limit.sql gains nothing at LIMIT 1, little at 100, and about double at 1000", () => {
  const times = timesIn("limit.sql");
  const [one, hundred, thousand] = [0, 1, 2].map((at) => times[at] / times[at + 3]);
  expect(one).toBeCloseTo(1, 1);
  expect(hundred).toSatisfy((speedUp) => speedUp > 0.95 && speedUp < 1.25);
  expect(thousand).toSatisfy((speedUp) => speedUp > 1.7 && speedUp < 2.6);
});

test("starting-rules.sql loses at LIMIT 1 and gains at 32 by starting at once, unless it is warm", () => {
  const [one, many, oneAtOnce, manyAtOnce] = timesIn("starting-rules.sql");
  expect(oneAtOnce / one).toBeGreaterThan(2);
  expect(manyAtOnce).toBeLessThan(many);
  const warm = timesIn("starting-rules.sql", { "scanlens.cache": "warm" });
  expect(warm[3] / warm[1]).toSatisfy((ratio) => ratio > 0.9 && ratio < 1.1);
});

test("prefetch.sql gets faster with each query", () => {
  const [unfetched, workers, uring] = timesIn("prefetch.sql");
  expect(Math.min(unfetched / workers, workers / uring)).toBeGreaterThan(2);
});

test("every query of orders.sql is predicted", () => {
  expect(timesIn("orders.sql")).toHaveLength(5);
});
