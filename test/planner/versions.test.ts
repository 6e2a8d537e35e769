// The planner of PostgreSQL 19, of which no server is at hand. test/cases checks the older ones against real servers.
import { expect, test } from "vitest";
import { nodesOf, prediction } from "../script";

const SCHEMA = `
CREATE TABLE shop (id int PRIMARY KEY, region int, owner int);
INSERT INTO shop SELECT i, i % 10, i FROM generate_series(1, 1000) i;
CREATE TABLE sale (id int PRIMARY KEY, shop int NOT NULL, clerk int, amount int);
INSERT INTO sale SELECT i, 1 + i % 800, i % 700, i % 97 FROM generate_series(1, 200000) i;
ANALYZE;
SET max_parallel_workers_per_gather = 0;`;

const planOn = (server, sql) => prediction(SCHEMA + sql, { "scanlens.server": server }).explain.Plan;

test.each([
  ["id NOT IN (SELECT shop FROM sale)", true],
  ["id NOT IN (SELECT clerk FROM sale WHERE clerk > 0)", true],
  ["id NOT IN (SELECT clerk FROM sale)", false],
  ["owner NOT IN (SELECT shop FROM sale)", false],
  ["id NOT IN (SELECT sale.shop FROM shop s LEFT JOIN sale ON sale.id = s.id)", false],
])("%s is an anti join on 19: %s", (condition, isJoined) => {
  const [old, plan] = ["18", "19"].map((server) => planOn(server, `SELECT * FROM shop WHERE ${condition}`));
  expect([old, plan].map((each) => /Anti/.test(each["Join Type"]))).toEqual([false, isJoined]);
  expect(plan["Actual Rows"]).toBe(old["Actual Rows"]);
});

const JOINED = "FROM sale JOIN shop ON shop.id = sale.shop";

test.each([
  [`SELECT region, sum(amount), count(*) ${JOINED} WHERE clerk < 600 GROUP BY region ORDER BY 2`, 2],
  [`SET enable_eager_aggregate = off; SELECT region, sum(amount) ${JOINED} GROUP BY region`, 1],
  [`SET min_eager_agg_group_size = 300; SELECT region, sum(amount) ${JOINED} GROUP BY region`, 1],
  [`SELECT region, count(DISTINCT amount) ${JOINED} GROUP BY region`, 1],
  [`SELECT region, sum(amount + owner) ${JOINED} GROUP BY region`, 1],
])("%s is grouped in %i steps on 19", (sql, steps) => {
  const plan = planOn("19", sql);
  expect(nodesOf(plan).filter((node) => node["Node Type"] === "Aggregate")).toHaveLength(steps);
  expect(plan["Actual Rows"]).toBe(10);
});

test("19 says that a scan may set the visibility map", () => {
  const sql = `${SCHEMA} SET enable_bitmapscan = off; SELECT id FROM sale WHERE id < 100`;
  const says = (server) =>
    /mark it as all-visible/.test(prediction(sql, { "scanlens.server": server }).explain.Assumptions);
  expect(["18", "19"].map(says)).toEqual([false, true]);
});
