import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { fioJob } from "../../src/connection/calibrate/profile-file";
import { DEVICE_PRESETS, resolveDevice } from "../../src/settings/device";
import { DEFAULT_SETTINGS, SettingError, withSetting } from "../../src/settings/settings";

const FROM_FILE = withSetting(DEFAULT_SETTINGS, "scanlens.device", "disks/mine.json");

function load(content: unknown) {
  return resolveDevice(FROM_FILE, () => (typeof content === "string" ? content : JSON.stringify(content)));
}

function noFile(): string {
  throw new Error("ENOENT");
}

test("the default is NVMe, and needs no file", () => {
  expect(resolveDevice(DEFAULT_SETTINGS, noFile)).toBe(DEVICE_PRESETS.nvme);
});

test.each([
  ["nvme", 77, 77],
  ["hdd", 5000, 100],
])("read_latency overrides %s, whose sequential reads follow unless it seeks", (name, readLatencyUs, sequential) => {
  const settings = { ...DEFAULT_SETTINGS, "scanlens.device": name, "scanlens.read_latency": readLatencyUs };
  expect(resolveDevice(settings, noFile)).toMatchObject({ readLatencyUs, sequentialLatencyUs: sequential });
});

test.each(["gp3", "constructor"])("%s, which is neither a preset nor a file, gets the list of presets", (name) => {
  expect(() => resolveDevice({ ...DEFAULT_SETTINGS, "scanlens.device": name }, noFile)).toThrow(/nvme, sata-ssd, hdd/);
});

describe("a profile", () => {
  const MINIMAL = { scanlensDevice: 1, readLatencyUs: 200, maxMbPerSecond: 400 };

  test("needs only a latency and a throughput", () => {
    expect(load(MINIMAL)).toMatchObject({ label: "mine.json", sequentialLatencyUs: 200, maxIops: Infinity });
  });

  test("can state everything that a preset does", () => {
    expect(load({ scanlensDevice: 1, ...DEVICE_PRESETS.nvme })).toEqual(DEVICE_PRESETS.nvme);
  });

  test.each([
    ["hunter2", "does not hold a JSON object"],
    ['{ "password": hunter2 }', "does not hold a JSON object"],
    [{ hunter2: 1 }, 'neither "scanlensDevice"'],
    [{ ...MINIMAL, scanlensDevice: 2 }, "newer than version 1"],
    [{ ...MINIMAL, scanlensDevice: "hunter2" }, '"scanlensDevice" must be 1'],
    [{ ...MINIMAL, readLatencyUs: undefined }, '"readLatencyUs" must be a number'],
    [{ ...MINIMAL, maxIops: "hunter2" }, '"maxIops" must be a number'],
    [{ ...MINIMAL, maxRequestKb: 4 }, '"maxRequestKb" must be a number from 8'],
    [{ ...MINIMAL, pageCache: "hunter2" }, '"pageCache" must be true or false'],
    [{ ...MINIMAL, label: "hunter2\u001b[2J" }, '"label" must be one line'],
    [{ ...MINIMAL, hunter2: 1 }, "a field other than label"],
    [{ "fio version": "hunter2", jobs: [null, "hunter2", { read: 1 }] }, "need a job with direct=1"],
  ])("%j is refused by name, without quoting it", (content, cause) => {
    const attempt = () => load(content);
    expect(attempt).toThrow(SettingError);
    expect(attempt).toThrow(/^cannot use "disks\/mine.json" as a device: (?!.*hunter2)/);
    expect(attempt).toThrow(cause);
  });
});

