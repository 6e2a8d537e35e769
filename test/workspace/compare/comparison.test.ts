import { expect, test } from "vitest";
import { BASELINE, Cancelled, SET_NAMES, compare } from "../../../src/workspace";
import { changeOf } from "../../../src/workspace/compare/result";
import { prediction } from "../../script";
import { READINGS, SCATTERED, benchOf, changing, comparison } from "./bench";

const scattered = benchOf(READINGS + SCATTERED);
const resultOf = (bench, scenario) => comparison(bench, [scenario]).rows[1].result;

test("a scenario gives what the same settings give in the file, and overrides a SET", () => {
  const { summary } = prediction(`${READINGS}SET io_workers = 12; ${SCATTERED}`);
  const result = resultOf(benchOf(`${READINGS}SET io_workers = 1; ${SCATTERED}`), changing({ IO_Workers: " 12" }));
  expect(result).toMatchObject({ timeMs: summary.timeMs, reads: summary.reads, verdict: "faster", planChanged: false });
});

test("another server brings its own defaults", () => {
  const { summary } = prediction(READINGS + SCATTERED, { "scanlens.server": "17" });
  expect(resultOf(scattered, changing({ "scanlens.server": "17" })).timeMs).toBe(summary.timeMs);
});

test("a changed plan is flagged", () => {
  expect(resultOf(scattered, changing({ enable_bitmapscan: "off" }))).toMatchObject({
    plan: expect.stringMatching(/^Index Scan/),
    planChanged: true,
  });
});

test("limit and order change the query as editing it would", () => {
  const query = (rest) => `${READINGS}SELECT * FROM readings ORDER BY ${rest}`;
  const { summary } = prediction(query("id DESC LIMIT 5000"));
  const result = resultOf(benchOf(query("id LIMIT 1")), changing({ limit: "5000", order: "desc" }));
  expect(result).toMatchObject({ timeMs: summary.timeMs, plan: expect.stringContaining("Index Scan Backward") });
});

test("a scenario's SQL runs just before the query, and touches no other scenario", () => {
  const bench = benchOf(`${READINGS}SELECT * FROM readings WHERE payload = 'x';\nDROP TABLE readings;`);
  const setup = "CREATE INDEX by_payload ON readings (payload) -- no semicolon";
  const query = "SELECT * FROM readings WHERE id = 1";
  const { rows } = comparison(bench, [{ changes: [], setup }, { changes: [], query }, changing({ work_mem: "1MB" })]);
  expect(rows.map(({ result }) => result.plan)).toEqual([
    expect.stringContaining("Seq Scan"),
    "Index Scan using by_payload",
    "Index Scan using readings_pkey",
    expect.stringContaining("Seq Scan"),
  ]);
});

test.each([
  [changing({ io_wrokers: "8" }), /unknown setting "io_wrokers".*io_workers/],
  [changing({ io_workers: "99" }), /invalid value "99" for io_workers/],
  [changing({ limit: "1; DROP" }), /invalid value .* for limit/],
  [changing({ "scanlens.device": "gone.json" }), /gone\.json/],
  [changing({ order: "desc" }), /no ORDER BY/],
  [{ changes: [], setup: "CREATE INDEX ON nowhere (a)" }, /SQL fails.*nowhere/],
  [{ changes: [], setup: "CREATE INDX" }, /SQL fails.*syntax error/],
  [{ changes: [], setup: SCATTERED, query: "VACUUM" }, /does not end in a SELECT/],
])("the wrong scenario %j gets a reason", (scenario, reason) => {
  expect(resultOf(scattered, scenario).reason).toMatch(reason);
});

test("a change that has no effect says so", () => {
  const warningsOf = (settings) => resultOf(scattered, changing(settings)).warnings;
  expect(warningsOf({ "scanlens.server": "17", io_method: "io_uring" })).toEqual([
    expect.stringMatching(/17 has no io_method/),
  ]);
  expect(warningsOf({ io_combine_limit: "1MB" })).toEqual([expect.stringContaining("io_max_combine_limit")]);
});

test.each(SET_NAMES)("the ready-made comparison %s has distinct rows, and labels any patch", (set) => {
  const skew = "CREATE TABLE skewed AS SELECT floor(100 * random() ^ 3) AS sensor FROM generate_series(1, 9000);";
  const from = set === "values" ? "skewed WHERE sensor = $1" : "readings";
  const { rows } = comparison(benchOf(`${READINGS}${skew}SELECT * FROM ${from} ORDER BY sensor LIMIT 50`), [], set);
  expect(rows.length).toBeGreaterThan(1);
  expect(new Set(rows.map(({ name }) => name)).size).toBe(rows.length);
  for (const { name, scenario, result } of rows) {
    expect(result.warnings).toEqual([]);
    expect(name.includes("unreleased")).toBe(scenario.changes.some(([, value]) => value.startsWith("index-prefetch")));
  }
});

test("rows fill in one at a time, until the work is cancelled", () => {
  let isCancelled = false;
  const work = compare(scattered, [BASELINE, changing({ io_workers: "5" })], { cancelled: () => isCancelled });
  expect(work.next().value.rows.map(({ result }) => result !== undefined)).toEqual([true, false]);
  isCancelled = true;
  expect(() => work.next()).toThrow(Cancelled);
});

test("too many scenarios are refused", () => {
  expect(() => comparison(scattered, Array(32).fill(BASELINE))).toThrow("33 scenarios are too many: the limit is 32");
});

test.each([
  [1.01, "same"],
  [1.2, "20% faster"],
  [1 / 1.2, "20% slower"],
  [2.24, "2.2× faster"],
  [1 / 12.4, "12× slower"],
])("a speed-up of %f reads %s", (speedUp, text) => expect(changeOf(speedUp).change).toBe(text));
