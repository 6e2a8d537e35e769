import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scanlens, useFolder } from "../connection/helpers";

const folder = useFolder();
mkdirSync(join(folder, "db"));
writeFileSync(
  join(folder, "db/1.sql"),
  `-- scanlens: t rows=100k
CREATE TABLE t (id int PRIMARY KEY, tags text[]);
CREATE INDEX ON t USING rum (tags);
UPDATE t SET tags = $1;
`,
);

const PARTIAL = "SELECT * FROM t WHERE id = 1 AND tags @> '{a}'";

function check(sql, ...options) {
  const words = ["check", "db", "-", "--max-reads", "10", "--format", "json", ...options];
  const { status, stdout } = scanlens(words, { cwd: folder, input: sql });
  const failed = JSON.parse(stdout).filter(({ Faults }) => Faults.length > 0);
  expect(status).toBe(failed.length > 0 ? 1 : 0);
  return failed.map(({ Place }) => Place);
}

test("a query that is judged only in part, or not at all, fails", () => {
  const sql = `${PARTIAL};\nCALL p();\nDELETE FROM t WHERE;\nINSERT INTO t SELECT * FROM t WHERE tags = $1`;
  expect(check(sql, "--excuse", "db")).toEqual(["stdin:1", "stdin:2", "stdin:3", "stdin:4"]);
});

test("a comment excuses the statement below it or beside it, and no other", () => {
  const sql = `-- scanlens: excuse, it runs at night\nTABLE t;\nTABLE t;\nTABLE t; -- scanlens: excuse\nTABLE t;
    -- scanlens: excuse\nSET work_mem = 100;\nTABLE t`;
  expect(check(sql, "--excuse", "./db/1.sql:4")).toEqual(["stdin:3", "stdin:5", "stdin:8"]);
});

test("--allow-partial judges the part, and --excuse holds only for its place", () => {
  const sql = `${PARTIAL};\nSELECT * FROM t WHERE tags @> '{a}'`;
  expect(check(sql, "--allow-partial", "--excuse", "db/1.sql:3", "--excuse", "d")).toEqual([
    join("db", "1.sql:4"),
    "stdin:2",
  ]);
});

test("the output accounts for every statement", () => {
  const input = "SELECT * FROM t WHERE id = 1;\nINSERT INTO t VALUES ($1)";
  const { status, stdout, stderr } = scanlens(["check", "db", "-", "--max-reads=10", "--excuse=db/"], {
    cwd: folder,
    input,
  });
  expect(stderr).toContain("stdin:2: not judged: it scans no table");
  expect(stderr).toContain("of 5 statements, 2 judged, 1 with no table to scan, 2 only setting the scene");
  expect(stdout).toMatch(/1\.sql:4: excused: .*over the budget of 10\n1 of 2 within budget, 1 excused\n$/);
  expect(status).toBe(0);
});

test("a migration is held to a budget of WAL and of lock time, and is passed over without one", () => {
  const sql = "CREATE INDEX ON t (tags);\nCREATE INDEX CONCURRENTLY ON t (tags, id);\nALTER TABLE t ADD x int;";
  expect(check(sql, "--excuse", "db", "--max-reads", "99999")).toEqual([]);
  expect(check(sql, "--excuse", "db", "--max-reads", "99999", "--max-lock-time", "10ms")).toEqual(["stdin:1"]);
  expect(check(sql, "--excuse", "db", "--max-reads", "99999", "--max-wal", "500kB")).toEqual(["stdin:1", "stdin:2"]);
});