describe("fio's output", () => {
  function job(rw: string, kb: number, depth: number, latencyUs: number) {
    const iops = (depth * 1e6) / latencyUs;
    return { "job options": { rw }, read: { iops, bw_bytes: iops * kb * 1024, lat_ns: { mean: 1000 * latencyUs } } };
  }

  function fio(jobs: unknown[], direct = "1") {
    return { "fio version": "fio-3.33", "global options": { direct }, jobs };
  }

  const DISK = [job("randread", 8, 1, 12_000), job("randread", 8, 16, 102_000), job("read", 128, 1, 900)];

  test("of the recorded device, after a note", () => {
    const output = readFileSync(new URL("../ground-truth/device.fio.json", import.meta.url), "utf8");
    const profile = load(`note: queue depth will be capped\n${output}`);
    const rounded = Object.entries(profile).map(([key, value]) => [
      key,
      typeof value === "number" ? Math.round(value) : value,
    ]);
    expect(Object.fromEntries(rounded)).toMatchObject({
      readLatencyUs: 56,
      sequentialLatencyUs: 56,
      transferMbPerSecond: 4128,
      parallelism: 10,
      maxIops: 124_794,
      maxMbPerSecond: 3473,
      maxRequestKb: Infinity,
      submitUs: 7,
      estimate: false,
    });
  });

  test("of a disk shows its seeks", () => {
    const profile = load(fio(DISK));
    expect(profile.sequentialLatencyUs).toBeCloseTo(56.25);
    expect(profile.parallelism).toBeCloseTo(2);
  });

  test("of a capped volume keeps its parallelism", () => {
    const jobs = [job("randread", 8, 1, 500), job("randread", 8, 4, 500), job("randread", 8, 64, 4000)];
    const profile = load(fio([...jobs, job("read", 128, 1, 800)]));
    expect(profile).toMatchObject({ parallelism: Infinity, maxIops: 16_000 });
  });

  test("of a volume whose quota binds from depth 4 shows no limit to its parallelism", () => {
    const jobs = [job("randread", 8, 1, 600), job("randread", 8, 4, 1330), job("randread", 8, 16, 5400)];
    expect(load(fio([...jobs, job("read", 128, 1, 1000)])).parallelism).toBe(Infinity);
  });

  test("with jobs of other kinds and sizes gives the same profile", () => {
    const others = [job("randread", 4, 1, 11_000), job("randread", 4, 32, 150_000), job("read", 8, 1, 70)];
    expect(load(fio([...others, job("randwrite", 8, 1, 50), job("randread", 8, 1, 15_000), ...DISK]))).toEqual(
      load(fio(DISK)),
    );
  });

  test("adds up the clones of numjobs, as group_reporting would", () => {
    const inGroups = (groups) => fio(groups.flatMap((jobs, groupid) => jobs.map((each) => ({ ...each, groupid }))));
    const clones = Array(16).fill(job("randread", 8, 1, 102_000));
    const profile = load(inGroups([[DISK[0]], clones, [DISK[2]]]));
    expect(profile.readLatencyUs).toBe(12_000);
    expect(profile.parallelism).toBeCloseTo(load(fio(DISK)).parallelism);
    expect(() => load(inGroups([DISK]))).toThrow("stonewall");
  });

  test.each(["darwin", "win32"])("can be made on %s, whose job names no engine of Linux's", (platform) => {
    expect(fioJob(platform)).not.toMatch(/ioengine|iodepth/);
    expect(fioJob(platform)).toContain("numjobs=64");
    expect(fioJob("linux")).toContain("ioengine=io_uring");
  });

  test("is an estimate until a deep job of large reads has found the throughput cap", () => {
    expect(load(fio(DISK)).estimate).toBe(true);
    expect(load(fio([...DISK, job("read", 128, 16, 12_000)])).estimate).toBe(false);
  });

  test.each([
    [fio(DISK, "0"), "direct=1"],
    [fio(DISK.slice(1)), "rw=randread, bs=8k and iodepth=1"],
    [fio(DISK.slice(0, 2)), "rw=read, bs=128k and iodepth=1"],
    [fio([DISK[0], DISK[2]]), "an iodepth above 1"],
  ])("that lacks a job says which (%#)", (content, cause) => {
    expect(() => load(content)).toThrow(cause);
  });
});
