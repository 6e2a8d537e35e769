// The checksum catches an edit. These snapshots have a right one, as if a faulty program had written them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode } from "vlq";
import { framedSnapshot } from "../../src/sources/snapshot/frame";
import { predict } from "../core";
import { read } from "../script";

const BODY = readFileSync(join(import.meta.dirname, "format-2-sampled.sql"), "utf8")
  .trimEnd()
  .split("\n")
  .slice(1, -1);
const QUERY = `SET enable_seqscan = off; SET enable_bitmapscan = off;
  SELECT * FROM orders WHERE customer BETWEEN 100 AND 109 AND status = 'open' AND id > 7`;

const COMMENTS = {
  heap: /^-- scanlens: heap .*"table":"orders"/,
  column: /^-- scanlens: column .*"column":"customer"/,
  index: /^-- scanlens: index .*"index":"orders_customer_idx"/,
};

/** `change` is given the comment's fields, and returns some to replace or the whole of its JSON. */
function damaged(kind, change) {
  const at = BODY.findIndex((line) => COMMENTS[kind].test(line));
  const fields = JSON.parse(BODY[at].slice(BODY[at].indexOf("{")));
  const changed = change(fields);
  const json = typeof changed === "string" ? changed : JSON.stringify({ ...fields, ...changed });
  const text = framedSnapshot(BODY.with(at, `-- scanlens: ${kind} ${json}`).join("\n")) + QUERY;
  const { messages, queries } = read(text);
  return {
    line: at + 2,
    errors: messages,
    outcome: predict(queries[0], { previewPatch: false, maxWork: 20_000_000 }),
  };
}

test.for([
  ["heap", "JSON is damaged", (fields) => JSON.stringify(fields).slice(0, -9)],
  ["heap", 'no valid "scale"', () => ({ scale: 0 })],
  ["heap", 'no valid "zones"', () => ({ zones: "a b" })],
  ["heap", 'no valid "zones"', () => ({ zones: encode([1, 2 ** 25, 0]) })],
  ["heap", 'no valid "zones.0.allVisibleBlocks"', () => ({ zones: encode([192, 30000]) })],
  ["heap", "zones do not fit", () => ({ zones: "" })],
  ["heap", "zones do not fit", () => ({ zones: encode([1, 30000, 0]) })],
  ["heap", "zones do not fit", () => ({ zones: encode([192, 30000, 193]) })],
  ["heap", "zones do not fit", () => ({ scale: 1000 })],
  ["column", 'no valid "spread"', () => ({ spread: undefined })],
  ["column", 'no valid "buckets.0.kind"', () => ({ buckets: encode([-9, 30000, 1]) })],
  ["column", "does not fit that of its table", ({ buckets }) => ({ buckets: encode([1]) + buckets })],
  ["column", "does not fit that of its table", () => ({ after: ["customer"] })],
  ["column", "does not fit that of its table", () => ({ placement: undefined })],
  ["column", "placement of a column is damaged", ({ placement }) => ({ placement: placement.slice(0, 20) })],
  ["column", "placement of a column is damaged", () => ({ placement: encode([0, 0, ...Array(9000).fill(-1)]) })],
  ["index", 'no valid "stretches.0.leaves"', () => ({ stretches: encode([5, -1, 0]) })],
  ["index", 'no valid "gaps.0.leaves"', () => ({ gaps: [{ before: "end", leaves: 0 }] })],
])("a damaged %s comment is named with its line: %s (%#)", ([kind, cause, change]) => {
  const { line, outcome } = damaged(kind, change);
  expect(outcome.reason).toContain(`test.sql:${line}: `);
  expect(outcome.reason).toContain(cause);
});

test("a comment on a table that the snapshot lacks is an error", () => {
  const { errors } = damaged("heap", () => ({ table: "invoices" }));
  expect(errors[0]).toMatchObject({ severity: "error", text: expect.stringContaining("invoices") });
});

test.for([
  ["heap", "zones"],
  ["column", "buckets"],
  ["column", "placement"],
  ["index", "stretches"],
])("any one wrong number in a %s comment's %s gives a prediction or a reason", ([kind, field]) => {
  const numbers = fc.oneof(fc.integer({ min: -4, max: 4 }), fc.constantFrom(300, 2 ** 30, -(2 ** 30)));
  fc.assert(
    fc.property(fc.nat(60), numbers, (at, number) => {
      const { outcome } = damaged(kind, (fields) => {
        const list = decode(fields[field]);
        return { [field]: encode(list.with(at % list.length, number)) };
      });
      if (outcome.kind === "predicted") expect(outcome.prediction.summary.reads).toSatisfy(Number.isFinite);
      else expect(outcome.reason).toMatch(/^test\.sql:\d+: |work/);
    }),
    { seed: 1, numRuns: 15 },
  );
});
