/** Fits a device profile to the JSON output of fio. docs/devices.md gives the job to run. */
import * as v from "valibot";
import { SettingError } from "./error";
import { BLOCK_BYTES, fileName, TYPICAL_SUBMIT_US, type DeviceProfile, type JsonObject } from "./profile";

const positive = v.pipe(v.number(), v.finite(), v.gtValue(0));
const Latency = v.object({ mean: positive });
const Options = v.fallback(v.record(v.string(), v.unknown()), {});
const Reads = v.object({
  iops: positive,
  bw_bytes: positive,
  lat_ns: Latency,
  slat_ns: v.fallback(v.optional(Latency), undefined),
});

/** A job that read nothing has no `read`. It is kept, because it disturbs the jobs that ran beside it. */
const Job = v.object({
  groupid: v.optional(v.unknown()),
  "job options": Options,
  read: v.fallback(v.optional(Reads), undefined),
  write: v.fallback(v.optional(Reads), undefined),
});
type Job = v.InferOutput<typeof Job>;

const FioOutput = v.object({
  "global options": Options,
  jobs: v.fallback(v.array(v.fallback(Job, { "job options": {} })), []),
});

interface Run {
  random: boolean;
  depth: number;
  requestBytes: number;
  iops: number;
  latencyUs: number;
  /** Synchronous engines do not report it. */
  submitUs: number | undefined;
}

/** Rates within a tenth of each other are the same but for noise. */
const SAME_RATE = 0.9;
/** As on EBS. fio shows that requests merge, but not how far: the throughput cap is met first. */
const TYPICAL_MERGED_KB = 256;

export function fitFio(json: JsonObject, path: string): DeviceProfile {
  const { "global options": globalOptions, jobs } = v.parse(FioOutput, json);
  const runs = groupsOf(jobs).flatMap((group) => together(group.map((job) => readRun(globalOptions, job))) ?? []);
  const small = ofOneSize(runs.filter((run) => run.random && run.requestBytes <= 2 * BLOCK_BYTES));
  const large = runs.filter((run) => !run.random && run.requestBytes >= 8 * BLOCK_BYTES);
  const single = required(small, (run) => run.depth === 1, "rw=randread, bs=8k and iodepth=1");
  const streaming = required(large, (run) => run.depth === 1, "rw=read, bs=128k and iodepth=1");
  required(small, (run) => run.depth > 1, "rw=randread, bs=8k and a numjobs or an iodepth above 1");
  const randomIops = Math.max(...small.map((run) => run.iops));
  const outpaces = (run: Run): boolean => !run.random && SAME_RATE * run.iops > randomIops;
  const seeks = streaming.latencyUs <= single.latencyUs && large.some(outpaces);
  const maxMbPerSecond = Math.max(...runs.map((run) => (run.iops * run.requestBytes) / 1e6));
  const submitTimes = small.flatMap((run) => run.submitUs ?? []);
  return {
    label: fileName(path),
    source: `fitted to the fio results in ${fileName(path)}`,
    // Without a deep job of large reads, the throughput cap is only a lower bound.
    estimate: !runs.some((run) => run.depth > 1 && run.requestBytes >= 8 * BLOCK_BYTES),
    pageCache: true,
    readLatencyUs: single.latencyUs,
    ...fitTransfer(single, streaming, maxMbPerSecond),
    ...fitQueueing(single, small, seeks),
    // Neighbouring requests get past the cap that holds random ones.
    maxMergedKb: !seeks && runs.some(outpaces) ? TYPICAL_MERGED_KB : undefined,
    maxMbPerSecond,
    maxRequestKb: Infinity,
    submitUs: submitTimes.length > 0 ? Math.min(...submitTimes) : TYPICAL_SUBMIT_US,
    ...fitWrites(globalOptions, jobs),
  };
}

/** From sequential writes: large ones for the rate, and single blocks that are each flushed for the latency. */
function fitWrites(
  globalOptions: JsonObject,
  jobs: readonly Job[],
): Pick<DeviceProfile, "writeMbPerSecond" | "flushLatencyUs"> {
  const runs = jobs.flatMap(({ "job options": jobOptions, write }) => {
    const { rw, direct, fdatasync } = { ...globalOptions, ...jobOptions };
    return write && rw === "write" && direct === "1" ? { ...write, isFlushed: fdatasync === "1" } : [];
  });
  const [flushed, large] = [
    runs.find((run) => run.isFlushed),
    runs.find((run) => run.bw_bytes / run.iops >= 8 * BLOCK_BYTES),
  ];
  return {
    ...(large && { writeMbPerSecond: large.bw_bytes / 1e6 }),
    ...(flushed && { flushLatencyUs: 1e6 / flushed.iops }),
  };
}

