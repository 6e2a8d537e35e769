import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execPath } from "node:process";
import { afterAll, expect, test } from "vitest";

const CLI = join(import.meta.dirname, "../../dist/cli.js");
const SCHEMA = "CREATE TABLE t AS SELECT generate_series(1, 100000) AS a;\nCREATE INDEX ON t (a);\nVACUUM ANALYZE;\n";

const folder = mkdtempSync(join(tmpdir(), "scanlens-"));
afterAll(() => rmSync(folder, { recursive: true }));
for (const [name, contents] of Object.entries({
  "schema.sql": SCHEMA,
  "utf16.sql": Buffer.from(`\uFEFF${SCHEMA}`, "utf16le"),
  "queries.sql": "SELECT * FROM t WHERE a = 5;\n\nSELECT * FROM nowhere;\n",
  "bad-set.sql": "\nSET work_mem = 'lots';",
  "binary.dump": Buffer.from([80, 71, 0, 1]),
}))
  writeFileSync(join(folder, name), contents);

const scanlens = (words, input = "") => spawnSync(execPath, [CLI, ...words], { cwd: folder, encoding: "utf8", input });

test("JSON has an object for each query, and the status says that one was not predicted", () => {
  const { status, stdout, stderr } = scanlens(["simulate", "schema.sql", "queries.sql", "--format", "json"]);
  const [found, lost] = JSON.parse(stdout);
  expect(found).toMatchObject({
    "Query Text": "SELECT * FROM t WHERE a = 5",
    Plan: { "Shared Read Blocks": 3 },
    "Read Calls": 3,
  });
  expect(found).toMatchObject({ "Device Requests": 3, "Device Bytes": 3 * 8192, "Execution Time": expect.any(Number) });
  expect(lost).toEqual({
    "Query Text": "SELECT * FROM nowhere",
    Unsupported: expect.stringContaining('"nowhere" does not exist'),
  });
  expect(stderr).toMatch(/^queries\.sql:3: not predicted: relation "nowhere"/);
  expect(status).toBe(1);
});

test("--query replaces the files' queries, and --set overrides their settings", () => {
  const query = "-- a comment\nSET enable_indexscan = on; SELECT * FROM t WHERE a = 5";
  const { status, stdout } = scanlens([
    "simulate",
    "schema.sql",
    "queries.sql",
    "--query",
    query,
    "--set=enable_indexscan=off",
  ]);
  expect(stdout).toMatch(/^Bitmap Heap Scan on t [^]*^Simulated: [^]*^Assumptions:/m);
  expect(status).toBe(0);
});

test.for([["-"], ["utf16.sql"]])("%s is read", ([file]) => {
  expect(scanlens(["simulate", file, "--query", "TABLE t"], SCHEMA).stdout).toContain("Buffers: shared read=443");
});

test("a control character in a query does not reach the terminal", () => {
  const { stdout } = scanlens(["simulate", "schema.sql", "--query", "SELECT '\u001b[2J' FROM t"]);
  expect(stdout).toContain("'\\u001b[2J'");
});

test.for([
  [[], "no command given"],
  [["simulat"], 'did you mean "simulate"'],
  [["simulate"], "at least one SQL file"],
  [["simulate", "missing.sql"], "cannot read missing.sql: no such file"],
  [["simulate", "binary.dump"], "not text in UTF-8"],
  [["simulate", "bad-set.sql"], 'bad-set.sql:2: error: invalid value "lots" for work_mem'],
  [["simulate", "schema.sql", "--qurey", "x"], 'did you mean "--query"'],
  [["simulate", "schema.sql", "--query"], "--query needs a value"],
  [["simulate", "schema.sql", "--query", "VACUUM"], "holds no statement that reads or changes a table"],
  [["simulate", "schema.sql", "--format", "xml"], "text or json"],
  [["simulate", "schema.sql", "--runs", "0"], "--runs must be"],
  [["simulate", "schema.sql", "--set", "work_mem"], "NAME=VALUE"],
  [["simulate", "schema.sql", "--set", "io_worker=3"], 'did you mean "io_workers"'],
  [["simulate", "schema.sql", "--set", "scanlens.device=schema.sql"], 'cannot use "schema.sql" as a device'],
])("%j is a wrong call", ([words, message]) => {
  const { status, stdout, stderr } = scanlens(words);
  expect(stderr).toContain(message);
  expect(stderr.trimEnd().split("\n")).toHaveLength(1);
  expect([status, stdout]).toEqual([2, ""]);
});

test.for([
  [["--help"], /scanlens simulate \[FILE/],
  [["simulate", "-h"], /--set NAME=VALUE/],
  [["--version"], /^\d+\.\d+\.\d+\n$/],
  [["settings"], /^effective_io_concurrency = 16$/m],
])("%j", ([words, output]) => {
  expect(scanlens(words)).toMatchObject({ status: 0, stdout: expect.stringMatching(output) });
});

test("check fails for the queries that are over a budget, and names them", () => {
  const check = (...budget) =>
    scanlens(["check", "schema.sql", "-", ...budget], "SELECT * FROM t WHERE a = 5;\nTABLE t;");
  expect(check("--max-reads", "1000", "--max-time", "1s")).toMatchObject({
    status: 0,
    stdout: "2 of 2 within budget\n",
  });
  expect(check("--max-reads", "10")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^stdin:2: 4\d\d reads, over the budget of 10\n1 of 2 within budget/),
  });
  expect(check("--max-time", "1ms").stdout).toMatch(/^stdin:2: [\d.]+ ms, over the budget of 1 ms/);
  expect(check()).toMatchObject({ status: 2, stderr: expect.stringContaining("check needs --max-reads") });
});

test("advise gives a remedy's before and after, its price and its SQL", () => {
  const words = ["advise", "schema.sql", "--query", "SELECT * FROM t ORDER BY a LIMIT 10 OFFSET 90000"];
  expect(scanlens(words).stdout).toMatch(/1\. Page by key.*→.*faster.*Price: .*WHERE a > 900\d\d\b/s);
});

test("--param gives a placeholder its value", () => {
  const words = ["simulate", "schema.sql", "--query", "SELECT * FROM t WHERE a <= $1", "--param", "$1=25"];
  expect(JSON.parse(scanlens([...words, "--format", "json"]).stdout)).toMatchObject([{ Plan: { "Actual Rows": 25 } }]);
});
