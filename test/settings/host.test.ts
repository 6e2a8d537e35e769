import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { prediction } from "../script";

const SETUP = readFileSync("test/settings/host/setup.sql", "utf8");
const CASES = JSON.parse(readFileSync("test/settings/host/cases.json", "utf8"));

const timeOf = (sql, settings) => prediction(`${SETUP}\n${sql}`, settings).explain["Execution Time"];

test.for(CASES.filter(({ measured }) => measured["Execution Time"] > 1))(
  "the CPU time of $name is within 1.75 times the recorded one",
  ({ sql, cache, settings, measured }) => {
    const ratio = timeOf(sql, { ...settings, "scanlens.cache": cache }) / measured["Execution Time"];
    expect(ratio).toBeGreaterThan(1 / 1.75);
    expect(ratio).toBeLessThan(1.75);
  },
);

test("a CPU of half the speed doubles the time of cached work, but does not slow the device", () => {
  const slowdown = (sql, settings) => timeOf(sql, { ...settings, "scanlens.cpu_speed": "0.5" }) / timeOf(sql, settings);
  expect(slowdown("SELECT code, sum(price) FROM w GROUP BY code", { "scanlens.cache": "warm" })).toBeCloseTo(2);
  expect(slowdown("SELECT * FROM w WHERE id = 5", { "scanlens.device": "hdd" })).toBeCloseTo(1, 1);
});

describe("page faults", () => {
  /** What faults of 1 µs add, in µs, and the blocks read. */
  function faultsOf(sql, settings) {
    const [without, { "Execution Time": timeMs, Plan }] = ["0", "1"].map(
      (cost) =>
        prediction(`${SETUP}\n${sql}`, { "scanlens.cache": "os", ...settings, "scanlens.page_fault": cost }).explain,
    );
    return { faults: 1000 * (timeMs - without["Execution Time"]), reads: Plan["Shared Read Blocks"] };
  }
  const RANGE = "SELECT * FROM w WHERE id < 20000";

  test("come twice for each block that the backend reads into a new buffer", () => {
    const { faults, reads } = faultsOf(RANGE, {});
    expect(faults / reads).toBeCloseTo(2, 1);
  });

  test("end once the backend has used every buffer", () => {
    expect(faultsOf(RANGE, { shared_buffers: "100" }).faults).toBeCloseTo(200, -1);
  });

  test("are fewer for blocks that an I/O worker copies", () => {
    const faultsWith = (io_method) => faultsOf(RANGE, { enable_indexscan: "off", io_method }).faults;
    expect(faultsWith("worker")).toBeLessThan(faultsWith("sync") / 3);
    expect(faultsWith("io_uring")).toBeGreaterThan(faultsWith("sync") / 2);
  });
});
