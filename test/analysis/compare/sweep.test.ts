import { expect, test } from "vitest";
import { BASELINE, FACTOR_NAMES, finished, startingScenarios, sweep } from "../../../src/analysis";
import { readAxis } from "../../../src/analysis/compare/axis";
import { prediction } from "../../script";
import { READINGS, SCATTERED, benchOf, changing } from "./bench";

const bench = benchOf(READINGS + SCATTERED);
const axes = (values) => Object.entries(values).map(([name, text]) => ({ name, values: text }));
const swept = (scenarios, values) => finished(sweep(bench, scenarios, axes(values)));

test.each([
  ["effective_io_concurrency", "0..20", "0 1 2 4 8 16 20"],
  ["effective_io_concurrency", "0..24+8, 100, 8", "0 8 16 24 100"],
  ["shared_buffers", "512MB..2GB", "512MB 1GB 2GB"],
  ["random_page_cost", "1..1.3+0.1", "1 1.1 1.2 1.3"],
  ["scanlens.cache", "cold,25%..75%+25%", "cold 25% 50% 75%"],
  ["debug_io_direct", "'',data", " data"],
  ["scanlens.device", "../disk.json", "../disk.json"],
  ["LIMIT", "1e3", "1000"],
])("%s over %s is %s", (name, values, expected) => {
  expect(readAxis(bench.query, { name, values }).values.join(" ")).toBe(expected);
});

test.each(FACTOR_NAMES)("%s has usual values", (name) => {
  expect(readAxis(bench.query, { name, values: "" }).values.length).toBeGreaterThan(1);
});

test.each([
  [{ io_workers: "8..2" }, "does not rise"],
  [{ effective_io_concurrency: "0..8+0" }, "does not rise"],
  [{ io_workers: "1..64" }, 'invalid value "64" for io_workers'],
  [{ enable_sort: "0..1" }, "not a range"],
  [{ limit: "1..1000000000+1" }, "too many values for limit: the limit is 128"],
  [{ limit: "1..32+1", io_workers: "1..32+1" }, "1,024 points, and the limit is 1,000"],
  [{ limit: "1", LIMIT: "2" }, "both axes"],
  [{ limit: "1", io_workers: "1", work_mem: "" }, "one or two settings, not 3"],
])("the sweep %j is refused", (values, message) => {
  expect(() => swept([BASELINE], values)).toThrow(message);
});

test("each cell of a grid is the prediction for its two values", () => {
  const { series, done, total } = swept([BASELINE], { io_workers: "1,8", effective_io_concurrency: "0,2,16" });
  const timeAt = (io_workers, effective_io_concurrency) =>
    prediction(READINGS + SCATTERED, { io_workers, effective_io_concurrency }).summary.timeMs;
  expect(series[0].grid.map((row) => row.map(({ timeMs }) => timeMs))).toEqual(
    ["0", "2", "16"].map((concurrency) => [timeAt("1", concurrency), timeAt("8", concurrency)]),
  );
  expect([done, total]).toEqual([6, 6]);
});

test("a line's speed-up is over the baseline at the same point", () => {
  const { series } = swept([BASELINE, changing({ io_workers: "16" })], { effective_io_concurrency: "0,16" });
  expect(series.map(({ grid }) => grid[0].map(({ verdict }) => verdict))).toEqual([
    ["same", "same"],
    ["same", "faster"],
  ]);
});

test("no line is named after a value that the sweep overrides", () => {
  const scenarios = [...startingScenarios(bench.query, "methods"), changing({ io_method: "sync", io_workers: "8" })];
  expect(swept(scenarios, { io_method: "" }).series.map(({ name }) => name)).toEqual(["As written", "io_workers = 8"]);
});
