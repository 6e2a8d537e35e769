import { expect, test } from "vitest";
import { observationComment, readObservation } from "../../src/sources/snapshot/observation";

const TABLE = { schema: "public", table: "t" };
const COUNTS = { runs: 2, entries: 9, values: 4, blocks: 3, switches: 5, stretches: 2, strides: 0, jump: 1.5 };
const SAMPLE = { kind: "sample", ...TABLE, column: "a", ...COUNTS };
const TABLESPACES = {
  kind: "tablespaces",
  ...TABLE,
  heap: {},
  indexes: { constructor: { seq_page_cost: 2 } },
  database: {},
};

const readBack = (observation) => readObservation(observationComment(observation).replace("-- scanlens: ", ""));

test.each([SAMPLE, TABLESPACES, { kind: "toast", ...TABLE, pages: 3, rows: 12 }])(
  "a $kind comment is read whole",
  (seen) => {
    expect(JSON.stringify(readBack(seen))).toBe(JSON.stringify(seen));
  },
);

test.each([
  [{ ...SAMPLE, column: undefined }, 'this sample hint has no valid "column"'],
  [{ ...SAMPLE, blocks: -1 }, 'this sample hint has no valid "blocks"'],
  [{ ...SAMPLE, entries: 1 }, "runs must each have from 1 to 2048 entries"],
  [{ ...TABLESPACES, indexes: { t_pkey: { work_mem: 1 } } }, 'no valid "indexes.t_pkey.work_mem"'],
])("a damaged comment names its field: %#", (seen, message) => {
  expect(() => readBack(seen)).toThrow(message);
});
