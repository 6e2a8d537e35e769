// Predictions against what PostgreSQL 18 did in databases that have been lived in. record.mjs has the method.
import { env } from "node:process";
import { expect, test } from "vitest";
import { predict } from "../core";
import { read } from "../script";
import { figuresOf, readsOf, textOf } from "./workload.mjs";

const SETTINGS = { max_parallel_workers_per_gather: "0", "scanlens.cache": "os" };
const REPORTS = ["bursty-tenants", "correlated", "queue-at-end", "queue-dead"];

/** Small counts differ by a block or two for many reasons, so 20 is added to both. */
const areWithin = (factor, a, b) => Math.max(a, b) + 20 <= factor * (Math.min(a, b) + 20);

const MEASURES = {
  plan: (ours, real) => ours.scans === real.scans,
  rows: (ours, real) => areWithin(1.25, ours.rows, real.rows),
  reads: (ours, real) => areWithin(1.25, ours.reads, real.reads),
  accesses: (ours, real) => areWithin(1.25, ours.reads + ours.hits, real.reads + real.hits),
  range: ({ range: [low, high] }, { reads }) => low + 20 <= 1.25 * (reads + 20) && reads + 20 <= 1.25 * (high + 20),
  tight: ({ range }) => areWithin(2, ...range),
};

function casesOf(workload, source) {
  const reads = readsOf(workload);
  const recorded = JSON.parse(textOf(workload, "recorded.json"));
  const { queries } = read([textOf(workload, source), ...reads.map(({ sql }) => sql)].join("\n"), SETTINGS);
  return queries.slice(-reads.length).map((query, at) => {
    const { name } = reads[at];
    const { prediction, reason } = predict(query, { previewPatch: false });
    if (!prediction) throw new Error(`${workload}/${name} was not predicted: ${reason}`);
    const figures = figuresOf(prediction.explain);
    const range = prediction.explain["Read Blocks Range"] ?? [figures.reads, figures.reads];
    return { name: `${workload}/${name}`, ours: { ...figures, range }, real: recorded[name] };
  });
}

/** Each gate is the least percentage of the cases in which a measure holds. */
test.for([
  ["the tracker", "snapshot.sql", ["tracker"], { plan: 100, rows: 85, reads: 95, accesses: 80, range: 100, tight: 85 }],
  ["clustered and dead rows", "snapshot.sql", REPORTS, { plan: 100, reads: 100, range: 100, tight: 100 }],
  [
    "clustered and dead rows",
    "setup.sql",
    [...REPORTS, "script-writes"],
    { plan: 100, reads: 100, range: 100, tight: 100 },
  ],
  [
    "updates, deletes and vacuums",
    "setup.sql",
    ["script-ageing"],
    { plan: 100, rows: 100, reads: 100, accesses: 100, range: 100, tight: 100 },
  ],
])("%s, from %s", ([, source, workloads, gates]) => {
  const cases = workloads.flatMap((workload) => casesOf(workload, source));
  for (const [measure, gate] of Object.entries(gates)) {
    const misses = cases.filter(({ ours, real }) => !MEASURES[measure](ours, real));
    const percent = 100 * (1 - misses.length / cases.length);
    const lines = misses.map(({ name, ours, real }) => `${name}: ${JSON.stringify(ours)}, not ${JSON.stringify(real)}`);
    const report = [`${measure} holds in ${percent.toFixed(0)}% of ${cases.length} cases`, ...lines].join("\n");
    if (env.SHOW_MISSES) console.log(report);
    expect.soft(percent, report).toBeGreaterThanOrEqual(gate);
  }
});
