import { stdout } from "node:process";
import { expect, test } from "vitest";
import { casesOf, score } from "./score";

test.for([
  {
    group: "scan",
    shares: { plan: 95, rows: 95, reads: 95, accesses: 90, calls: 90, requests: 85, wait: 70 },
    time: { median: 1.25, p90: 1.8 },
  },
  {
    group: "prefetch",
    shares: { plan: 95, reads: 95, accesses: 90, calls: 85, requests: 80, distance: 80, wait: 65 },
    time: { median: 1.3, p90: 2 },
  },
  {
    group: "query",
    shares: { plan: 85, joins: 80, rows: 85, reads: 85, accesses: 80 },
    time: { median: 1.4, p90: 2.5 },
  },
  { group: "scan", source: "dump", shares: { plan: 97, cost: 90, reads: 75 }, time: { median: 1.35, p90: 3 } },
  { group: "query", source: "dump", shares: { plan: 85, joins: 80, cost: 70, reads: 65 }, time: { median: 1.5 } },
])("the $group cases meet their targets (%#)", ({ group, source = "script", shares, time }, { skip }) => {
  const cases = casesOf(group, source);
  skip(cases.length === 0, "the recording has none");
  const result = score(cases);
  stdout.write(
    `${group} from ${source}: ${JSON.stringify(result, (_, value) => (typeof value === "number" ? +value.toFixed(2) : value))}\n`,
  );
  for (const [measure, least] of Object.entries(shares))
    if (!process.env.GROUND_TRUTH || measure in result.shares)
      expect.soft(result.shares[measure], measure).toBeGreaterThanOrEqual(least);
  for (const [rank, most] of Object.entries(time)) expect.soft(result.time[rank], rank).toBeLessThanOrEqual(most);
});
