import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { filesAt } from "../../src/cli/files";
import { readSqlFile } from "../../src/files/read";
import { MAX_COPY_BYTES } from "../../src/sql/text/copy-data";
import { predicted, read } from "../script";
import { saved } from "./saved";

test.for([
  ["db.dump", "PGDMP\x01\x10\0", "pg_restore --no-data"],
  ["db.tar", "toc.dat\0\0\0", "pg_restore --no-data"],
  ["db.sql", gzipSync("CREATE TABLE t (a int);"), "gunzip"],
  ["schema.prisma", "model User {\n  id Int @id\n}", "prisma/migrations"],
  ["schema.rb", "ActiveRecord::Schema[7.1].define(version: 1) do\nend", "db:schema:dump"],
  ["db.sql", Buffer.from("SELECT 1", "utf16le"), "UTF-16 with a byte order mark"],
])("%s is refused with what to do instead (%#)", ([name, contents, advice]) => {
  expect(() => readSqlFile(saved(contents, name))).toThrow(advice);
});

test("a dump in the directory format says what to run", () => {
  expect(() => filesAt(dirname(saved("PGDMP", "toc.dat")))).toThrow("pg_restore --no-data");
});

describe("a dump with data", () => {
  const ROWS = 200_000;
  const rows = Array.from({ length: ROWS }, (_, at) => `${at + 1}\t${at % 4}\t${"x".repeat(100)}\n`).join("");
  const head = "CREATE TABLE t (id bigint, k int, body text);\nCOPY public.t (id, k, body) FROM stdin;\n";
  const tail = "\\.\nCREATE UNIQUE INDEX ON t (id);\nSELECT * FROM t WHERE id = 1;\nSELECT * FROM t WHERE k = 3;\n";
  const figuresOf = (text) =>
    read(text).queries.map((query) => {
      const { rows, reads } = predicted(query).summary;
      return { line: query.span.line, rows, reads };
    });

  test("is held only as a sample, yet keeps its size, its values and its line numbers", () => {
    const text = readSqlFile(saved(head + rows + tail));
    expect(text.length).toBeLessThan(MAX_COPY_BYTES + 1000);
    const [lookup, scan] = figuresOf(text);
    expect(lookup).toEqual({ line: ROWS + 5, rows: 1, reads: 4 });
    expect(scan.rows / (ROWS / 4)).toBeCloseTo(1, 1);
    // 55 rows of 144 bytes and a line pointer fit on a page.
    expect(scan.reads).toBe(Math.ceil(ROWS / 55));
  });

  test("gives the same from the disk as from an editor, which holds it whole", () => {
    expect(figuresOf(readSqlFile(saved(head + rows + tail)))).toEqual(figuresOf(head + rows + tail));
  });

  test("in INSERTs gives the same from the disk, where those that are not followed are left out", () => {
    const inserts = Array.from({ length: 3000 }, (_, at) => `INSERT INTO t VALUES (${at}, 1, 'a;''b:c');\n`).join("");
    const dump = head.replace(/COPY.*\n/, "") + inserts + tail.slice(3);
    const text = readSqlFile(saved(dump));
    expect(text.match(/INSERT/g)).toHaveLength(1001);
    expect(figuresOf(text)).toEqual(figuresOf(dump));
  });

  test("is refused if it is cut short", () => {
    expect(() => readSqlFile(saved(head + rows))).toThrow("the COPY in line 2 are cut short");
  });

  test.for([
    `${head}1\t2\tCOPY\n${tail}`,
    `${head}1\t2\tx\n${tail}`.replaceAll("\n", "\r\n"),
    "COPY t (a) FROM stdin;\nSELECT 1;\nCOPY t (a) FROM stdin;\nSELECT 2",
  ])("that is small, or an application's COPY, is read as it is (%#)", (text) => {
    expect(readSqlFile(saved(text))).toBe(text);
  });
});
