// Work is counted, never timed: a query that takes more than its `maxWork` is not predicted.
import { describe, expect, test } from "vitest";
import { accessesOf, isNear, nodesOf, predicted, prediction, read, tableOf } from "../script";
import { COMPOSITE_KEY, JOIN_ON_SUBQUERY, partitioned, stackedViews, tenantJoin, tenantLookups } from "../stalls";

const MILLION = 1_000_000;

const planWithin = (maxWork, script) => prediction(script, {}, { maxWork, previewPatch: false }).explain.Plan;
const nodesOfType = (plan, type) => nodesOf(plan).filter((node) => node["Node Type"] === type);
const scansIn = (plan) => nodesOf(plan).filter((node) => node["Relation Name"]);

describe("stacked views", () => {
  test("cost what they do on a server", () => {
    const plan = planWithin(MILLION, `${stackedViews(12)} SELECT * FROM v WHERE id = 5`);
    expect(plan).toMatchObject({ "Total Cost": 1337.04, "Shared Read Blocks": 4 });
  });

  test("sixty deep are still a lookup", () => {
    expect(planWithin(MILLION, `${stackedViews(60)} SELECT * FROM v WHERE id = 5`)["Shared Read Blocks"]).toBe(4);
  });

  test("say so where a server would run out of memory", () => {
    const { assumptions } = prediction(`${stackedViews(20)} SELECT * FROM v WHERE id = 5`, {}, { maxWork: MILLION });
    expect(assumptions.map(({ text }) => text).join()).toContain("3,500,000,000 operators");
  });

  test.for([
    ["SELECT * FROM v WHERE k = 100 AND id <= 2000", 10],
    ["SELECT k FROM v WHERE id <= 2000 GROUP BY k", 171],
    ["SELECT * FROM v ORDER BY k LIMIT 5", 5],
  ])("thirty deep: %s", ([query, rows]) => {
    const plan = planWithin(40 * MILLION, `${stackedViews(30)} ${query}`);
    expect(isNear(plan["Actual Rows"], rows, 0.2), `${plan["Actual Rows"]} rows`).toBe(true);
  });

  test("that are not flattened compute each column once", () => {
    const script = `${stackedViews(20).replaceAll(/( FROM v\d+);/g, "$1 OFFSET 1;")} SELECT * FROM v WHERE k > 9`;
    expect(prediction(script, {}, { maxWork: 40 * MILLION }).summary.timeMs).toBeLessThan(10_000);
  });
});

describe("joins on a key and a tenant", () => {
  test("keep one row in 200", () => {
    const [join] = nodesOfType(planWithin(25 * MILLION, tenantJoin(5)), "Hash Join");
    expect(isNear(join["Actual Rows"] * join["Actual Loops"], 5000, 0.2)).toBe(true);
  });

  test("sort each side of a merge join by its own key, and stop at the last", () => {
    const plan = planWithin(25 * MILLION, `SET enable_nestloop = off; ${tenantJoin(3)}`);
    expect(nodesOfType(plan, "Sort").map((sort) => sort["Sort Key"])).toEqual([["t1.f"]]);
    expect(nodesOfType(plan, "Index Scan")[0]["Actual Rows"]).toBeLessThan(500);
  });

  test("of eight tables", () => {
    expect(scansIn(planWithin(70 * MILLION, tenantJoin(8)))).toHaveLength(8);
  }, 120_000);
});

describe("keys of several columns", () => {
  test("a long loop's Memoize misses each key about once", () => {
    const query =
      "UPDATE repo SET prov_id = prov.id FROM prov WHERE repo.prov = prov.name AND repo.project = prov.project";
    const [memoize] = nodesOfType(planWithin(25 * MILLION, `${COMPOSITE_KEY} ${query}`), "Memoize");
    expect(memoize["Cache Misses"] / (200 * 200)).toBeGreaterThan(0.5);
    expect(memoize["Cache Misses"] / (200 * 200)).toBeLessThan(2);
  });

  test("a skip scan in a loop sorts each group once", () => {
    const scan = scansIn(planWithin(10 * MILLION, JOIN_ON_SUBQUERY)).find((each) => each["Relation Name"] === "link");
    expect(isNear(scan["Index Searches"], 10 * 500)).toBe(true);
  });

  test("lookups in an index of 10,000 large groups sort none", () => {
    const script = tenantLookups(1e8, "SELECT note FROM wanted JOIN item USING (tenant, code)");
    expect(accessesOf(planWithin(50 * MILLION, script))).toBeGreaterThan(40_000 * 4);
  });

  test("such a group holds the same rows, walked or listed", () => {
    const [{ btree }] = tableOf(tenantLookups(3e6, "SELECT 1"), "item").indexes;
    const listed = btree.rowsBetween(btree.locate([7], false), btree.locate([7], true));
    const codes = listed.map(btree.keys[1].valueAt);
    const walk = (code) => btree.rowsBetween(btree.locate([7, code], false), btree.locate([7, code], true));
    expect(listed).toHaveLength(300);
    expect(codes).toEqual(codes.toSorted());
    expect([...new Set(codes)].flatMap(walk)).toEqual(listed);
  });
});

describe("a thousand partitions", () => {
  const LOAD = `INSERT INTO e SELECT i, date '2010-01-01' + i / 1000, i % 1000 FROM generate_series(0, 999999) i;`;

  test.for([
    [{ range: 1000 }, "at = '2010-01-05'", 1],
    [{ list: 1000 }, "k IN (5, 7)", 2],
    [{ hash: 1000 }, "id = 5", 1],
    [{ range: 100, hash: 10 }, "id = 5 AND at < '2010-01-04'", 3],
  ])("%o WHERE %s describes only what is left", ([levels, condition, left]) => {
    expect(scansIn(planWithin(MILLION, `${partitioned(levels)} SELECT * FROM e WHERE ${condition}`))).toHaveLength(
      left,
    );
  });

  test("none pruned", () => {
    const { queries } = read(`${partitioned({ range: 1000 })} ${LOAD} SELECT * FROM e; SELECT k FROM e GROUP BY k`);
    const [all, groups] = queries.slice(-2).map((query) => predicted(query, { maxWork: 60 * MILLION }).explain.Plan);
    expect(scansIn(all)).toHaveLength(1000);
    expect(all).toMatchObject({ "Actual Rows": MILLION, "Shared Read Blocks": 6000 });
    expect(isNear(groups["Actual Rows"], 1000)).toBe(true);
  }, 120_000);

  test("a load is hashed once for them all", () => {
    const plan = planWithin(40 * MILLION, `${partitioned({ hash: 1000 })} ${LOAD} SELECT * FROM e_7`);
    expect(isNear(plan["Actual Rows"], 1000, 0.15)).toBe(true);
  });
});

test("a join on the partition key finds each row in one partition", () => {
  const script = `${partitioned({ range: 50 })}
    CREATE TABLE d AS SELECT date '2010-01-01' + i AS at FROM generate_series(0, 4) i; ANALYZE d;
    SET enable_nestloop = off; SELECT * FROM d JOIN e USING (at)`;
  expect(planWithin(10 * MILLION, script)["Actual Rows"]).toBe(5 * 20_000);
});
