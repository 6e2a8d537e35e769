import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fingerprint } from "../../src/data/hidden/values";
import { framedSnapshot, snapshotFault } from "../../src/sources/snapshot/frame";
import { commonSteps, roundedBounds } from "../../src/connection/import/rounding";
import { isNear, prediction, read } from "../script";

const fileOf = (name) => readFileSync(join(import.meta.dirname, name), "utf8");

function figuresOf(name, condition) {
  const { Plan } = prediction(`${fileOf(name)}SELECT * FROM orders WHERE ${condition}`).explain;
  return ["Node Type", "Plan Rows", "Actual Rows", "Shared Read Blocks"].map((key) => Plan[key]);
}

test.for([
  ["status = 'open'", ["Seq Scan", 2700, 2700, 192]],
  ["customer BETWEEN 100 AND 109", ["Bitmap Heap Scan", 308, 549, 9]],
  ["placed < '2025-01-11'", ["Seq Scan", 910, 1000, 192]],
])("runs of TIDs predict %s as in Scanlens 0.1.0", ([condition, expected]) => {
  for (const name of ["format-1.sql", "format-2.sql"]) expect(figuresOf(name, condition)).toEqual(expected);
});

test.for([
  ["status = 'open'", ["Seq Scan", 2700, 2700], 192],
  ["customer BETWEEN 100 AND 109", ["Bitmap Heap Scan", 308, 500], 13],
  ["placed < '2025-01-11'", ["Seq Scan", 910, 999], 192],
])("sampled blocks predict %s as the server ran it", ([condition, expected, reads]) => {
  const nearReads = expect.toSatisfy((ours) => isNear(ours, reads, 0));
  expect(figuresOf("format-2-sampled.sql", condition)).toEqual([...expected, nearReads]);
});

describe.for(["format-1.sql", "format-2.sql", "format-2-sampled.sql"])("%s", (name) => {
  const snapshot = fileOf(name);

  test("opens with no message", () => {
    expect(read(snapshot).messages).toEqual([]);
  });

  test.for(["", "\n", "-- Licensed under MIT\n", "/* a\nb */\r\n\r\n", "SET work_mem = '8MB';\n", "\uFEFF  "])(
    "is checked below %j",
    (above) => {
      expect(snapshotFault(above + snapshot)).toBeUndefined();
      expect(read(above + snapshot.replace("'30000'", "'3'")).messages).toMatchObject([
        { severity: "error", text: expect.stringContaining("it has changed") },
      ]);
      expect(snapshotFault(above + snapshot.slice(0, -200))).toContain("its last line is missing");
    },
  );

  test.for([
    ["removed", snapshot.replace(/.*\n/, "")],
    ["joined to another", `/* x */ ${snapshot}`],
  ])("is refused when its first line is %s", ([, text]) => {
    expect(snapshotFault(text)).toContain("its first line is missing");
  });

  test("is replaced with the text around it kept", () => {
    const text = framedSnapshot("SELECT 1;", `-- Ours\n${snapshot}SELECT 2;\n`);
    expect(text).toBe(`-- Ours\n${framedSnapshot("SELECT 1;")}SELECT 2;\n`);
  });
});

test("a fingerprint is of the value as its type compares it", () => {
  expect(fingerprint("5a", { name: "citext" }, "Open")).toBe(fingerprint("5a", { name: "citext" }, "oPEN"));
  expect(fingerprint("5a", { name: "text" }, "Open")).not.toBe(fingerprint("5a", { name: "text" }, "oPEN"));
});

test("rounding keeps bounds in order and around all values, and moves each by a fiftieth of a bucket at most", () => {
  const types = fc.constantFrom("int8", "numeric", "timestamptz", "date");
  const lists = fc.uniqueArray(fc.integer({ min: -1e9, max: 1e9 }), { minLength: 2, maxLength: 30 });
  fc.assert(
    fc.property(types, lists, fc.constantFrom(1, 1000, 1e6), (name, numbers, scale) => {
      const bounds = numbers.map((each) => (name === "numeric" ? each / scale : each * scale)).sort((a, b) => a - b);
      const rounded = roundedBounds({ name }, bounds);
      expect(rounded[0]).toBeLessThanOrEqual(bounds[0]);
      expect(rounded.at(-1)).toBeGreaterThanOrEqual(bounds.at(-1));
      for (const [at, bound] of bounds.entries()) {
        const gap = Math.min(bound - (bounds[at - 1] ?? -Infinity), (bounds[at + 1] ?? Infinity) - bound);
        expect(Math.abs(rounded[at] - bound)).toBeLessThanOrEqual(gap / 50);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("long common numbers lose their last digits however close they lie, unless they are foreign keys", () => {
  const column = { type: { name: "int8" }, common: [4111111111111111, 4111111111111112, 20250101], bounds: [] };
  expect(commonSteps({ ...column, isForeignKey: false }).slice(0, 2)).toEqual([1e4, 1e4]);
  expect(commonSteps({ ...column, isForeignKey: true }).slice(0, 2)).toEqual([1, 1]);
});

test("common times keep their minute however far apart they lie", () => {
  const column = { type: { name: "timestamptz" }, common: [1e15, 1.7e15], bounds: [], isForeignKey: false };
  expect(commonSteps(column)).toEqual([60e6, 60e6]);
});

test("a tablespace's options are checked", () => {
  const hint = (heap) =>
    read(`CREATE TABLE t (a int);
-- scanlens: tablespaces ${JSON.stringify({ schema: "public", table: "t", heap, indexes: {}, database: {} })}`)
      .messages;
  expect(hint({ random_page_cost: 1.1 })).toEqual([]);
  for (const heap of [{ work_mem: 1 }, { seq_page_cost: -1 }, { effective_io_concurrency: 0.5 }, null])
    expect(hint(heap)).toMatchObject([{ severity: "error" }]);
});

test("a backward scan steps through the dead leaves at the end of an index", () => {
  const body = fileOf("format-2-sampled.sql").trimEnd().split("\n").slice(1, -1).join("\n");
  const readsWith = (gaps) => {
    const snapshot = framedSnapshot(body.replace(/("index":"orders_pkey".*"gaps":)\[\]/, `$1${JSON.stringify(gaps)}`));
    return prediction(`${snapshot}SELECT * FROM orders ORDER BY id DESC LIMIT 1`).summary.reads;
  };
  expect(readsWith([{ before: "end", leaves: 24 }]) - readsWith([])).toBe(24);
});
