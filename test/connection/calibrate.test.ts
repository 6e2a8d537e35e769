import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { platform } from "node:process";
import { describe, expect, test } from "vitest";
import { FIO_JOB, probeDevice } from "../../src/connection";
import { parseDevice } from "../../src/settings/device";
import { scanlens, useFolder } from "./helpers";

const FIO = join(import.meta.dirname, "../ground-truth/device.fio.json");
const folder = useFolder();
const calibrate = (words, input) => scanlens(["calibrate", ...words], { cwd: folder, input });
const saved = (name) => parseDevice(readFileSync(join(folder, name), "utf8"), name);

test("a profile from fio's output gives the same device, and replaces an older profile", () => {
  const fitted = parseDevice(readFileSync(FIO, "utf8"), FIO);
  for (const label of ["first", "second"]) {
    expect(calibrate(["--fio", FIO, "--label", label, "--output", "disk.json"]).status).toBe(0);
    expect(saved("disk.json")).toMatchObject({
      label,
      readLatencyUs: expect.closeTo(fitted.readLatencyUs, 1),
      maxRequestKb: Infinity,
    });
  }
  expect(calibrate(["--print-job"]).stdout).toBe(`${FIO_JOB}\n`);
});

test("a profile from a plan alone has the latency of its index scan", () => {
  const plan =
    "Index Scan using i on t (actual rows=500 loops=1)\n  Buffers: shared read=500\n  I/O Timings: shared read=400.0\nExecution Time: 401.0 ms";
  expect(JSON.parse(calibrate(["--plan", "-"], plan).stdout)).toMatchObject({ scanlensDevice: 1, readLatencyUs: 800 });
});

test.for([
  ["{}", "it is not a device profile"],
  ['{"scanlensDevice": 1, "readLat', "damaged"],
  ['{"scanlensDevice": 2}', "newer"],
])("%s is not overwritten", ([text, reason]) => {
  writeFileSync(join(folder, "precious.json"), text);
  expect(calibrate(["--fio", FIO, "--output", "precious.json"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(reason),
  });
  expect(readFileSync(join(folder, "precious.json"), "utf8")).toBe(text);
});

test.for([
  [[], "one of --fio"],
  [["--fio", FIO, "--folder", "."], "one of --fio"],
  [["--fio", "-"], "does not hold a JSON object"],
  [["--fio", FIO, "--label", "a\nb"], '"label" must be one line'],
  [["--plan", "-"], "stdin: found no plan"],
])("%j is a wrong call", ([words, message]) => {
  expect(calibrate(words, "hello")).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

describe.runIf(platform === "linux")("timing direct reads", () => {
  // The temporary folder may be in memory.
  const cache = join(import.meta.dirname, "../../node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const scratch = useFolder(cache);
  const quick = { fileBytes: 8 * 2 ** 20, jobMs: 30 };

  // It times a real device for 30 ms, which a busy machine can upset.
  test("gives a profile, and leaves no file", { retry: 2 }, async () => {
    const profile = await probeDevice(scratch, quick);
    expect(profile).toMatchObject({ source: "timed by writes and direct reads of a 8 MB file", estimate: false });
    expect([profile.writeMbPerSecond > 0, profile.flushLatencyUs > 0]).toEqual([true, true]);
    expect(profile.maxIops * profile.readLatencyUs).toBeGreaterThanOrEqual(0.99e6);
    expect(readdirSync(scratch)).toEqual([]);
  });

  test.for(["Writing", "Timing"])("can be cancelled while %s", async (stage) => {
    const controller = new AbortController();
    const onProgress = ({ text }) => text.startsWith(stage) && controller.abort();
    await expect(probeDevice(scratch, { ...quick, signal: controller.signal, onProgress })).rejects.toMatchObject({
      kind: "cancelled",
    });
    expect(readdirSync(scratch)).toEqual([]);
  });

  test("refuses a folder that is missing or too full", async () => {
    await expect(probeDevice(join(scratch, "none"), quick)).rejects.toThrow("no such file or folder");
    await expect(probeDevice(scratch, { fileBytes: 2 ** 60 })).rejects.toThrow("less than twice");
  });
});
