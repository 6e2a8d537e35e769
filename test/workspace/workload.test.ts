import { describe, expect, test } from "vitest";
import { residentShare } from "../../src/engine/postgres/settled-pool";
import { reportWorkload } from "../../src/workspace/workload/workload";
import { throughput } from "../../src/workspace/workload/throughput";
import { uniform } from "../../src/common/random";
import { change, changes } from "../script";

const SETUP = `
CREATE TABLE accounts (id int PRIMARY KEY, branch int, region int, filler text);
INSERT INTO accounts SELECT i, i % 50000, i % 7, repeat('a', 80) FROM generate_series(1, 500000) i;
CREATE INDEX idle ON accounts (region);
CREATE INDEX repeated ON accounts (id);
VACUUM ANALYZE;`;

const LOOKUP = "-- name: Lookup\nSELECT filler FROM accounts WHERE id = $1;";
const BRANCH = "-- name: Branch\nSELECT filler FROM accounts WHERE branch = $1;";

const reportOn = (sql, settings = {}, options = {}) =>
  reportWorkload(changes(SETUP, sql, { max_parallel_workers_per_gather: "0", ...settings }), {
    clients: 1,
    maxIndexBytes: 0,
    ...options,
  });

test("a mix that fits in shared buffers reads nothing once it has settled", () => {
  const { queries, hitRatio } = reportOn(`${LOOKUP} ${BRANCH}`);
  expect(queries.map(({ reads }) => Math.round(reads))).toEqual([0, 0]);
  expect(hitRatio).toBeCloseTo(1);
});

test("uniform lookups miss by the share of the blocks that do not fit, and the curve falls to nothing", () => {
  const { queries, curves } = reportOn(LOOKUP, { shared_buffers: "32MB" });
  expect(queries[0].reads).toBeGreaterThan(0.6);
  expect(queries[0].reads).toBeLessThan(1);
  const reads = curves.sharedBuffers.map((point) => point.reads);
  expect(reads).toEqual(reads.toSorted((a, b) => b - a));
  expect([reads[1], reads.at(-1)]).toEqual([expect.closeTo(queries[0].reads), expect.closeTo(0)]);
});

test("calls weigh the shares, and what cannot be predicted is named", () => {
  const { queries, leftOut } = reportOn(`-- scanlens: calls=1e6\n${LOOKUP}\n${BRANCH}\nSELECT * FROM missing;`);
  expect(queries).toMatchObject([
    { name: "Lookup", calls: 1e6 },
    { name: "Branch", calls: 1 },
  ]);
  expect(queries[0].shares.timeMs + queries[1].shares.timeMs).toBeCloseTo(1);
  expect(leftOut).toMatchObject([{ reason: expect.stringContaining("missing") }]);
});

test("a page that is changed often gets few images", () => {
  const update = "UPDATE accounts SET filler = 'b' WHERE id = $1";
  expect(reportOn(update).queries[0].walBytes).toBeLessThan(change(SETUP, update).writes.walBytes / 5);
});

describe("indexes", () => {
  const sqlOf = (sql, maxIndexBytes) => reportOn(sql, {}, { maxIndexBytes }).indexes.map((each) => each.sql);

  test("are added for the queries that they help, and dropped where they are idle", () => {
    const { indexes } = reportOn(`${LOOKUP} ${BRANCH}`, {}, { maxIndexBytes: undefined });
    expect(indexes).toMatchObject([
      { sql: "CREATE INDEX CONCURRENTLY ON accounts (branch);", helps: [{ name: "Branch" }] },
      { sql: "DROP INDEX CONCURRENTLY repeated;", reason: "Its keys begin those of accounts_pkey." },
      { sql: "DROP INDEX CONCURRENTLY idle;", reason: "No plan of this workload uses it." },
    ]);
  });

  test("are not added past the room for them, or where writes would lose more", () => {
    const inserts = "-- scanlens: calls=1000000\nINSERT INTO accounts VALUES ($1, $2, $3, $4);";
    expect(sqlOf(BRANCH, 100_000).join()).not.toContain("CREATE");
    expect(sqlOf(`${BRANCH}\n${inserts}`, 1e9).join()).not.toContain("CREATE");
  });
});

describe("scanlens.growth", () => {
  const readsOf = (growth) =>
    change(SETUP, "SELECT count(filler) FROM accounts", { "scanlens.growth": growth }).summary.reads;

  test("multiplies the rows of all tables, or of those named", () => {
    expect(readsOf("10x") / readsOf("1x")).toBeCloseTo(10, 1);
    expect(readsOf("2x, accounts=3x") / readsOf("others=5x")).toBeCloseTo(3, 1);
    expect(() => readsOf("ten")).toThrow("a factor such as 10x");
  });

  test("says that it ignores a name which no table has", () => {
    const { assumptions } = change(SETUP, "SELECT * FROM accounts", {
      "scanlens.growth": "acounts=5x, public.accounts=2x",
    });
    expect(assumptions.filter(({ text }) => text.includes("no table"))).toEqual([
      { text: "scanlens.growth names acounts, which is no table. It is ignored.", source: "scanlens.growth" },
    ]);
  });

  test("names the queries whose plan changes", () => {
    const early = "-- name: Early\nSELECT count(filler) FROM accounts WHERE id <= 450000;";
    const { queries } = reportOn(`${LOOKUP} ${early}`, { "scanlens.growth": "100x" });
    expect(queries.filter(({ growth }) => growth).map(({ name }) => name)).toEqual(["Early"]);
  });
});

test.each([0.1, 0.5, 1, 2])(
  "the share of the time that a block with %d requests a sweep stays agrees with a run of the clock",
  (requests) => {
    let draw = 0;
    const next = () => 1 - uniform(1, draw++);
    let [resident, absent] = [0, 0];
    while (resident < 2_000_000) {
      absent += 1 / requests;
      for (let count = 1; count >= 0; count--, resident++)
        for (let time = -Math.log(next()); time < requests; time -= Math.log(next())) count = Math.min(5, count + 1);
    }
    expect(residentShare(requests)).toBeCloseTo(resident / (resident + absent), 2);
  },
);

test("throughput grows with the clients up to what the busiest resource allows", () => {
  const at = (clients) => throughput(clients, 1000, [{ demandUs: 100 }, { demandUs: 10 }]);
  expect([at(1), at(1000)]).toEqual([expect.closeTo(1000), expect.closeTo(10_000, -1)]);
  expect(at(4)).toBeGreaterThan(3700);
});
