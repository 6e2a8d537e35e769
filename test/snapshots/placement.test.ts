// Whatever a placement says, it must come back from its numbers and put each row in one place.
import fc from "fast-check";
import { expect, test } from "vitest";
import { startsOf } from "../../src/data/layout/permutation";
import { placementNumbers, readPlacement } from "../../src/data/placement/encoding";
import { placeRows } from "../../src/data/placement/place";
import { ALWAYS, NEVER, TYPICAL } from "../../src/data/placement/placement";
import { placedFrom, repeatedZones } from "../../src/data/placement/repeat";

const RUNS = { seed: 1, numRuns: 200 };
/** The row's place, and one other column. */
const FEATURES = 2;
const MAX_BUCKETS = 10;

const record = (fields) => fc.record(fields, { noNullPrototype: true });
const inSteps = (steps, min, max) => fc.integer({ min: min * steps, max: max * steps }).map((count) => count / steps);
const direction = { feature: fc.nat(FEATURES - 1), descending: fc.boolean() };

const { split } = fc.letrec((tie) => ({
  rule: fc.oneof(
    { maxDepth: 3 },
    fc.integer({ min: NEVER, max: ALWAYS }),
    record({ feature: direction.feature, threshold: fc.nat(400), below: tie("rule"), above: tie("rule") }),
  ),
  split: fc.oneof(
    { maxDepth: 4 },
    fc.constant(TYPICAL),
    record({ kind: fc.constant("ordered"), ...direction, low: tie("split"), high: tie("split") }),
    record({
      kind: fc.constant("rule"),
      rule: tie("rule"),
      mixedPages: fc.nat(40),
      lowPages: fc.nat(40),
      lowPageRows: fc.nat(400),
      pageNoise: inSteps(5, 0, 4),
      low: tie("split"),
      high: tie("split"),
    }),
  ),
}));

const level = record({ order: inSteps(1000, -1, 1), overlap: inSteps(1000, 0, 1), mixing: inSteps(1000, 0, 1) });
const cell = record({ combination: fc.nat(1), rows: fc.integer({ min: 1, max: 60 }) });
const cellsOfBucket = fc
  .uniqueArray(cell, { selector: ({ combination }) => combination })
  .map((cells) => cells.sort((a, b) => a.combination - b.combination));
/** Its counts need not fit the buckets, and seldom do. */
const joint = record({
  features: fc.constant(1),
  cells: fc.array(cellsOfBucket, { minLength: MAX_BUCKETS, maxLength: MAX_BUCKETS }),
});
const placement = record({
  joint: fc.option(joint, { nil: undefined, freq: 2 }),
  root: split,
  levels: fc.array(level, { maxLength: 10 }),
  follows: fc.option(record(direction), { nil: undefined }),
});

const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const orderOf = (count) => fc.shuffledSubarray(upTo(count), { minLength: count });

const table = fc
  .array(fc.tuple(fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 60 })), {
    minLength: 1,
    maxLength: MAX_BUCKETS,
  })
  .chain((sizes) => {
    const starts = startsOf(sizes.map(([rows]) => rows));
    const distinct = sizes.map(([rows, values]) => Math.min(rows, values));
    const rows = starts.at(-1);
    return record({
      buckets: fc.boolean().map((hasNulls) => ({ starts, distinct, hasNulls })),
      pages: inSteps(4, 0.25, 30).map((perPage) => Uint32Array.from(upTo(rows), (row) => row / perPage)),
      features: orderOf(rows).map((order) => [
        { placed: () => placedFrom(Uint32Array.from(order)), buckets: { starts: [0, rows >> 1, rows] } },
      ]),
    });
  });

test("a placement comes back from its numbers", () => {
  fc.assert(
    fc.property(placement, (given) => {
      expect(readPlacement(placementNumbers(given), FEATURES)).toEqual(given);
    }),
    RUNS,
  );
});

test("a placement that is cut short is refused", () => {
  fc.assert(
    fc.property(placement, fc.nat(), (given, length) => {
      const numbers = placementNumbers({ ...given, joint: undefined });
      expect(() => readPlacement(numbers.slice(0, length % numbers.length), FEATURES)).toThrow("damaged");
    }),
    RUNS,
  );
});

test("each row is placed once, and in the same place for the same seed", () => {
  fc.assert(
    fc.property(placement, table, fc.nat(), (drawn, { buckets, ...others }, seed) => {
      const cells = drawn.joint?.cells.slice(0, buckets.distinct.length);
      const given = { ...drawn, joint: cells && { ...drawn.joint, cells } };
      const rows = placeRows(given, buckets, others, seed);
      expect([...rows.toSorted()]).toEqual(upTo(others.pages.length));
      expect(placeRows(given, buckets, others, seed)).toEqual(rows);
    }),
    RUNS,
  );
});

const zoneStarts = fc.array(fc.nat(30), { minLength: 1, maxLength: 5 }).map(startsOf);

test("repeated zones hold each row once, in a copy of its own zone", () => {
  const zoned = zoneStarts.chain((starts) => {
    const rows = starts.at(-1);
    return fc.tuple(fc.constant(starts), fc.oneof(orderOf(rows), fc.constantFrom(upTo(rows), upTo(rows).reverse())));
  });
  fc.assert(
    fc.property(zoned, fc.integer({ min: 1, max: 7 }), ([starts, rows], times) => {
      const { rowAt, rankOf } = repeatedZones(placedFrom(Uint32Array.from(rows)), starts, times);
      const ranks = upTo(rows.length * times);
      const zoneOf = (row) => starts.findLastIndex((start) => start <= row);
      expect(ranks.map(rowAt).sort((a, b) => a - b)).toEqual(ranks);
      expect(ranks.map((rank) => rankOf(rowAt(rank)))).toEqual(ranks);
      expect(ranks.map((rank) => zoneOf(rowAt(rank) / times))).toEqual(
        rows.flatMap((row) => Array(times).fill(zoneOf(row))),
      );
    }),
    RUNS,
  );
});

test("a column in heap order stays so when its zones are repeated", () => {
  const { rowAt } = repeatedZones(placedFrom(Uint32Array.from(upTo(100))), [0, 40, 40, 100], 3);
  expect(upTo(300).map(rowAt)).toEqual(upTo(300));
});
