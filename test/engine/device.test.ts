import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DEVICE_PRESETS, resolveDevice, type DeviceProfile } from "../../src/settings/device";
import { fitFio } from "../../src/settings/fio";
import { DEFAULT_SETTINGS, withSetting } from "../../src/settings/settings";
import { Device } from "../../src/engine/device/device";
import { RelationFile } from "../../src/engine/relation-file";
import { COLD, range, rig } from "./rig";

/** Keeps `depth` requests in flight, as fio does. Each starts `step` blocks after the last. */
function load(profile: DeviceProfile, { depth = 1, blocks = 1, step = -100 }) {
  const { process, counters } = rig().backend;
  const device = new Device(profile);
  const file = new RelationFile("heap", 2 ** 32, COLD);
  const slots = range(depth, 0, 0);
  for (const block of range(4000, 1e7, step)) {
    const atUs = Math.min(...slots);
    slots[slots.indexOf(atUs)] = device.submit(process, file, block, blocks, atUs);
  }
  const elapsedUs = Math.max(...slots);
  return { counters, elapsedUs, iops: 4000e6 / elapsedUs, mbPerSecond: counters.deviceBytes / elapsedUs };
}

const FIO = readFileSync(new URL("../ground-truth/device.fio.json", import.meta.url), "utf8");
const { jobs } = JSON.parse(FIO) as { jobs: { "job options": Record<string, string>; read: { iops: number } }[] };

test.each(jobs)("a profile fitted from fio repeats the job $job options within 5%", ({ "job options": job, read }) => {
  const profile = resolveDevice(withSetting(DEFAULT_SETTINGS, "scanlens.device", "fio.json"), () => FIO);
  const shape = job.rw === "read" ? { blocks: 16, step: 16 } : {};
  const { iops } = load(profile, { depth: Number(job.iodepth), ...shape });
  expect(Math.abs(iops / read.iops - 1)).toBeLessThan(0.05);
});

test.each(["nvme", "sata-ssd", "hdd", "ebs-gp3", "ebs-io2", "gcp-pd-ssd", "azure-premium-v2"] as const)(
  "fio's jobs on %s give a profile that also predicts other depths and sizes within 15%",
  (name) => {
    const shapeOf = (depth: number, blocks: number) => ({ depth, blocks, step: blocks > 1 ? blocks : -1000 });
    const smallSequential = { "job options": { rw: "read", bs: "8k", iodepth: "16" } };
    const results = [...jobs, smallSequential].map(({ "job options": { rw, bs, iodepth } }) => {
      const { iops, mbPerSecond, counters } = load(
        DEVICE_PRESETS[name],
        rw === "read" && bs === "8k"
          ? { depth: Number(iodepth), step: 1 }
          : shapeOf(Number(iodepth), rw === "read" ? 16 : 1),
      );
      const read = {
        iops,
        bw_bytes: 1e6 * mbPerSecond,
        lat_ns: { mean: (1000 * counters.deviceResponseUs) / counters.deviceRequests },
      };
      return { "job options": { rw, direct: "1" }, read };
    });
    const fitted = fitFio({ jobs: results }, "fio.json");
    for (const shape of [shapeOf(2, 1), shapeOf(3, 1), shapeOf(8, 1), shapeOf(3, 4), shapeOf(2, 16), shapeOf(6, 16)]) {
      const ratio = load(fitted, shape).iops / load(DEVICE_PRESETS[name], shape).iops;
      expect(Math.abs(ratio - 1), JSON.stringify(shape)).toBeLessThan(0.15);
    }
  },
);

test("small reads meet the IOPS cap", () => {
  const { iops, counters } = load(DEVICE_PRESETS["ebs-gp3"], { depth: 16 });
  expect(iops).toBeCloseTo(3000, -1);
  expect(counters.deviceIopsWaitUs).toBe(counters.deviceQueuedUs);
  expect(counters.deviceQueuedUs).toBeGreaterThan(0.8 * counters.deviceResponseUs);
});

test("large reads meet the throughput cap", () => {
  const { mbPerSecond, counters } = load(DEVICE_PRESETS["ebs-gp3"], { depth: 16, blocks: 16, step: 16 });
  expect(mbPerSecond).toBeCloseTo(131, 0);
  expect(counters.deviceBandwidthWaitUs).toBe(counters.deviceQueuedUs);
});

test("iostat's figures: always busy, with the depth as the mean queue", () => {
  const { counters, elapsedUs } = load(DEVICE_PRESETS.nvme, { depth: 8 });
  expect(counters.deviceBusyUs).toBeCloseTo(elapsedUs);
  expect(counters.deviceResponseUs / elapsedUs).toBeCloseTo(8, 1);
});

test("a disk seeks only for a long jump, and skipping never beats streaming", () => {
  const { hdd } = DEVICE_PRESETS;
  expect(load(hdd, {}).iops).toBeCloseTo(80.6, 1);
  expect(load(hdd, { depth: 32 }).iops).toBeLessThan(2 * 80.7);
  expect(load(hdd, { depth: 4, blocks: 16, step: 16 }).mbPerSecond).toBeCloseTo(175, -1);
  const skipping = load(hdd, { depth: 16, step: 10 }).mbPerSecond;
  expect(skipping > 16 && skipping <= 17.5).toBe(true);
});
