/** What EXPLAIN does not show, and so the recording cannot check. */
import { describe, expect, test } from "vitest";
import { countOperators } from "../../src/planner/cost";
import { DEFAULT_SETTINGS } from "../../src/settings/settings";
import { Unsupported } from "../../src/common/unsupported";
import { outline, planned, readRecording } from "./rig";

const { catalog, cases } = readRecording();
const plan = (sql, settings = undefined) => planned(catalog, sql, settings);
const scanOf = (node) => ((node.input ?? node.bitmap) ? scanOf(node.input ?? node.bitmap) : node);

describe("scan keys", () => {
  test.each([
    ["orders where 5 > id", [{ key: 0, kind: "bound", operator: "<", value: 5 }]],
    ["orders where id = 7 or id = 5", [{ key: 0, kind: "equal", values: [7, 5] }]],
    ["orders where id < 100 or id < 200", [{ key: 0, kind: "bound", operator: "<", value: 200 }]],
    ["orders where mood is null", [{ key: 0, kind: "null", negated: false }]],
    ["orders where not paid", [{ key: 0, kind: "equal", values: [false] }]],
    [
      "orders where note like 'abc%'",
      [
        { operator: ">=", value: "abc" },
        { operator: "<", value: "abd" },
      ],
    ],
    [
      "lines where line = 1 and parent = 9",
      [
        { key: 0, values: [9] },
        { key: 1, values: [1] },
      ],
    ],
    ["lines where (parent, line) < (9, 1)", [{ key: 0, kind: "row", operator: "<", values: [9, 1] }]],
    ["lines where (parent, line, label) < (9, 1, 'a')", [{ key: 0, kind: "row", operator: "<=", values: [9, 1] }]],
  ])("%s", (from, keys) => {
    expect(scanOf(plan(`select * from ${from}`).plan).scanKeys).toMatchObject(keys);
  });
});

test("a sort under LIMIT keeps only the rows that are needed", () => {
  expect(plan("select * from orders order by weight limit 10 offset 5").plan).toMatchObject({
    offset: 5,
    count: 10,
    input: { bound: 15 },
  });
  const { plan: unbounded } = plan("select * from orders order by weight offset 5");
  expect([unbounded.count, unbounded.input.bound]).toEqual([Infinity, undefined]);
});

test("parameters are planned with their values", () => {
  const parameter = (name) => ({ kind: "number", text: name === "$1" ? "42" : "3" });
  const { plan: limited } = planned(
    catalog,
    "select * from orders where id = $1 limit $2",
    DEFAULT_SETTINGS,
    parameter,
  );
  expect(limited).toMatchObject({ count: 3, input: { scanKeys: [{ values: [42] }] } });
});

test("operators are counted for each row", () => {
  const count = (where) => countOperators(plan(`select * from orders where ${where}`).plan.filter);
  const conditions = [
    "weight is not null",
    "weight * 2 > 1",
    "weight in (1, 2, 3)",
    "weight in (1, 2, 3, 4, 5, 6, 7, 8, 9)",
  ];
  expect(conditions.map(count)).toEqual([0, 2, 1.5, 2]);
});

describe("rejected plans", () => {
  test("each is what the server picks when the better ones are switched off", () => {
    const [bitmap, sequential] = plan("select * from orders where id = 5").rejected();
    const recorded = cases.find(({ sql, settings }) => sql.endsWith("where id = 5") && !settings.enable_indexscan);
    expect(outline(bitmap)[0][0]).toBe(recorded.plan[0][0]);
    expect(bitmap.totalCost).toBeCloseTo(recorded.plan[0][2], 1);
    expect(sequential.type).toBe("Seq Scan");
  });

  test("they are whole plans", () => {
    const { rejected } = plan("select * from orders order by id limit 5");
    expect(rejected().map((each) => outline(each).map(([title]) => title))).toEqual([["Limit", "Sort", "Seq Scan"]]);
  });

  test("there is one for each other way to scan, cheapest first", () => {
    const { plan: chosen, rejected } = plan("select * from orders where id < 9 and total < 5 and customer = 1");
    const costs = [chosen, ...rejected()].map(({ totalCost }) => totalCost);
    expect(costs).toEqual(costs.toSorted((a, b) => a - b));
    expect([chosen, ...rejected()].map((each) => outline(each)[0][0])).toEqual(
      expect.arrayContaining(["Index Scan orders_pkey", "Index Scan orders_total", "Bitmap Heap Scan", "Seq Scan"]),
    );
  });
});

test.each([
  ["select missing from orders", 'column "missing" does not exist'],
  ["select x.* from orders", 'missing FROM-clause entry for table "x"'],
  ["select note, count(*) from orders", '"orders.note" must appear in the GROUP BY'],
  ["select * from orders where count(*) > 1", "not allowed in WHERE"],
  ["select count(*) from orders group by 1", "not allowed in GROUP BY"],
  ["select id from orders order by 2", "position 2 is not in select list"],
  ["select id as x, note as x from orders order by x", "ambiguous"],
  ["select distinct id from orders order by note", "must appear in select list"],
  ["select * from orders limit -1", "must not be negative"],
  ["select * from orders limit id", "only with a constant"],
])("%s is refused", (sql, reason) => {
  expect(() => plan(sql)).toThrow(Unsupported);
  expect(() => plan(sql)).toThrow(reason);
});

test("a UNION is expected to have all the rows of its arms", () => {
  const arms = (operator) =>
    plan(`select id from orders where id < 900 ${operator} select parent from lines`).plan.rows;
  expect(arms("union")).toBe(arms("union all"));
});
