/** The order of a heap in which each stretch of pages holds rows from several ranges, evenly mixed. */
import type { RankRange } from "./column";
import { IDENTITY, piecewise, startsOf, type Permutation } from "./permutation";

/** `rowAt` leads from a place in the heap to a row of the ranges, which must cover every row once. */
export function interleaved(all: readonly (readonly RankRange[])[]): Permutation {
  const groups = all.map((ranges) => ranges.filter(({ from, to }) => from < to)).filter(({ length }) => length > 0);
  const totals = groups.map((ranges) => startsOf(ranges.map(({ from, to }) => to - from)));
  const starts = startsOf(totals.map((sums) => sums.at(-1)!)).slice(0, -1);
  if (groups.every((ranges, at) => ranges.length === 1 && ranges[0]!.from === starts[at])) return IDENTITY;
  const byRow = groups
    .flatMap((ranges, group) => ranges.map(({ from }, range) => ({ from, group, range })))
    .sort((a, b) => a.from - b.from);
  // Each range is spread among those before it, as Bresenham's algorithm spreads the steps of a line.
  return {
    rowAt: piecewise(starts, (group, place) => {
      const [ranges, sums] = [groups[group]!, totals[group]!];
      for (let range = ranges.length - 1; range > 0; range--) {
        const [total, own] = [sums[range + 1]!, sums[range + 1]! - sums[range]!];
        const before = Math.floor((place * own) / total);
        if (Math.floor(((place + 1) * own) / total) > before) return ranges[range]!.from + before;
        place -= before;
      }
      return ranges[0]!.from + place;
    }),
    rankOf: piecewise(
      byRow.map(({ from }) => from),
      (at, nth) => {
        const { group, range } = byRow[at]!;
        const sums = totals[group]!;
        let place = Math.ceil(((nth + 1) * sums[range + 1]!) / (sums[range + 1]! - sums[range]!)) - 1;
        for (let later = range + 1; later + 1 < sums.length; later++)
          place = Math.floor((place * sums[later + 1]!) / sums[later]!);
        return starts[group]! + place;
      },
    ),
  };
}
