import { describe, expect, test } from "vitest";
import { predict } from "../core";
import { Cancelled, countKeptBytes, countWork, OverBudget, withBudget, workOf } from "../../src/common/work";
import { predicted, read } from "../script";
import { partitioned, tenantJoin } from "../stalls";

/** Each spends its first million steps in one stage. */
const STAGES = {
  describing: `${partitioned({ range: 300 })} SELECT * FROM e`,
  planning: tenantJoin(6).replace(/^/, [0, 1, 2, 3, 4, 5].map((at) => `-- scanlens: t${at} rows=50\n`).join("")),
  simulating: `CREATE TABLE t (id int PRIMARY KEY, s text); SET enable_seqscan = off; SELECT * FROM t ORDER BY id`,
};

const lastQuery = (script) => read(script).queries.at(-1);

describe.for(Object.keys(STAGES))("while %s", (stage) => {
  test("the budget ends the query, and leaves nothing half built", () => {
    const query = lastQuery(STAGES[stage]);
    for (const maxWork of [10_000, 100_000, 500_000])
      expect(predict(query, { maxWork })).toEqual({
        kind: "unsupported",
        reason: `predicting it takes more work than the limit of ${maxWork.toLocaleString("en-US")} steps`,
      });
    expect(predicted(query).explain).toEqual(predicted(lastQuery(STAGES[stage])).explain);
  }, 60_000);

  test("a cancel is answered at the next poll", () => {
    let polls = 0;
    expect(predict(lastQuery(STAGES[stage]), { cancelled: () => ++polls > 10 })).toEqual({ kind: "cancelled" });
    expect(polls).toBe(11);
  });
});

test("the next query has a budget of its own", () => {
  const { queries } = read(`${STAGES.simulating}; SELECT * FROM t WHERE id = 1`);
  expect(queries.map((query) => predict(query, { maxWork: 500_000 }).kind)).toEqual(["unsupported", "predicted"]);
});

test("a table that is over the budget is not replaced by a guess", () => {
  const query = lastQuery(
    "CREATE TABLE t AS SELECT (i::bigint * i) % 1009 AS a FROM generate_series(1, 100000) i; TABLE t",
  );
  expect(predict(query, { maxWork: 1000 }).reason).toMatch(/more work/);
  expect(JSON.stringify(predicted(query).assumptions)).not.toMatch(/more work/);
});

test("a condition that doubles in each view ends at the limit of memory", () => {
  const views = Array.from(
    { length: 40 },
    (_, at) => `CREATE VIEW v${at + 1} AS SELECT k, b AND k > ${at} OR NOT b AND k < ${at} AS b FROM v${at};`,
  );
  expect(predict(lastQuery(`CREATE TABLE v0 (k int, b bool); ${views.join("")} SELECT * FROM v40 WHERE b`))).toEqual({
    kind: "unsupported",
    reason: "predicting it takes more memory than the limit of 256 MB",
  });
}, 60_000);

test("random parameters are drawn less often where planning is dear", () => {
  const drawsOf = (script) => /means of (\d+) runs/.exec(JSON.stringify(predicted(lastQuery(script)).assumptions))?.[1];
  const set = "\\set id random(1, 1000)\n";
  expect(drawsOf(`${set}${tenantJoin(2)} WHERE t0.id = :id`)).toBe("100");
  expect(Number(drawsOf(`${set}${tenantJoin(6)} WHERE t0.id = :id`) ?? 1)).toBeLessThanOrEqual(20);
}, 60_000);

describe("a budget", () => {
  test("adds up what is kept", () => {
    const keep = (times) => withBudget({}, () => Array.from({ length: times }, () => countKeptBytes(100 * 2 ** 20)));
    expect(keep(2)).toHaveLength(2);
    expect(() => keep(3)).toThrow(OverBudget);
  });

  test("within another is cancelled with it, and is not charged to it", () => {
    expect(() => withBudget({ cancelled: () => true }, () => withBudget({}, () => countWork(1)))).toThrow(Cancelled);
    expect(workOf(() => withBudget({}, () => countWork(5)))).toBe(0);
    expect(workOf(() => countWork(5))).toBe(5);
  });
});
