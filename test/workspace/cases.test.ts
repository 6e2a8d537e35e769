// Troubles that people have had in production, each as a small script in cases/.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { advise } from "../core";
import { isNear, predicted } from "../script";
import { benchOf } from "./compare/bench";

function caseOf(name, at = -1) {
  const bench = benchOf(readFileSync(`test/workspace/cases/${name}.sql`, "utf8"), at);
  const prediction = predicted(bench.query);
  return { ...prediction, says: prediction.explain.Diagnosis, advice: () => advise(bench) };
}

const remedy = ({ remedies }, kind) => remedies.find((each) => each.kind === kind);

test("an absent value reads the whole table, and an index that ends in the sort key a few pages", () => {
  const { summary, says, advice } = caseOf("absent-value");
  expect(summary).toMatchObject({ scan: "Index Scan Backward", target: "trend using trend_pkey", rows: 0 });
  expect(says).toContain("discards 1,000,000 rows to keep 0");
  const found = advice();
  expect(found.gambles[0].text).toMatch(/If the value is absent or lies at the far end/);
  expect(remedy(found, "index")).toMatchObject({ sql: expect.stringContaining("(item_id, module, id)") });
  expect(remedy(found, "index").after.reads).toBeLessThan(5);
});

test("two directions of equal cost skip none and nearly all of the rows, and an index on both columns none", () => {
  const [up, down] = [caseOf("far-end", 0), caseOf("far-end", 1)];
  expect(up.explain.Plan["Total Cost"]).toBe(down.explain.Plan["Total Cost"]);
  expect([up, down].map(({ plan }) => plan.at(-1).visitedRows)).toEqual([100, 950_100]);
  expect(down.says).toContain("discards 950,000 rows to keep 100");
  expect(remedy(down.advice(), "index").after.reads).toBeLessThan(10);

  const lucky = up.advice();
  expect(lucky.gambles[0].worst.reads).toBeGreaterThan(down.summary.reads);
  expect(remedy(lucky, "index").title).toBe("Add an index on records (tenant, updated_at), to end the gamble");
});

test("a deep OFFSET fetches all that it skips, and the keyset form does not", () => {
  const { says, advice } = caseOf("deep-offset");
  expect(says).toContain("OFFSET makes it fetch 401,000 rows to return 1,000");
  const [best] = advice().remedies;
  expect(best).toMatchObject({
    kind: "keyset",
    sql: expect.stringMatching(/AND id > \d{6}\s+ORDER BY id LIMIT 1000;/),
  });
  expect(best.after.reads).toBeLessThan(20);
});

// Run a second time, PostgreSQL 18 has 3,439 rows, as many heap fetches and 2,682 buffers.
test("an index-only scan of fresh rows fetches each from the heap, until they are vacuumed", () => {
  const { summary, plan, says, advice } = caseOf("heap-fetches");
  const { rows, visitedRows } = plan.at(-1);
  expect(summary.scan).toBe("Index Only Scan");
  expect(visitedRows).toBe(rows);
  expect(summary.reads + summary.hits).toSatisfy((buffers) => isNear(buffers, 2682));
  expect(says).toMatch(/Though index-only, it visits the heap .* not all-visible/);
  expect(remedy(advice(), "vacuum").after.reads).toBeLessThan(summary.reads / 20);
});

test("as many rows take a hundred times as long where each lies on a page of its own", () => {
  const [ordered, shuffled] = [caseOf("same-plan", 0), caseOf("same-plan", 1)];
  expect(shuffled.plan.at(-1).rows / ordered.plan.at(-1).rows).toBeCloseTo(1, 1);
  expect(shuffled.summary.timeMs / ordered.summary.timeMs).toBeGreaterThan(100);
  expect(ordered.servedFrom.readAhead).toBeGreaterThan(0.9 * ordered.summary.reads);
  expect(shuffled.says).toMatch(/IOPS limit\. EBS gp3 .* 1\.1 of the 55 rows from each of 4\d,\d{3} heap pages/);
});

