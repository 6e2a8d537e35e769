import fc from "fast-check";
import { expect, test } from "vitest";
import { leastOfTop } from "../../src/data/placement/select";
import { generator } from "../random";

test("the least of the greatest keys is the one that a sort gives, with ties and in any order", () => {
  const sizes = [fc.integer({ min: 1, max: 4000 }), fc.constantFrom(2, 50, 1e6), fc.boolean(), fc.nat()];
  fc.assert(
    fc.property(...sizes, (length, distinct, isSorted, seed) => {
      const { int } = generator(seed);
      const keys = Float64Array.from({ length: length + 3 }, () => int(1, distinct));
      if (isSorted) keys.sort();
      const count = int(1, length);
      const expected = keys.slice(3).sort()[length - count];
      expect(leastOfTop(keys, 3, keys.length, count, new Float64Array(length))).toBe(expected);
    }),
    { seed: 1, numRuns: 200 },
  );
});
