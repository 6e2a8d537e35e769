// The invariants that let indexes, filters and bitmaps agree, checked row by row on small tables.
import { describe, expect, test } from "vitest";
import { ordinals } from "../../src/data/layout/permutation";
import { compareValues } from "../../src/types/values";
import { tableOf } from "../script";

const EXPRESSIONS = [
  ...[
    "i",
    "-i",
    "i / 7",
    "i % 100",
    "(i * 13) % 257",
    "(i / 10) % 9",
    "abs(i - 500)",
    "'k' || i",
    "chr(65 + i % 26) || 'name' || i",
    "md5((i / 3)::text)",
  ],
  ...[
    "random()",
    "(random() * 50)::int",
    "power(random(), 4)",
    "random_normal(0, 5)",
    "random(1, 6)",
    "gen_random_uuid()",
  ],
  ...["i + 20 * random()", "i - (5000 * random())::int", "i / 100 + random()", "random() + random()", "uuidv7()"],
  ...["CASE WHEN random() < 0.2 THEN i END", "CASE WHEN i % 3 = 0 THEN 'x' WHEN i > 900 THEN 'y' END"],
  "CASE WHEN random() < 0.01 THEN 'a' WHEN random() < 0.05 THEN 'b' ELSE 'c' END",
  "(ARRAY['q', 'b', 'x'])[1 + floor(random() * 3)]",
  "date '2020-01-01' + i % 366",
  "timestamp '2020-01-01' + i * interval '7 minutes'",
];

function columnOf(table, name) {
  return table.data.column({ kind: "column", name, type: {} });
}

describe.for([
  ["1, 3", ""],
  ["1, 20011", ""],
  ["1, 3000", "ORDER BY random()"],
  ["1, 3000", "ORDER BY i % 10 DESC, i"],
])("over generate_series(%s) %s", ([bounds, order]) => {
  test.for(EXPRESSIONS)("%s", (expression) => {
    const table = tableOf(`CREATE TABLE t AS SELECT ${expression} AS a FROM generate_series(${bounds}) i ${order}`);
    const { rows, valueAt, quantile, order: layout } = columnOf(table, "a");
    const isSound = (rank) => {
      const row = layout.rowAt(rank);
      const rises = rank === 0 || compareValues(quantile(rank - 1), quantile(rank)) <= 0;
      return rises && row >= 0 && row < rows && layout.rankOf(row) === rank && valueAt(row) === quantile(rank);
    };
    expect(ordinals(rows).find((rank) => !isSound(rank))).toBeUndefined();
  });
});

test("text that begins with a few prefixes keeps each prefix's own rows", () => {
  const table = tableOf("CREATE TABLE t AS SELECT chr(65 + i % 26) || i AS a FROM generate_series(1, 100000) i");
  const { valueAt, assumptions } = columnOf(table, "a");
  expect([0, 1, 26, 99_999].map(valueAt)).toEqual(["B1", "C2", "B27", "E100000"]);
  expect(assumptions).toEqual([]);
});

test("each branch of a random CASE gets its share", () => {
  const choice = "CASE WHEN random() < 0.01 THEN 'pending' WHEN random() < 0.05 THEN 'cancelled' ELSE 'shipped' END";
  const { valueAt } = columnOf(tableOf(`CREATE TABLE t AS SELECT ${choice} AS a FROM generate_series(1, 200000)`), "a");
  const count = (value) => ordinals(200_000).filter((row) => valueAt(row) === value).length;
  expect(count("pending") / 2000).toBeCloseTo(1, 2);
  expect(count("cancelled") / 9900).toBeCloseTo(1, 2);
});

test.for(["(a)", "(a DESC, b)", "(b NULLS FIRST, c DESC)", "(c, a) WHERE b > 3", "((a + b))"])(
  "the index on %s holds each of its rows once, in order",
  (keys) => {
    const table = tableOf(`
      CREATE TABLE t AS SELECT i % 4 AS a, nullif(floor(random() * 9), 0) AS b, random() AS c FROM generate_series(1, 30000) i;
      CREATE INDEX ON t ${keys}`);
    const { btree } = table.indexes[0];
    const rows = ordinals(btree.leaves).flatMap((leaf) =>
      btree.rowsBetween(btree.paging.leafStart(leaf), btree.paging.leafStart(leaf + 1)),
    );
    const members = ordinals(30_000).filter((row) => !keys.includes("WHERE") || columnOf(table, "b").valueAt(row) > 3);
    const compare = (x, y) =>
      btree.keys.map((key) => key.compare(key.valueAt(x), key.valueAt(y))).find((sign) => sign !== 0) ?? x - y;
    expect(rows).toEqual(members.sort(compare));
  },
);

test("every row of mixed sizes lies on one page", () => {
  const { heap } = tableOf(
    "CREATE TABLE t (a text); INSERT INTO t SELECT repeat('a', random(1, 900)) FROM generate_series(1, 50000)",
  ).data;
  const holds = (block) =>
    heap.blockOf(heap.firstRowOf(block)) === block && heap.blockOf(heap.firstRowOf(block + 1) - 1) === block;
  expect(ordinals(heap.blocks).filter((block) => !holds(block))).toEqual([]);
});
