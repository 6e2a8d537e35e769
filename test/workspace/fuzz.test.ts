// Garbled input to the parsers that we wrote ends in a result or a reason, never in an exception of another kind.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MeasureError, predict, readPlans } from "../core";
import { LiveError } from "../../src/connection/error";
import { parseConninfo } from "../../src/connection/libpq/conninfo";
import { partSecrets } from "../../src/connection/libpq/dialects";
import { readCalls } from "../../src/files/calls";
import { FileError } from "../../src/files/read";
import { framedSnapshot } from "../../src/sources/snapshot/frame";
import { placeholdersIn } from "../../src/sql/text/placeholders";
import { generator } from "../random";
import { prediction, read } from "../script";

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 300);
const DEBRIS = [..."'\"();:?%@$\\=.,-*/[]{}<>\n\t é", "--", "/*", "$$", "->", "1e999", "-1", "0", "NaN", "null", "👀"];

/** Up to three cuts, repeats and insertions. */
function* garblings(text, seed) {
  const { int, pick } = generator(seed);
  for (let round = 0; round < ROUNDS; round++) {
    let garbled = text;
    for (let edits = int(1, 3); edits > 0; edits--) {
      const from = int(0, garbled.length);
      const [head, middle, tail] = [[0, from], [from, from + 6], [from + 6]].map((part) => garbled.slice(...part));
      garbled = head + pick([middle.slice(int(1, 6)), middle + middle, pick(DEBRIS) + middle, pick(DEBRIS)]) + tail;
    }
    yield garbled;
  }
}

/** What `parse` gives, unless it throws the one error that it may. */
function unless(Refusal, parse, text) {
  try {
    return parse(text);
  } catch (error) {
    expect(error, text).toBeInstanceOf(Refusal);
  }
}

const TABLE = "CREATE TABLE t (a int PRIMARY KEY, b text, c date);\n";
const SMALL = `${TABLE}-- scanlens: t rows=2000\n`;

function expectAnswers(script) {
  const { queries, messages } = read(script);
  for (const { text, span } of messages) expect([text.length > 0, span.line >= 1], script).toEqual([true, true]);
  for (const query of queries) {
    const outcome = predict(query, { previewPatch: false, runs: 1 });
    expect(outcome.reason ?? outcome.prediction.lens, script).not.toMatch(/^$|undefined|NaN (reads|ms|rows)/);
  }
}

test("placeholders", () => {
  const query = `SELECT * FROM t WHERE a IN %s AND b = %(b)s AND a > ? AND b LIKE '%s' || @x
    AND c > :'c'::date - interval %s AND a <> sqlc.arg(n) AND a %% 2 = :m LIMIT $1`;
  for (const text of garblings(query, 1)) {
    const edges = [0, ...placeholdersIn(text).flatMap(({ start, end }) => [start, end]), text.length];
    expect(edges, text).toEqual(edges.toSorted((a, b) => a - b));
    expectAnswers(SMALL + text);
  }
});

test("hints", () => {
  const hints = `-- scanlens: t rows=20k all_visible=90%
-- scanlens: t.b distinct=500 layout=runs(20) nulls=5% width=40
-- scanlens v1: "t".c layout=noisy(50) min=2024-01-01 max='2025-06-30'`;
  for (const text of garblings(hints, 2))
    expectAnswers(`${TABLE}${text}\nSELECT * FROM t WHERE b = 'x' AND c > '2025-01-01'`);
});

test("scripts", () => {
  const script = `\\set n random(1, 50) * 2
INSERT INTO t SELECT i, 'x' || i % 7, date '2025-01-01' + i / 100 FROM generate_series(1, 3000) i;
CREATE INDEX ON t (b, c DESC) WHERE a > 5; DELETE FROM t WHERE a < 9; SET work_mem = '1MB';
SELECT b, count(*) FROM t JOIN (SELECT a FROM t LIMIT 20) s USING (a) WHERE a < :n GROUP BY 1 ORDER BY 2`;
  for (const text of garblings(script, 3)) expectAnswers(TABLE + text);
});

test.for(["text", "JSON"])("pasted plans in %s", (format) => {
  const { explain, explainText } = prediction(
    `${SMALL}SELECT * FROM t x JOIN t y USING (a) WHERE x.a < 50 ORDER BY y.b`,
  );
  const plan = format === "text" ? explainText : JSON.stringify([{ Plan: explain.Plan, "Execution Time": 1 }], null, 1);
  expect(readPlans(plan)).toHaveLength(1);
  for (const text of garblings(plan, 4)) {
    const plans = unless(MeasureError, readPlans, text);
    JSON.stringify(plans, (_, value) => (expect(value, text).not.toBeNaN(), value));
  }
});

test("snapshots whose checksum is right", () => {
  const lines = readFileSync("test/snapshots/format-2-sampled.sql", "utf8").trimEnd().split("\n").slice(1, -1);
  for (const [round, text] of [...garblings(lines.join("\n"), 5)].entries())
    if (round % 4 === 0)
      expectAnswers(`${framedSnapshot(text)}SELECT * FROM orders WHERE customer < 109 AND status = 'open' ORDER BY id`);
});

test.for([
  [
    "stderr",
    "2026-01-01 10:00:00 UTC [7] LOG:  duration: 0.2 ms  execute s: SELECT a\n\tFROM t WHERE b = $1\n2026-01-01 10:00:00 UTC [7] DETAIL:  Parameters: $1 = 'it''s'",
  ],
  [
    "csvlog",
    '2026-01-01 10:00:00.000 UTC,"u","d",7,"",s,1,"SELECT",,,0,LOG,00000,"statement: SELECT a FROM t WHERE b = \'x\'",,,,\n',
  ],
  ["jsonlog", '{"message":"execute s: SELECT a FROM t WHERE b = $1","detail":"Parameters: $1 = \'x\'"}\n'],
  ["auto_explain", 'LOG:  duration: 3.1 ms  plan:\n\t{\n\t  "Query Text": "SELECT a FROM t",\n\t  "Plan": {}\n\t}'],
  ["pg_stat_statements in CSV", 'query,calls\n"SELECT a, b FROM t WHERE a = $1",7\n'],
  ["pg_stat_statements in JSON", '[{"query": "SELECT a FROM t WHERE a = $1", "calls": 7}]'],
])("calls in %s", ([, log]) => {
  expect(readCalls(log)).toHaveLength(1);
  for (const text of garblings(log, 6))
    for (const { comments } of unless(FileError, readCalls, text) ?? [])
      expect(comments[0], text).toMatch(/^scanlens: calls=\d+\.\d+$/);
});

test.for([
  "postgresql://app:hunter2@[::1]:5432,db.invalid/shop?sslmode=require&options=-c%20a%3Db",
  "host=db.invalid port=5432 user='a\\'b' password=hunter2 dbname=shop",
  "jdbc:postgresql://db.invalid/shop?user=app&password=hunter2&ssl=true",
  'Host=db.invalid;Username=app;Password="hunter2";SSL Mode=Require',
  "PGPASSWORD=hunter2 psql -h db.invalid -U app -d 'shop'",
])("a connection such as %s", (typed) => {
  expect(partSecrets(typed).secrets).toEqual({ password: "hunter2" });
  for (const text of garblings(typed, 7)) {
    const parted = unless(LiveError, partSecrets, text);
    if (parted) expect(parseConninfo(parted.target), text).not.toHaveProperty("password");
  }
});
