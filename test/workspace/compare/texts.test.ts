import fc from "fast-check";
import { expect, test } from "vitest";
import { comment, csv, finished, markdown, recordsOf, scenarioSql, sweep } from "../../../src/workspace";
import { parseScript } from "../../../src/sql/parse";
import { prediction } from "../../script";
import { READINGS, SCATTERED, benchOf, changing, comparison } from "./bench";

const bench = benchOf(READINGS + SCATTERED);
const sql = (settings, format) => scenarioSql(bench, changing(settings), format).split("\n");
const named = (name) => comparison(bench, [{ name, ...changing({ io_workers: "8" }) }]);

test("SET, pasted above the query, gives the scenario's prediction", () => {
  const scenario = {
    ...changing({ io_method: "sync", "scanlens.cache": "50%" }),
    setup: "CLUSTER readings USING readings_pkey -- why not",
  };
  const pasted = prediction(`${READINGS}${scenarioSql(bench, scenario, "set")}\n${SCATTERED}`);
  expect(pasted.summary.timeMs).toBe(comparison(bench, [scenario]).rows[1].result.timeMs);
});

test("SET says what a server would refuse", () => {
  expect(sql({ work_mem: "65536", io_workers: "8", limit: "5" }, "set")).toEqual([
    "SET work_mem = '64MB';",
    "SET io_workers = 8; -- on a server, ALTER SYSTEM and a reload",
    "-- In the query: LIMIT 5",
  ]);
});

test("ALTER SYSTEM holds only what the server has, under its own names", () => {
  const settings = { "scanlens.server": "19", io_workers: "8", io_method: "io_uring", read_stream_threshold: "4" };
  expect(sql(settings, "alter-system")).toEqual([
    "-- Not for ALTER SYSTEM: PostgreSQL 19",
    "ALTER SYSTEM SET io_min_workers = 8;",
    "ALTER SYSTEM SET io_max_workers = 8;",
    "ALTER SYSTEM SET io_method = 'io_uring';",
    expect.stringMatching(/^-- PostgreSQL 19 has no read_stream_threshold/),
    "SELECT pg_reload_conf();",
    "-- Then restart the server, for io_method.",
  ]);
});

test("SQL for a patch says that it is unreleased", () => {
  expect(sql({ "scanlens.server": "index-prefetch" }, "set")[0]).toMatch(/^-- .*unreleased/);
});

test("a device's path stays one value", () => {
  const path = "x';\nDROP TABLE readings; --";
  const profile = JSON.stringify({
    scanlensDevice: 1,
    label: "disk",
    source: "a test",
    readLatencyUs: 100,
    maxMbPerSecond: 500,
  });
  const withFile = benchOf(READINGS + SCATTERED, -1, () => profile);
  const statements = (format) =>
    parseScript(scenarioSql(withFile, changing({ "scanlens.device": path }), format)).map(({ statement }) => statement);
  expect(statements("set")).toMatchObject([{ kind: "set", name: "scanlens.device", value: path }]);
  expect(statements("alter-system")).toEqual([]);
});

test("no text gets out of a comment", () => {
  const texts = fc
    .array(fc.constantFrom("\n", "\r", "\u0085", "DROP TABLE t;", "*/", "'"))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(texts, (text) => void expect(parseScript(comment(text))).toEqual([])),
    { seed: 1 },
  );
});

test("Markdown keeps a name as text, in its one cell", () => {
  const text = markdown(named("<img onerror=x> | [a](b)\n*c* _d_ io_workers"), "time");
  expect(text).toContain("| \\<img onerror=x\\> \\| \\[a\\](b) \\*c\\* \\_d\\_ io_workers | ");
  expect(text).toMatch(/Simulated by Scanlens\. Baseline: PostgreSQL 18 · NVMe · cold\.$/);
});

const OWN = {
  name: "io_workers = 16",
  changes: [["io_workers", "1"]],
  setup: "VACUUM readings;\nANALYZE readings",
  query: "SELECT * FROM readings WHERE id = 1",
};

test.each([
  ["comparison", () => comparison(bench, [OWN])],
  ["sweep", () => finished(sweep(bench, [{ changes: [] }, OWN], [{ name: "work_mem", values: "1MB" }]))],
])("a %s as Markdown or CSV says all that a scenario changes, whatever its name", (_, study) => {
  const text = markdown(study(), "time");
  for (const part of ["- io_workers = 16: io_workers = 1\n", `sql\n${OWN.setup}\n`, `sql\n${OWN.query}\n`])
    expect(text).toContain(part);
  const table = csv(recordsOf(study()));
  expect(table).toContain(",Changes,Setup SQL,Replacement Query\n");
  expect(table).toContain(`,io_workers=1,"${OWN.setup}",${OWN.query}`);
});

test("a query cannot close Markdown's code block", () => {
  const text = markdown(comparison(benchOf(`${READINGS}${SCATTERED} AND payload <> '\n\`\`\`\n'`), []), "time");
  expect(text.match(/^`+/gm)).toEqual(["````", "```", "````"]);
});

test.each([
  ["=cmd()", "'=cmd()"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["-1+cmd()", "'-1+cmd()"],
  ['a,"b"', '"a,""b"""'],
  ["a;=cmd()", '"a;=cmd()"'],
])("in CSV the name %s is %s", (name, cell) => {
  const [headings, , row] = csv(recordsOf(named(name))).split("\n");
  expect(headings).toMatch(/^Scenario,Execution Time,/);
  expect(row.slice(0, cell.length + 1)).toBe(`${cell},`);
});