/** The jobs that ran at the same time. Without group_reporting, each clone that numjobs makes is reported by itself. */
function groupsOf(jobs: readonly Job[]): Job[][] {
  const groups = new Map<Job | string, Job[]>();
  for (const job of jobs) {
    const waitsFor = job["job options"].wait_for;
    const key = job.groupid === undefined ? job : JSON.stringify([job.groupid, waitsFor]);
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)!
      .push(job);
  }
  return [...groups.values()];
}

/**
 * Sums jobs that ran at the same time into one run. Undefined if they differ in kind, since each then slowed the
 * others.
 */
function together(group: readonly (Run | undefined)[]): Run | undefined {
  const [first] = group;
  const runs = group.filter(
    (run): run is Run => run?.random === first?.random && run?.requestBytes === first?.requestBytes,
  );
  if (!first || runs.length < group.length) return undefined;
  const sum = (of: (run: Run) => number): number => runs.reduce((total, run) => total + of(run), 0);
  const iops = sum((run) => run.iops);
  return { ...first, iops, depth: sum((run) => run.depth), latencyUs: sum((run) => run.iops * run.latencyUs) / iops };
}

/** Latencies compare only at one request size, so the size nearest to a block's is kept. */
function ofOneSize(runs: readonly Run[]): Run[] {
  const [nearest] = runs
    .map((run) => run.requestBytes)
    .sort((a, b) => Math.abs(a - BLOCK_BYTES) - Math.abs(b - BLOCK_BYTES));
  return runs.filter((run) => run.requestBytes === nearest);
}

/** What a large read takes beyond a small one is transfer. If it takes less, the device seeks, as a disk does. */
function fitTransfer(
  single: Run,
  streaming: Run,
  maxMbPerSecond: number,
): Pick<DeviceProfile, "sequentialLatencyUs" | "transferMbPerSecond"> {
  const extraBytes = streaming.requestBytes - BLOCK_BYTES;
  const extraUs = streaming.latencyUs - single.latencyUs;
  if (extraUs > 0) return { sequentialLatencyUs: single.latencyUs, transferMbPerSecond: extraBytes / extraUs };
  const sequentialLatencyUs = Math.max(0, streaming.latencyUs - extraBytes / maxMbPerSecond);
  return { sequentialLatencyUs, transferMbPerSecond: maxMbPerSecond };
}

/** Tells from the deeper jobs whether the device has an IOPS cap, and how much requests in service slow each other. */
function fitQueueing(
  single: Run,
  small: readonly Run[],
  seeks: boolean,
): Pick<DeviceProfile, "parallelism" | "maxIops"> {
  const deep = small.filter((run) => run.depth > 1).sort((a, b) => a.depth - b.depth);
  const [shallowest, deepest] = [deep[0]!, deep.at(-1)!];
  const maxIops = Math.max(...small.map((run) => run.iops));
  const parallelismAt = (run: Run): number =>
    Math.max(1, (run.depth - 1) / Math.max(0, run.latencyUs / single.latencyUs - 1));

  // Sequential requests come faster, so it is seeking that holds the random ones back, and not a cap.
  if (seeks) return { parallelism: parallelismAt(deepest), maxIops: Infinity };
  // A quota that is met at once hides whether requests slow each other.
  if (shallowest.depth < deepest.depth && shallowest.iops > SAME_RATE * maxIops)
    return { parallelism: Infinity, maxIops };
  // The run whose latency grew least. In the others the cap explains the rest.
  return { parallelism: Math.max(...deep.map(parallelismAt)), maxIops };
}

/** Of several that suit, the quickest was disturbed least. */
function required(runs: readonly Run[], suits: (run: Run) => boolean, options: string): Run {
  const [run] = runs.filter(suits).sort((a, b) => a.latencyUs - b.latencyUs);
  if (!run)
    throw new SettingError(
      `fio's results need a job with direct=1, ${options}, that a stonewall keeps apart from the others`,
    );
  return run;
}

/** Jobs that write, failed or went through the page cache say nothing about the device's reads. */
function readRun(globalOptions: JsonObject, { "job options": jobOptions, read }: Job): Run | undefined {
  const options = { ...globalOptions, ...jobOptions };
  const pattern = options.rw ?? options.readwrite ?? "read";
  const direct = options.direct === "1" || options.buffered === "0";
  if (!read || !direct || (pattern !== "read" && pattern !== "randread")) return undefined;
  const { iops, bw_bytes: bytesPerSecond } = read;
  const [latencyNs, submitNs] = [read.lat_ns.mean, read.slat_ns?.mean];
  return {
    random: pattern === "randread",
    // Little's law gives the depth that was reached, whatever iodepth and the engine were.
    depth: Math.max(1, Math.round((iops * latencyNs) / 1e9)),
    requestBytes: 512 * Math.max(1, Math.round(bytesPerSecond / iops / 512)),
    iops,
    latencyUs: latencyNs / 1000,
    submitUs: submitNs && submitNs / 1000,
  };
}