test("on Aurora an index scan waits for each page, and a sequential scan is faster", () => {
  const { lens, says, advice } = caseOf("network-storage");
  expect(lens).toMatch(/ · Index Scan · [\d,]+ reads \(\d{3} MB\)/);
  expect(says).toMatch(/one block at a time.*waits about 1\.3 ms/);
  const rejected = remedy(advice(), "plan");
  expect(rejected.title).toContain("Parallel Seq Scan");
  expect(rejected.speedUp).toBeGreaterThan(4);
});

test("one series has a row on each page, is quick only when warm, and gains from CLUSTER", () => {
  const { summary, says, advice } = caseOf("one-series");
  expect(summary.costliest.scans).toBe(2);
  expect(says).toContain("It takes 1 of the 160 rows from each of");
  const found = advice();
  expect(found.warmMs).toBeLessThan(summary.timeMs / 100);
  expect(remedy(found, "cluster").sql).toMatch(/CLUSTER week_2 .*\nCLUSTER week_3 /);
  expect(remedy(found, "cluster").after.reads).toBeLessThan(summary.reads / 50);
});

test("a correlation near 1 hides page switches, which a bitmap scan avoids", () => {
  const { summary, says, advice } = caseOf("hidden-disorder");
  expect(summary.scan).toBe("Index Scan");
  expect(says).toMatch(/switches page 10\d,\d{3} times to read 14,\d{3} heap pages/);
  expect(remedy(advice(), "plan")).toMatchObject({ title: expect.stringContaining("Bitmap"), after: { hits: 0 } });
});

test("random uuids pin the visibility map for nearly every row", () => {
  const [serial, v7, v4] = [0, 1, 2].map((at) => caseOf("uuid-keys", at));
  expect(serial.buffers.index.hits).toBeLessThan(v7.buffers.index.hits);
  expect(v7.buffers.visibilityMap.hits).toBeLessThan(100);
  expect(v4.buffers).toMatchObject({ heap: { hits: 0 }, index: v7.buffers.index });
  expect(v4.buffers.visibilityMap.hits).toBeGreaterThan(1_000_000);
  expect(v4.says).toContain("of the hits are on the visibility map");
});

// PostgreSQL 18 has 5,042 buffers the first time, and 22 from then on.
test("an index scan passes the entries of dead rows, and shows no filtered rows", () => {
  const { summary, explain } = caseOf("dead-rows", -2);
  expect(explain.Plan.Plans[0]).toMatchObject({ "Rows Removed by Filter": 0, "Dead Index Entries Skipped": 5000 });
  expect([summary.rows, summary.reads]).toEqual([0, 22]);
});

test("dead rows cost a bitmap scan heap reads, and show as no filtered rows", () => {
  const { summary, says, explain, advice } = caseOf("dead-rows");
  expect(explain.Plan).toMatchObject({
    "Node Type": "Bitmap Heap Scan",
    "Actual Rows": 0,
    "Rows Removed by Filter": 0,
  });
  expect(summary.reads).toBeGreaterThan(5000);
  expect(says).toContain("visits 5,000 dead rows to return 0. They cost heap reads");
  expect(remedy(advice(), "vacuum").speedUp).toBeGreaterThan(10);
});

test("TOAST is read only for the columns that are used", () => {
  const [fields, plain] = [caseOf("toast", 0), caseOf("toast", 1)];
  expect(fields.says).toMatch(/Fetching 1,000 values from TOAST takes 6 buffers each/);
  expect(plain.says).not.toContain("TOAST");
  expect(fields.summary.reads).toBeGreaterThan(100 * plain.summary.reads);
});

test("a nested loop pays four buffers a row, and a covering index spares the heap", () => {
  const { says, heapMap, summary, advice } = caseOf("lookups");
  expect(says).toContain("nodes is scanned 2,000 times, at 4 buffers each");
  expect(heapMap).toMatchObject({ table: "nodes", accesses: 2000 });
  const covering = remedy(advice(), "covering index");
  expect(covering.sql).toContain("nodes (inode) INCLUDE (length)");
  expect(summary.reads - covering.after.reads).toBeGreaterThan(1800);
});
