import { describe, expect, test } from "vitest";
import { prediction, read, tableOf } from "../script";

const BARE = "CREATE TABLE t (id bigint PRIMARY KEY, k int, at timestamptz, note text); CREATE INDEX t_k ON t (k);";
const LOADED = `${BARE} INSERT INTO t SELECT i, i / 100, now(), 'note' FROM generate_series(1, 1000000) i; VACUUM ANALYZE;`;
const BY_INDEX = { enable_seqscan: "off", enable_bitmapscan: "off" };

const hinted = (schema, ...hints) => [schema, ...hints.map((hint) => `-- scanlens: ${hint}`), ""].join("\n");
const rowsOf = (script, where) => prediction(`${script} SELECT * FROM t WHERE ${where}`).summary.rows;

test("a table with no size gets an assumed one, and the lens says so", () => {
  const { lens, assumptions } = prediction(`${BARE} INSERT INTO t VALUES (1, 1), (2, 2); SELECT * FROM t`);
  expect(lens).toMatch(/assuming 1,000,000 rows$/);
  expect(assumptions[0].text).toContain("-- scanlens: t rows=10M");
});

describe.for([
  ["a bare table", BARE],
  ["a loaded table", LOADED],
])("on %s", ([, schema]) => {
  test.for([
    ["500", 500],
    ["20k", 20_000],
    ["2.5M", 2_500_000],
    ["3e6", 3e6],
    ["1,234,567", 1_234_567],
    ["10B", 1e10],
  ])("rows=%s", ([text, rows]) => {
    const script = hinted(schema, `t rows=${text}`);
    const { summary, assumptions } = prediction(`${script} SELECT * FROM t WHERE id > ${rows - 10}`);
    expect(tableOf(script).data.heap.rows).toBe(rows);
    expect(summary).toMatchObject({ rows: 10 });
    expect(summary.assumedRows).toBeUndefined();
    expect(assumptions[0].source).toBe("test.sql:2");
  });

  test.for([0, 25, 100])("all_visible at %i percent", (percent) => {
    const { explain } = prediction(
      `${hinted(schema, `t all_visible=${percent}%`)} SELECT id FROM t WHERE id <= 400000`,
      BY_INDEX,
    );
    expect(explain.Plan["Heap Fetches"] / 400_000).toBeCloseTo(1 - percent / 100, 1);
  });

  test.for([10, 4000, 250_000])("distinct=%i", (distinct) => {
    const script = hinted(schema, `t.k distinct=${distinct}`);
    expect(rowsOf(script, "k = 7")).toBe(1_000_000 / distinct);
    expect(prediction(`${script} SELECT DISTINCT k FROM t`).summary.rows / distinct).toBeCloseTo(1, 3);
  });

  test("each layout puts 2,000 neighbouring keys where it says", () => {
    const scan = (layout, direction = "ASC") =>
      prediction(
        `${hinted(schema, `t.k distinct=10k layout=${layout}`)} SELECT * FROM t ORDER BY k ${direction} LIMIT 2000`,
        BY_INDEX,
      );
    const blocks = (layout) => scan(layout).buffers.heap.reads;
    const { heap } = tableOf(schema).data;
    const packed = (2000 * heap.blocks) / heap.rows;
    expect(blocks("ascending")).toBe(Math.ceil(packed));
    expect(scan("ascending").heapMap.closeUp[0].block).toBe(0);
    expect(scan("descending").heapMap.closeUp[0].block).toBeGreaterThan(heap.blocks - 4);
    expect(blocks("scattered")).toBeGreaterThan(1700);
    expect(blocks("cyclic") / (100 + packed)).toBeCloseTo(1, 0);
    expect(blocks("runs(10)") / (200 + packed)).toBeCloseTo(1, 1);
    expect(blocks("noisy(20000)")).toSatisfy((count) => count > 3 * packed && count < 10 * packed);
  });

  test("nulls", () => {
    expect(rowsOf(hinted(schema, "t.k nulls=30%"), "k IS NULL") / 300_000).toBeCloseTo(1, 2);
  });

  test("width", () => {
    const { heap } = tableOf(hinted(schema, "t.note width=1000")).data;
    expect(heap.blocks).toBe(Math.ceil(1_000_000 / 7));
  });

  test("min and max, in the column's own type", () => {
    const script = hinted(
      schema,
      "t.k distinct=1000 min=5001 max=6000",
      "t.at distinct=1M min=2020-01-01 max='2020-01-11 00:00'",
    );
    expect(rowsOf(script, "k > 5900")).toBe(100_000);
    expect(rowsOf(script, "at < '2020-01-02'") / 100_000).toBeCloseTo(1, 3);
  });
});

describe("place", () => {
  const sizes = (script) => read(script).queries.map(({ catalog }) => catalog.table({ name: "t" }).data.heap.rows);

  test("a hint holds for the queries below it, and a later one wins", () => {
    expect(
      sizes(`${BARE} TABLE t;\n-- scanlens: t rows=5\nTABLE t; /* scanlens v1: public.T rows=6 */ TABLE t;`),
    ).toEqual([1e6, 5, 6]);
  });

  test("it may stand above CREATE TABLE, and outlives a DROP", () => {
    expect(sizes(`-- scanlens: t rows=7\n${BARE} TABLE t; DROP TABLE t; ${BARE} TABLE t;`)).toEqual([7, 7]);
  });

  test("a later hint keeps the options that it does not name", () => {
    expect(rowsOf(hinted(BARE, "t.k distinct=10", "t.k layout=ascending"), "k = 3")).toBe(100_000);
  });

  test("quoted names", () => {
    const script = hinted('CREATE TABLE "My T" ("a.b" int);', '"My T" rows=40', '"My T"."a.b" distinct=4');
    expect(prediction(`${script} SELECT * FROM "My T" WHERE "a.b" = 2`).summary.rows).toBe(10);
  });
});

test.for([
  ["t rows=many", /invalid value "many" for hint option rows/],
  ["t rows=0", /a count from 1/],
  ["t rows=9T", /a count from 1/],
  ["t all_visible=120%", /from 0% to 100%/],
  ["t row=5", /unknown hint option "row"; did you mean "rows"/],
  ["t rows=5 distinct=3", /"distinct" describes a column/],
  ["t distinct=3", /write t\.COLUMN/],
  ["t.k layout=wavy", /ascending, descending, scattered, cyclic, runs\(ROWS\) or noisy\(ROWS\)/],
  ["t.k min=9 max=1", /min is above its max/],
  ["t.at min=soon", /timestamp with time zone/],
  ["t.nate distinct=3", /column "nate" does not exist; did you mean "note"/],
  ["u rows=5", /relation "u" does not exist/],
  ["t rows=5 oops", /found "oops"/],
  ["rows=5", /a table or column and its options/],
])("the hint %s is refused", ([hint, reason]) => {
  const { messages } = read(hinted(BARE, hint));
  expect(messages).toMatchObject([{ topic: "hint", text: expect.stringMatching(reason), span: { line: 2 } }]);
});

test("a hint from a newer version is refused", () => {
  expect(read(`${BARE}\n-- scanlens v2: t rows=5`).messages[0].text).toMatch(/version 2, which needs a newer Scanlens/);
});
