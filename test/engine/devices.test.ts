/** The presets against what their vendors publish. docs/devices.md has the sources. */
import { expect, test } from "vitest";
import { DEVICE_PRESETS } from "../../src/settings/device";
import { IN_PAGE_CACHE, range, rig } from "./rig";

test.each([
  ["ebs-gp3", 3000, 125],
  ["rds-gp3-striped", 12_000, 500],
  ["gcp-pd-ssd", 21_000, 480],
])("%s is capped at %i IOPS and %i MiB/s", (name, iops, mib) => {
  expect(DEVICE_PRESETS[name].maxIops).toBe(iops);
  expect((DEVICE_PRESETS[name].maxMbPerSecond * 1e6) / 2 ** 20).toBeCloseTo(mib);
});

function blocksPerSecond(device, blocks) {
  const unmerged = {
    io_method: "io_uring",
    debug_io_direct: "data",
    io_combine_limit: 1,
    effective_io_concurrency: 64,
  };
  const { scan, backend } = rig({ ...unmerged, "scanlens.device": device });
  scan(blocks);
  return (1e6 * blocks.length) / backend.nowUs;
}

test("EBS counts neighbouring requests as one, so only its throughput caps them", () => {
  expect(blocksPerSecond("ebs-gp3", range(8000)) / (125 * 128)).toBeCloseTo(1, 1);
  expect(blocksPerSecond("ebs-gp3", range(8000, 0, 2)) / 3000).toBeCloseTo(1, 1);
  expect(blocksPerSecond("azure-premium-v2", range(8000)) / 3000).toBeCloseTo(1, 1);
});

test.each([
  ["neon", "1GB", 1000],
  ["neon", "1MB", 2000],
  ["aurora", "1GB", 2000],
])("%s with a page_cache of %s asks its storage for %i of 1,000 blocks read twice", (device, size, requests) => {
  const { fetch, counters } = rig({ "scanlens.device": device, "scanlens.page_cache": size, shared_buffers: 16 });
  fetch([...range(1000), ...range(1000)]);
  expect(counters).toMatchObject({ heapReads: 2000, deviceRequests: requests });
});

test("Neon serves what starts in its file cache, and reads nothing ahead of a miss", () => {
  const cached = rig({ "scanlens.device": "neon" }, { residency: IN_PAGE_CACHE });
  cached.fetch(range(100));
  expect(cached.counters).toMatchObject({ fromPageCache: 100, deviceRequests: 0 });
  const cold = rig({ "scanlens.device": "neon" });
  cold.fetch(range(100));
  expect(cold.counters).toMatchObject({ fromDevice: 100, deviceRequests: 100 });
});
