// Konstantin Knizhnik's experiments on pgsql-hackers, December 2025: the first rows of an index, one row to a page.
import { stdout } from "node:process";
import { afterAll, describe, expect, test } from "vitest";
import { predict } from "../core";
import { resolveDevice } from "../../src/settings/device";
import { settingsFrom } from "../../src/settings/settings";
import { read } from "../script";

const LIMITS = [1, 2, 4, 8, 16, 32, 100, 1000];

const { queries } = read(
  `CREATE TABLE t (pk integer, sk integer, payload text DEFAULT repeat('x', 1000)) WITH (fillfactor = 10);
  INSERT INTO t VALUES (generate_series(1, 10000000), random() * 10000000);
  CREATE INDEX ON t (sk);
  VACUUM ANALYZE t;
  \\set sk random(1, 10000000)
  ${LIMITS.map((limit) => `SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT ${limit};`).join("\n")}`,
  { "scanlens.cache": "indexes", "scanlens.read_latency": "68us", "scanlens.worker_handoff": "90us" },
);

const PATCH = { "scanlens.server": "index-prefetch-2025" };
const ALWAYS = { ...PATCH, "scanlens.prefetch_start": "always" };
const predictions = new Map();

function predicted(limit, changes = {}) {
  const key = `LIMIT ${limit} ${JSON.stringify(changes)}`;
  if (!predictions.has(key)) {
    const query = queries[LIMITS.indexOf(limit)];
    const settings = settingsFrom([...query.assignments, ...Object.entries(changes)]);
    const changed = { ...query, settings, device: resolveDevice(settings, () => "") };
    predictions.set(key, predict(changed, { runs: 400, previewPatch: false }).prediction);
  }
  return predictions.get(key);
}

const tps = (limit, changes) => predicted(limit, changes).benchmark.tps;
const speedUp = (limit, changes) => tps(limit, changes) / tps(limit);

// The figures of docs/servers.md.
afterAll(() => {
  for (const [key, { benchmark }] of predictions) stdout.write(`${key}: ${benchmark.tps.toFixed(0)} tps\n`);
});

test.for([
  { limit: 1, concurrency: 10, least: 0.9, most: 1.05 },
  { limit: 100, concurrency: 10, least: 0.95, most: 1.25 },
  { limit: 1000, concurrency: 10, least: 1.7, most: 2.6 },
  { limit: 1000, concurrency: 0, least: 0.9, most: 1.1 },
])("at concurrency $concurrency the patch speeds LIMIT $limit up $least to $most times", (each) => {
  const factor = speedUp(each.limit, { ...PATCH, effective_io_concurrency: String(each.concurrency) });
  expect(factor).toBeGreaterThanOrEqual(each.least);
  expect(factor).toBeLessThanOrEqual(each.most);
});

test("a quicker hand-off brings LIMIT 1000 nearer to the published gain", () => {
  const changes = { ...PATCH, effective_io_concurrency: "10" };
  expect(speedUp(1000, { ...changes, "scanlens.worker_handoff": "30us" })).toBeGreaterThan(speedUp(1000, changes));
});

test("the lens says why the small limits gain nothing", () => {
  const changes = { ...PATCH, effective_io_concurrency: "10" };
  expect(predicted(1, changes).lens).toContain("no prefetch (ends within the first leaf page)");
  expect(predicted(100, changes).lens).toMatch(/prefetch distance \d+ in 2\d% of runs/);
});

describe("starting at once", () => {
  test.for(["10", "16"])("at concurrency %s makes LIMIT 1 3 to 5.5 times slower, and LIMIT 32 faster", (eic) => {
    const changes = { ...ALWAYS, effective_io_concurrency: eic };
    expect(1 / speedUp(1, changes)).toBeGreaterThanOrEqual(3);
    expect(1 / speedUp(1, changes)).toBeLessThanOrEqual(5.5);
    expect(speedUp(32, changes)).toBeGreaterThan(1);
  });

  test("gains more, the larger the limit", () => {
    const factors = [1, 2, 4, 8, 16, 32].map((limit) => speedUp(limit, ALWAYS));
    expect(factors.at(0)).toBeLessThan(factors.at(3));
    expect(factors.at(3)).toBeLessThan(factors.at(-1));
  });

  test("with a hand-off of 30 µs, comes within a quarter of the published rates", () => {
    const published = { 1: 3146, 2: 2463, 4: 1334, 8: 1166, 16: 947, 32: 687 };
    for (const [limit, rate] of Object.entries(published))
      expect(tps(Number(limit), { ...ALWAYS, "scanlens.worker_handoff": "30us" }) / rate).toBeGreaterThan(0.75);
  });

  test("still slows LIMIT 1 down without workers, because of the reads that it wastes", () => {
    for (const io_method of ["sync", "io_uring"]) {
      expect(speedUp(1, { ...ALWAYS, io_method })).toBeGreaterThan(speedUp(1, ALWAYS));
      expect(speedUp(1, { ...ALWAYS, io_method })).toBeLessThan(0.6);
      expect(predicted(1, { ...ALWAYS, io_method }).prefetch.unusedBlocks).toBeCloseTo(2);
    }
  });

  test("costs v33 next to nothing under sync, since it drops the reads that it had put off", () => {
    expect(speedUp(1, { ...ALWAYS, "scanlens.server": "index-prefetch", io_method: "sync" })).toBeGreaterThan(0.8);
  });
});

test("with everything cached, the starting rule changes LIMIT 100 by under 5%", () => {
  const rates = ["second-leaf", "block-switches", "items", "reads", "always"].map((rule) =>
    tps(100, { ...PATCH, "scanlens.cache": "warm", "scanlens.prefetch_start": rule }),
  );
  expect(Math.max(...rates) / Math.min(...rates)).toBeLessThan(1.05);
});
