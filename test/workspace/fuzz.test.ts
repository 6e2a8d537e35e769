// Garbled input to the parsers that we wrote ends in a result or a reason, never in an exception of another kind.
import { expect, test } from "vitest";
import { predict } from "../core";
import { MeasureError, readPlans } from "../core";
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
    let plans;
    try {
      plans = readPlans(text);
    } catch (error) {
      expect(error, text).toBeInstanceOf(MeasureError);
    }
    JSON.stringify(plans, (_, value) => (expect(value, text).not.toBeNaN(), value));
  }
});
