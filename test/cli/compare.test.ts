import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { execPath } from "node:process";
import { expect, test } from "vitest";
import { READINGS, SCATTERED } from "../workspace/compare/bench";

const CLI = join(import.meta.dirname, "../../dist/cli.js");

function scanlens(command, ...words) {
  const input = `${READINGS}${SCATTERED};`;
  return spawnSync(execPath, [CLI, command, "-", ...words], { encoding: "utf8", input });
}

test("compare gives each scenario the figures that simulate gives it", () => {
  const json = (...words) => JSON.parse(scanlens(...words, "--format", "json").stdout)[0];
  const { Results } = json(
    "compare",
    "--scenario",
    "direct: debug_io_direct=data,wal,io_workers=8",
    "--setup",
    "DROP INDEX readings_sensor_idx",
  );
  const alone = json("simulate", "--set", "debug_io_direct=data,wal", "--set", "io_workers=8");
  expect(Results).toMatchObject([
    { Scenario: "As written", "Speed-up": 1 },
    { Scenario: "direct", "Execution Time": alone["Execution Time"], "Plan Changed": false },
    { Plan: expect.stringContaining("Seq Scan"), "Plan Changed": true },
  ]);
});

test("with no scenario it compares the versions", () => {
  const { stdout, status } = scanlens("compare");
  expect(stdout).toMatch(
    /^PostgreSQL 18 .* baseline .*\n(PostgreSQL 1[4-7] .* slower\n){4}.*\n.*\(unreleased\).*\n.*\(unreleased\)/m,
  );
  expect(stdout).toMatch(/Simulated by Scanlens.*\nAssumptions:\n/);
  expect(status).toBe(0);
});

test("--best as ALTER SYSTEM is the recommendation alone", () => {
  const { stdout } = scanlens("compare", "--best", "--format", "alter-system");
  expect(stdout.match(/^-- Scenario: .*/gm)).toEqual(["-- Scenario: Recommended"]);
  expect(stdout).toMatch(/^ALTER SYSTEM SET \w+ = .*;\nSELECT pg_reload_conf\(\);$/m);
});

test("a sweep as CSV has a line for each scenario at each point", () => {
  const { stdout } = scanlens(
    "sweep",
    "--over",
    "io_workers=1,8",
    "--over",
    "limit=5",
    "--scenario",
    "work_mem=1MB",
    "--format",
    "csv",
  );
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => line.split(",").slice(1, 4).join()),
  ).toEqual([
    "Scenario,io_workers,limit",
    "As written,1,5",
    "As written,8,5",
    "work_mem = 1MB,1,5",
    "work_mem = 1MB,8,5",
  ]);
});

test("the manual's sweep shows speed-ups over the query as written", () => {
  const over = ["--over", "io_workers=1,3,32", "--over", "effective_io_concurrency=0..64+16"];
  const { stdout } = scanlens("sweep", ...over, "--show", "speedup");
  expect(stdout).toMatch(/^3 +0\.\d+× +1× /m);
  expect(Number(/^32 .* ([\d.]+)×$/m.exec(stdout)[1])).toBeGreaterThan(4);
});

test.each([
  ["sweep", "--over", "io_workers=1..32+1", "--over", "effective_io_concurrency=1..30+1"],
  ["compare", "--best"],
  ["advise"],
])("Ctrl-C ends %s before its result", async (command, ...words) => {
  const child = spawn(execPath, [CLI, command, "-", "--runs", "100000", ...words]);
  // The warning about the first statement shows that the work has begun.
  child.stdin.end(`oops;\n${READINGS}\\set s random(1, 1000)\nSELECT * FROM readings WHERE sensor = :s;`);
  await once(child.stderr, "data");
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
});

test("a scenario that cannot be predicted leaves the others, and the status is 1", () => {
  const { stdout, stderr, status } = scanlens("compare", "--across", "direction");
  expect([stdout, stderr, status]).toEqual([
    expect.stringContaining("baseline"),
    expect.stringMatching(/stdin:6: .*ORDER BY/),
    1,
  ]);
});

test.each([
  [["compare", "--scenario", "io_workers"], "--scenario takes NAME=VALUE"],
  [["compare", "--scenario", "io_workers=0"], 'invalid value "0" for io_workers'],
  [["compare", "--scenario", "scanlens.device=floppy"], '"floppy" is neither'],
  [["compare", "--across", "planets"], "--across must be versions"],
  [["compare", "--best", "--across", "cache"], "takes no --across"],
  [["sweep"], "needs --over"],
  [["sweep", "--over", "io_wrokers"], 'unknown setting "io_wrokers"'],
  [["sweep", "--over", "limit=1..999+1"], "the limit is 128"],
])("%j is a wrong call", (words, message) => {
  const { stdout, stderr, status } = scanlens(...words);
  expect([stdout, stderr, status]).toEqual(["", expect.stringContaining(message), 2]);
  expect(stderr).not.toContain("internal error");
});
