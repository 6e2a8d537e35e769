import { stdout } from "node:process";
import { expect, test } from "vitest";
import { casesOf, score } from "./score";

/** A little below the figures of docs/accuracy.md, so that a worse model fails. */
test.for([
  {
    group: "scan",
    shares: { plan: 97, cost: 88, rows: 97, reads: 97, accesses: 97, calls: 97, requests: 96, wait: 91 },
    time: { median: 1.23, p90: 1.44 },
  },
  {
    group: "prefetch",
    shares: { plan: 97, cost: 96, rows: 97, reads: 97, accesses: 97, calls: 97, requests: 97, distance: 88, wait: 90 },
    time: { median: 1.26, p90: 1.65 },
  },
  {
    group: "query",
    shares: { plan: 97, joins: 97, cost: 78, rows: 97, reads: 97, accesses: 97, calls: 97, requests: 90, wait: 86 },
    time: { median: 1.24, p90: 1.5 },
  },
  {
    group: "scan",
    source: "dump",
    shares: { plan: 97, cost: 97, rows: 96, reads: 93, accesses: 82, calls: 93, requests: 92, wait: 88 },
    time: { median: 1.23, p90: 1.49 },
  },
  {
    group: "query",
    source: "dump",
    shares: { plan: 97, joins: 97, cost: 97, rows: 97, reads: 93, accesses: 86, calls: 93, requests: 86, wait: 86 },
    time: { median: 1.24, p90: 1.55 },
  },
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
