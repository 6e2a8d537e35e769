// The formats in which a real server tells what it has run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withoutLiterals } from "../../src/connection/import/statements";
import { readCalls } from "../../src/files/calls";
import { scanlens, useFolder, useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const folder = useFolder();
const QUERIES = "SELECT /* hush */ *\nFROM t WHERE s = 'hush';\nSELECT id FROM t WHERE id = $1 \\bind 7 \\g\n";

describe.runIf(hasPostgres())("on a real server", () => {
  const settings = {
    shared_preload_libraries: "pg_stat_statements,auto_explain",
    log_destination: "stderr,csvlog,jsonlog",
  };
  const server = useServer({ settings }, "CREATE EXTENSION pg_stat_statements; CREATE TABLE t (id int, s text);");

  test("an import saves pg_stat_statements with no literal and no comment, and a workload reads it", () => {
    server.psql(QUERIES.repeat(3));
    const options = { cwd: folder, env: server.env };
    expect(scanlens(["import", "snapshot.sql", "--statements", "calls.csv"], options).status).toBe(0);
    expect(readFileSync(join(folder, "calls.csv"), "utf8")).not.toContain("hush");
    const { Queries } = JSON.parse(
      scanlens(["workload", "snapshot.sql", "--calls", "calls.csv", "--format", "json"], options).stdout,
    );
    expect(Queries.map(({ Calls }) => Calls)).toEqual([3, 3]);
  });

  test.each([
    "SET log_min_duration_statement = 0",
    "SET log_statement = 'all'",
    "SET auto_explain.log_min_duration = 0",
    "SET auto_explain.log_min_duration = 0; SET auto_explain.log_format = json",
  ])("each kind of log is read after %s", async (set) => {
    const formats = ["stderr", "csvlog", "jsonlog"];
    const logOf = (format) => readFileSync(server.psql(`SELECT pg_current_logfile('${format}')`), "utf8");
    const before = formats.map((format) => logOf(format).length);
    server.psql(`${set};\n${QUERIES}`);
    for (const [at, format] of formats.entries())
      await expect
        .poll(() => readCalls(logOf(format).slice(before[at])).map(({ sql }) => sql.trim().replace(/;$/, "")))
        .toEqual([
          "SELECT /* hush */ *\nFROM t WHERE s = 'hush'",
          expect.stringMatching(/^SELECT id FROM t WHERE id = ('7'|\$1)$/),
        ]);
  });
});

test("constants that the server has left in a statement are taken out", () => {
  expect(
    withoutLiterals(`SELECT "a'" FROM t WHERE b = $1 AND c = E'x' AND d = 4111111 AND e = $q$y$q$ ORDER BY 1 -- z`),
  ).toBe(`SELECT "a'" FROM t WHERE b = $1 AND c = $2 AND d = $3 AND e = $4 ORDER BY 1`);
});
