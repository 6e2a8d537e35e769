// The finding from pgsql-hackers that a nearly sorted table is far slower to scan backwards.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { predicted, read } from "../script";
import { TRUTH } from "./score";

const RANGE = "SELECT * FROM t WHERE a BETWEEN 16336 AND 49103 ORDER BY a";
const BOTH_WAYS = `${RANGE} ASC; ${RANGE} DESC;`;
const setup = readFileSync(`${TRUTH}/nearly-sorted/setup.sql`, "utf8");
const { queries } = read(`${setup} ${BOTH_WAYS} SET debug_io_direct = data; ${BOTH_WAYS}`);
const [up, down, directUp, directDown] = queries.map((query) => predicted(query));

const errorOf = (value, real) => Math.abs(value / real - 1);

test("both directions read the same blocks, but posting lists add hits going down", () => {
  expect(errorOf(up.summary.reads, 50_872)).toBeLessThan(0.01);
  expect(errorOf(down.summary.reads, 50_872)).toBeLessThan(0.01);
  expect(errorOf(up.summary.hits, 7435)).toBeLessThan(0.1);
  expect(errorOf(down.summary.hits, 36_131)).toBeLessThan(0.1);
});

test("the kernel reads ahead only going up, and the report says so", () => {
  expect(up.device.meanRequestKb).toBeGreaterThan(100);
  expect(down.device.meanRequestKb).toBeCloseTo(8, 1);
  expect(down.summary.timeMs / up.summary.timeMs).toBeGreaterThan(5);
  expect(up.diagnosis.text).toMatch(/ascending order, so the kernel reads ahead in requests of 12\d kB/);
  expect(down.diagnosis.title).toBe("No read-ahead going backwards");
  expect(down.lens).toMatch(/^≈ 3\.\d s cold on NVMe · Index Scan Backward · 50,872 reads \(397 MB\) · no prefetch/);
});

test("direct I/O makes the two alike", () => {
  expect(errorOf(directDown.summary.timeMs, directUp.summary.timeMs)).toBeLessThan(0.15);
  expect(directUp.diagnosis.title).toBe("No read-ahead without the page cache");
});
