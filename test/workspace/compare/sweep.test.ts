import { expect, test } from "vitest";
import {
  BASELINE,
  Cancelled,
  FACTOR_NAMES,
  finished,
  notesOf,
  startingScenarios,
  sweep,
  tablesOf,
} from "../../../src/workspace";
import { readAxis } from "../../../src/workspace/compare/axis";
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
  ["scanlens.now", "auto,2026-01-08", "auto 2026-01-08 00:00:00+00"],
  ["LIMIT", "1e3", "1000"],
])("%s over %s is %s", (name, values, expected) => {
  expect(readAxis(bench.query, { name, values }).values.join(" ")).toBe(expected);
});

// No moments suit every database.
test.each(FACTOR_NAMES.filter((name) => name !== "scanlens.now"))("%s has usual values", (name) => {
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

const cellsOf = ({ series }, part) => series.map(({ grid }) => grid.flat().map(part));

test("a speed-up is over the query as written", () => {
  const written = prediction(READINGS + SCATTERED).summary.timeMs;
  const study = swept([BASELINE, changing({ io_workers: "16" })], { effective_io_concurrency: "0,16" });
  expect(cellsOf(study, ({ figures }) => figures.speedup.value)).toEqual(
    cellsOf(study, ({ timeMs }) => written / timeMs),
  );
  expect(cellsOf(study, ({ verdict }) => verdict)).toEqual([
    ["slower", "same"],
    ["slower", "faster"],
  ]);
});

test("scenarios and settings are compared at the same LIMIT, and a LIMIT alone with the written one", () => {
  const limited = benchOf(`${READINGS}${SCATTERED} LIMIT 10`);
  const verdicts = (scenarios, values) =>
    cellsOf(finished(sweep(limited, scenarios, axes(values))), ({ verdict }) => verdict);
  expect(verdicts([BASELINE], { limit: "10,500" })).toEqual([["same", "slower"]]);
  expect(verdicts([BASELINE, changing({ "scanlens.cache": "warm" })], { limit: "10,500" })).toEqual([
    ["same", "same"],
    ["faster", "faster"],
  ]);
  expect(verdicts([BASELINE], { limit: "500", "scanlens.cache": "cold,warm" })).toEqual([["same", "faster"]]);
});

test("each other plan along a sweep has a mark of its own, and a note", () => {
  const study = swept([BASELINE], { enable_bitmapscan: "on,off", enable_indexscan: "on,off" });
  expect(cellsOf(study, ({ mark, planChanged }) => [mark, planChanged].join())).toEqual([
    [",false", "*,true", ",false", "†,true"],
  ]);
  expect(tablesOf(study, "reads")[0].rows[1]).toEqual([
    "off",
    expect.stringMatching(/\d\*$/),
    expect.stringMatching(/\d†$/),
  ]);
  expect(notesOf(study, "time")).toEqual([
    expect.stringMatching(/^Unmarked plan: Bitmap Heap Scan/),
    expect.stringMatching(/^Plan \*: Index Scan/),
    expect.stringMatching(/^Plan †: .*Seq Scan/),
  ]);
});

test("a change in how partitions are scanned is a change of plan", () => {
  const partitioned = benchOf(`CREATE TABLE p (id int, k int) PARTITION BY HASH (id);
    CREATE TABLE a PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE b PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    CREATE INDEX ON p (k); -- scanlens: p rows=100k
    SELECT * FROM p WHERE k = 7`);
  const study = finished(sweep(partitioned, [BASELINE], axes({ enable_bitmapscan: "on,off" })));
  expect(cellsOf(study, ({ mark }) => mark)).toEqual([["", "*"]]);
});

test("in a grid's table the first factor runs down", () => {
  const study = swept([BASELINE], { io_workers: "1,8", effective_io_concurrency: "0,2,16" });
  const [{ headings, rows }] = tablesOf(study, "time");
  expect(headings).toEqual(["io_workers \\ effective_io_concurrency", "0", "2", "16"]);
  expect(rows[1]).toEqual(["8", ...study.series[0].grid.map((line) => line[1].figures.time.text)]);
});

test("a sweep simulates nothing after it is cancelled", () => {
  let isCancelled = false;
  const work = sweep(bench, [BASELINE], axes({ limit: "1..100+1", io_workers: "1..10+1" }), {
    cancelled: () => isCancelled,
  });
  expect(work.next().value).toMatchObject({ done: 1, total: 1000 });
  isCancelled = true;
  expect(() => work.next()).toThrow(Cancelled);
});

test("no line is named after a value that the sweep overrides", () => {
  const scenarios = [...startingScenarios(bench.query, "methods"), changing({ io_method: "sync", io_workers: "8" })];
  expect(swept(scenarios, { io_method: "" }).series.map(({ name }) => name)).toEqual(["As written", "io_workers = 8"]);
});
