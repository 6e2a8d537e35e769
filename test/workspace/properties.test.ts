// What holds for any schema, query and settings.
import { expect, test } from "vitest";
import { generator, randomQuery, randomSchema } from "../random";
import { nodesOf, prediction } from "../script";

const SEEDS = Number(process.env.PROPERTY_SEEDS ?? 40);

function randomSettings({ pick }) {
  return {
    "scanlens.server": pick(["17", "18", "18", "19", "index-prefetch", "index-prefetch-2025"]),
    "scanlens.cache": pick(["cold", "cold", "indexes", "os", "warm", "40%"]),
    "scanlens.device": pick(["nvme", "hdd", "ebs-gp3", "aurora", "neon"]),
    io_method: pick(["sync", "worker", "io_uring"]),
    effective_io_concurrency: pick(["0", "1", "4", "16", "200"]),
    io_combine_limit: pick(["1", "4", "16"]),
    shared_buffers: pick(["1MB", "8MB", "128MB"]),
    work_mem: pick(["64kB", "4MB"]),
    debug_io_direct: pick(["", "", "data"]),
    min_parallel_table_scan_size: pick(["0", "8MB"]),
    parallel_setup_cost: pick(["0", "1000"]),
    [pick(["enable_seqscan", "enable_hashjoin", "enable_nestloop", "enable_bitmapscan", "enable_sort"])]: "off",
  };
}

const sum = (figures) => Object.values(figures).reduce((all, figure) => all + figure, 0);
const numbersIn = (value, path = "") =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, part]) => numbersIn(part, `${path}/${key}`))
    : typeof value === "number"
      ? [[path, value]]
      : [];

const seeds = Array.from({ length: SEEDS }, (_, seed) => seed + 1);
const CASES = [
  ...seeds.map((seed) => ({ seed, rows: 20_000, options: {} })),
  // Most of these are extrapolated.
  ...seeds.map((seed) => ({ seed, rows: 5_000_000, options: { workLimit: 1000, previewPatch: false } })),
];

test.for(CASES)("seed $seed, with $rows rows", ({ seed, rows, options }) => {
  const random = generator(seed);
  const schema = randomSchema(random, rows);
  const [sql, settings] = [`${schema.sql}\n${randomQuery(random, schema)}`, randomSettings(random)];
  const result = prediction(sql, settings, options);
  const { summary, buffers, servedFrom, timings, timeline, plan, explain } = result;
  const about = `${result.query} under ${JSON.stringify(settings)}`;

  // No figure is NaN, infinite or negative.
  expect(
    numbersIn(result).filter(([, figure]) => !(figure >= 0 && figure < Infinity)),
    about,
  ).toEqual([]);
  expect(JSON.stringify(result), about).not.toMatch(/NaN|Infinity|undefined/);

  // Each access is one hit or one read, of one node and from one place.
  const accesses = sum(Object.values(buffers).map(sum));
  expect(sum(servedFrom), about).toBeCloseTo(accesses, 3);
  expect(sum(plan.map(({ own }) => own.hits + own.reads)), about).toBeCloseTo(summary.hits + summary.reads, 3);
  expect(summary.hits + summary.reads, about).toBeLessThanOrEqual(accesses + 1e-6);

  // Pins and reads in flight stay within their limits.
  for (const node of nodesOf(explain.Plan).filter((each) => each["Prefetch Capacity"] > 0)) {
    expect(node["Max Prefetch Distance"], about).toBeLessThanOrEqual(node["Prefetch Capacity"]);
    const inFlight = Math.max(1, Number(settings.effective_io_concurrency));
    expect(node["Average I/Os In Progress"], about).toBeLessThanOrEqual(inFlight);
  }

  // Time runs forwards, and is all accounted for.
  expect(sum(timings), about).toBeCloseTo(summary.timeMs, 6);
  const times = [...timeline.map(({ timeMs }) => timeMs), summary.timeMs];
  expect(times, about).toEqual(times.toSorted((a, b) => a - b));

  expect(prediction(sql, settings, options), about).toEqual(result);
});
