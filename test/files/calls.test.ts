import { expect, test } from "vitest";
import { readCalls } from "../../src/files/calls";
import { fingerprint, normalized } from "../../src/sql/text/fingerprint";

const callsIn = (text) => readCalls(text).map(({ sql, comments }) => [sql, Number(comments[0].split("=")[1])]);

test.each([
  ["CSV", 'userid,query,calls\n10,"SELECT a,\n b FROM t",7\n10,BEGIN,9\n'],
  ["CSV from a spreadsheet", '"calls";"query"\r\n7;"SELECT a,\r\n b FROM t"\r\n'],
  ["JSON", '[{"query": "SELECT a,\\n b FROM t", "calls": 7}, {"query": null, "calls": "1"}]'],
])("pg_stat_statements as %s", (_, text) => expect(callsIn(text)).toEqual([["SELECT a,\n b FROM t", 7]]));

test("a log's statements keep their values, and its errors and binds are not counted", () => {
  const log = `2026-01-01 10:00:00 UTC [7] LOG:  duration: 0.1 ms  bind <unnamed>: SELECT '$1' FROM t WHERE a = $1
2026-01-01 10:00:00 UTC [7] LOG:  duration: 0.2 ms  execute <unnamed>: SELECT '$1'
\tFROM t WHERE a = $1
2026-01-01 10:00:00 UTC [7] DETAIL:  Parameters: $1 = 'it''s'
2026-01-01 10:00:01 UTC [7] ERROR:  no
2026-01-01 10:00:01 UTC [7] STATEMENT:  SELECT broken FROM t`;
  expect(callsIn(log)).toEqual([["SELECT '$1'\nFROM t WHERE a = 'it''s'", 1]]);
});

test("a long log keeps a sample of each statement, with all its calls", () => {
  const calls = callsIn(
    Array.from({ length: 5000 }, (_, at) => `LOG:  statement: SELECT * FROM t WHERE a = ${at}`).join("\n"),
  );
  expect(calls.length).toBeLessThanOrEqual(400);
  expect(calls.reduce((sum, [, count]) => sum + count, 0)).toBeCloseTo(5000, 1);
});

test("a script is no list of calls, and a file that cannot be one says why", () => {
  expect(readCalls("\\set id random(1, 9)\nSELECT * FROM t WHERE id = :id;")).toBeUndefined();
  expect(() => readCalls(" calls | query\n-------+------\n")).toThrow("--csv");
  expect(() => readCalls("LOG:  database system is ready")).toThrow("log_min_duration_statement");
  expect(() => readCalls("query,calls\nSELECT 1,many")).toThrow(/digits|number/);
});

test("reformatting keeps a query's text, and other values keep its fingerprint", () => {
  expect(normalized("SELECT a,b -- note\n  FROM T WHERE c=$1")).toBe(normalized("select a, b from t where c = :c"));
  expect(normalized("SELECT a FROM t LIMIT 1")).not.toBe(normalized("SELECT a FROM t LIMIT 2"));
  expect(fingerprint("SELECT a FROM t WHERE b IN (1, 2.5) AND c = 'x'")).toBe(
    fingerprint("SELECT a FROM t WHERE b IN ($1) AND c = $2"),
  );
});
