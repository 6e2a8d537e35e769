import { describe, expect, test } from "vitest";
import { findBest, finished } from "../../../src/workspace";
import { READINGS, SCATTERED, benchOf, changing, comparison } from "./bench";

const bestOf = (text) => finished(findBest(benchOf(READINGS + text)));
const findingsOf = ({ findings }) => Object.fromEntries(findings.map((finding) => [finding.name, finding]));

describe("with scattered reads and a slow device", () => {
  const bench = benchOf(READINGS + SCATTERED);
  const best = finished(findBest(bench));
  const { scenario, result } = best.rows[1];

  test("nothing in the recommendation can be left out", () => {
    const fewer = scenario.changes.map((_, at) => ({ changes: scenario.changes.toSpliced(at, 1) }));
    for (const row of comparison(bench, fewer).rows) expect(row.result.timeMs).toBeGreaterThan(1.1 * result.timeMs);
  });

  test("the search is as fast as settings opened wide by hand, and the recommendation gets most of that", () => {
    const wide = changing({ io_method: "io_uring", effective_io_concurrency: "256", io_max_concurrency: "256" });
    const possible = comparison(bench, [wide]).rows[1].result.figures.speedup.value;
    expect(Math.max(...best.rows.map((row) => row.result.figures.speedup.value))).toBeGreaterThan(possible / 1.1);
    expect(result.figures.speedup.value).toBeGreaterThan((possible / 1.1) ** 0.8);
  });

  test("it says what each setting does, and what changing it takes", () => {
    expect(findingsOf(best)).toMatchObject({
      io_workers: { effect: "helps", need: "reload" },
      io_method: { effect: "helps", need: "restart" },
      effective_io_concurrency: { effect: "helps with others", need: "SET" },
      io_combine_limit: { effect: "changes nothing" },
    });
  });
});

test("where a reload gets what a restart would, the reload is recommended", () => {
  const { rows, verdict } = bestOf(`RESET scanlens.read_latency; SET scanlens.device = 'ebs-io2'; ${SCATTERED}`);
  expect(rows[1]).toMatchObject({ name: "Recommended", need: "reload", scenario: { changes: [["io_workers", "8"]] } });
  expect(verdict).toMatch(/^With 1 change, this query is .* faster\. That takes a reload, but no restart\.$/);
});

test("a lookup of one row has nothing to gain", () => {
  const best = bestOf("SELECT * FROM readings WHERE id = 4200");
  expect(best.verdict).toMatch(/^No I\/O setting/);
  expect(best.rows).toHaveLength(1);
  expect(findingsOf(best).effective_io_concurrency.effect).toBe("changes nothing");
});

test("on 17 it tries only what 17 has", () => {
  const best = bestOf(`SET scanlens.server = '17'; ${SCATTERED}`);
  expect(Object.keys(findingsOf(best))).not.toContain("io_method");
  expect(best.rows[1]).toMatchObject({ need: "SET", result: { verdict: "faster", warnings: [] } });
});

test("a query that cannot be predicted gets its reason, and no verdict", () => {
  const { rows, verdict } = bestOf("SELECT * FROM nowhere");
  expect([rows[0].result.reason, verdict]).toEqual([expect.stringContaining("nowhere"), undefined]);
});
