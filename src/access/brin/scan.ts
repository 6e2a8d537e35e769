/**
 * The block ranges whose minmax summaries are consistent with a scan's keys. A range is, if each bound is met by some
 * row in it, though no one row need meet them all. Rows are probed, not summarised.
 */
import type { BrinIndex, Table } from "../../schema/catalog";
import type { RankRange } from "../../data/layout/column";
import { IDENTITY, piecewise, spread, startsOf } from "../../data/layout/permutation";
import { uniform } from "../../common/random";
import { RowSet } from "../../data/layout/row-set";
import { firstWhere } from "../../common/search";
import { memoize } from "../../common/lazy";
import type { Value } from "../../expression/expression";
import { compareValues, SATISFIES } from "../../types/values";
import type { Inequality, ScanKey } from "../../planner/plan";
import type { Pages } from "../../executor/rows/heap-order";

const PROBED_RANGES = 1024;
const PROBED_ROWS = 65_536;
/** Fewer ranges than this that a single probe let through may just lie at the edge of the match. */
const MIN_OUTLIERS = 3;

export function matchingRanges(
  table: Table,
  index: BrinIndex,
  keys: readonly ScanKey[],
  matches: RowSet,
): { members: RowSet; pages: Pages } {
  const { heap } = table;
  const count = Math.ceil(heap.blocks / index.pagesPerRange);
  const blockOf = (range: number): number => Math.min(heap.blocks, range * index.pagesPerRange);
  const rangeOf = (row: number): number => Math.floor(heap.blockOf(row) / index.pagesPerRange);
  const tests = keys.flatMap((key) => testsOf(key, table.column(index.keys[key.key]!)!.valueAt));
  const probes = Math.floor(PROBED_ROWS / Math.min(count, PROBED_RANGES));
  const witnesses = memoize((range: number): number => {
    const [first, end] = [heap.firstRowOf(blockOf(range)), heap.firstRowOf(blockOf(range + 1))];
    const rows = [...new Set([first, end - 1, ...spread(end - first, probes).map((at) => first + at)])];
    return Math.min(...tests.map((test) => rows.filter(test).length));
  });

  const known = new Set(matches.draw(PROBED_RANGES).map(rangeOf));
  const grid = spread(count, PROBED_RANGES);
  // Ranges that one probe alone let through tell how many more have an outlier that the probes missed.
  const [none = 0, one = 0] = [0, 1].map((seen) => grid.filter((range) => witnesses(range) === seen).length);
  const missed = one < MIN_OUTLIERS ? 0 : (one / Math.max(1, none)) * Math.max(0, heap.rows / count / probes - 1);
  const isLetThrough = (range: number): boolean =>
    known.has(range) ||
    blockOf(range) >= index.summarizedBlocks ||
    witnesses(range) > 0 ||
    uniform(13, range) > Math.exp(-missed);

  const runs = runsOf(
    [...new Set([0, count - 1, ...grid, ...known])].sort((a, b) => a - b),
    count,
    isLetThrough,
  );
  const rowRuns = runs.map(({ from, to }) => ({
    from: heap.firstRowOf(blockOf(from)),
    to: heap.firstRowOf(blockOf(to)),
  }));
  const has = (row: number): boolean =>
    (rowRuns[firstWhere(0, rowRuns.length, (at) => rowRuns[at]!.to > row)]?.from ?? Infinity) <= row;
  const starts = startsOf(runs.map(({ from, to }) => blockOf(to) - blockOf(from)));
  return {
    members: RowSet.ranked(heap.rows, IDENTITY, rowRuns, has),
    pages: { count: starts.pop()!, blockAt: piecewise(starts, (run, at) => blockOf(runs[run]!.from) + at) },
  };
}

function testsOf(key: ScanKey, valueAt: (row: number) => Value): RowSet["has"][] {
  const meets =
    (operator: Inequality, bound: Value | undefined) =>
    (row: number): boolean =>
      bound !== undefined && valueAt(row) !== null && SATISFIES[operator](compareValues(valueAt(row), bound));
  if (key.kind === "null") return [(row) => (valueAt(row) === null) !== key.negated];
  if (key.kind === "bound") return [meets(key.operator, key.value)];
  const values = key.kind === "equal" ? key.values.filter((value) => value !== null).sort(compareValues) : [];
  return [meets(">=", values[0]), meets("<=", values.at(-1))];
}

/** Between two probed ranges the verdict is taken to change at most once. */
function runsOf(probed: readonly number[], count: number, holds: (range: number) => boolean): RankRange[] {
  const edges = probed.flatMap((range, at) => {
    const previous = probed[at - 1];
    if (previous === undefined) return count > 0 && holds(range) ? [range] : [];
    return holds(previous) === holds(range)
      ? []
      : [firstWhere(previous + 1, range, (each) => holds(each) === holds(range))];
  });
  return edges.flatMap((from, at) => (at % 2 === 0 ? [{ from, to: edges[at + 1] ?? count }] : []));
}
