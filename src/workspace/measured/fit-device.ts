/** Fits a device to the time that a measured plan waited for its reads. One plan gives one figure: how slow the device is. */
import { formatCounted, formatTime } from "../../report/format";
import type { DeviceProfile } from "../../settings/profile";
import { PAGE_CACHE_READ_MS, predicted, underMeasuredCache, withSettings } from "./conditions";
import { planInJson } from "./from-json";
import { isSamePlan } from "./pairing";
import { hasBuffers, hasIoTime, MeasureError, type MeasuredPlan } from "./plan";
import { checkSameQuery } from "./same-query";
import type { Options } from "../predict";
import type { Query } from "../script/query";

/** With fewer reads, the mean latency is too noisy. */
const LEAST_READS = 100;
/** How far the device may be from the one that the fit starts at. */
const MAX_FACTOR = 4096;
const HALVINGS = 12;
/** Beyond this, the prediction does not read what the server read. */
const MAX_READS_RATIO = 1.5;

/** With the query, any plan will do: the device is slowed or quickened until the simulated wait is the measured one. */
export function fitToQuery(written: Query, plan: MeasuredPlan, options: Options = {}): DeviceProfile {
  const { reads, ioTimeMs } = timedRoot(plan);
  const conditions = underMeasuredCache(withSettings(written, plan.settings), plan, options);
  checkSameQuery(written, plan, conditions.prediction);
  const { explain } = conditions.prediction;
  const predictedReads = explain.Plan!["Shared Read Blocks"];
  if (conditions.query.settings["scanlens.cache"] === "os") throw fromPageCache(ioTimeMs / reads);
  if (!isSamePlan(plan.nodes, planInJson(explain).nodes))
    throw new MeasureError("the measured plan is not the predicted one, so its time says nothing sure of the device");
  if (Math.abs(Math.log(predictedReads / reads)) > Math.log(MAX_READS_RATIO))
    throw new MeasureError(
      `the server read ${formatCounted(reads, "block")} and the prediction ${formatCounted(predictedReads, "block")}, too far apart for a fit`,
    );

  const { query } = conditions;
  const waitPerRead = (factor: number): number => {
    const Plan = predicted({ ...query, device: scaleDevice(query.device, factor) }, options).explain.Plan!;
    return Plan["Shared I/O Read Time"] / Plan["Shared Read Blocks"];
  };
  let [low, high] = [1 / MAX_FACTOR, MAX_FACTOR];
  if (waitPerRead(low) >= ioTimeMs / reads) throw fromPageCache(ioTimeMs / reads);
  for (let step = 0; step < HALVINGS; step++) {
    const middle = Math.sqrt(low * high);
    if (waitPerRead(middle) < ioTimeMs / reads) low = middle;
    else high = middle;
  }
  return withLabel(scaleDevice(query.device, Math.sqrt(low * high)), query.device, reads, ioTimeMs);
}

/** Without the query, only index scans show the latency, since they wait for each block. Read-ahead hides it in others. */
export function fitToPlan(plan: MeasuredPlan, base: DeviceProfile): DeviceProfile {
  timedRoot(plan);
  const scans = plan.nodes.filter(
    ({ name, prefetchDistance }) => /Index (Only )?Scan/.test(name) && !name.includes("Bitmap") && !prefetchDistance,
  );
  const reads = scans.reduce((sum, scan) => sum + scan.reads, 0);
  const ioTimeMs = scans.reduce((sum, scan) => sum + scan.ioTimeMs, 0);
  if (reads < LEAST_READS)
    throw new MeasureError(
      "the plan's reads are not those of an index scan, so the fit needs its query and schema too",
    );
  if (ioTimeMs / reads < PAGE_CACHE_READ_MS) throw fromPageCache(ioTimeMs / reads);
  return withLabel(scaleDevice(base, (1000 * ioTimeMs) / reads / base.readLatencyUs), base, reads, ioTimeMs);
}

function timedRoot(plan: MeasuredPlan): { reads: number; ioTimeMs: number } {
  const root = plan.nodes[0]!;
  if (!hasBuffers(plan))
    throw new MeasureError("the plan has no buffer counts: run it under EXPLAIN (ANALYZE, BUFFERS)");
  if (root.reads < LEAST_READS)
    throw new MeasureError(
      `the plan read ${formatCounted(root.reads, "block")}, and a fit needs ${LEAST_READS} or more`,
    );
  if (!hasIoTime(plan)) throw new MeasureError("the plan has no I/O Timings: run it with track_io_timing on");
  return root;
}

function fromPageCache(perReadMs: number): MeasureError {
  return new MeasureError(
    `the plan's reads took ${formatTime(perReadMs)} each, so the page cache or read-ahead served them; measure a scan of scattered rows that were not read lately`,
  );
}

function scaleDevice(device: DeviceProfile, factor: number): DeviceProfile {
  return {
    ...device,
    readLatencyUs: device.readLatencyUs * factor,
    sequentialLatencyUs: device.sequentialLatencyUs * factor,
    transferMbPerSecond: device.transferMbPerSecond / factor,
    maxIops: Math.max(1, device.maxIops / factor),
    maxMbPerSecond: device.maxMbPerSecond / factor,
  };
}

function withLabel(device: DeviceProfile, base: DeviceProfile, reads: number, ioTimeMs: number): DeviceProfile {
  const source = `${base.label}, scaled to a plan that waited ${formatTime(ioTimeMs)} for ${formatCounted(reads, "read")}`;
  return { ...device, label: "measured device", source, estimate: true };
}
