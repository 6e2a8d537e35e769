/**
 * Scanning a BRIN index: bringetbitmap in brin.c, with brin_minmax_consistent. A range matches if each bound is met by
 * some row in it, though no one row need meet them all. No summaries are built here: a sample of rows is tested.
 */
import type { Table } from "../../schema/catalog";
import type { RankRange } from "../../data/layout/column";
import { IDENTITY, piecewise, spread, startsOf } from "../../data/layout/permutation";
import { uniform } from "../../common/random";
import { RowSet } from "../../data/layout/row-set";
import { firstWhere } from "../../common/search";
import { memoize } from "../../common/lazy";
import type { Value } from "../../expression/expression";
import { compareValues, SATISFIES } from "../../types/values";
import type { BitmapResult, BitmapScanDesc } from "../scan";
import type { Inequality, ScanKey } from "../scan-key";
import type { BrinIndex } from "./build";

/** The size of the sample, which bounds the simulator's work. */
const PROBED_RANGES = 1024;
const PROBED_ROWS = 65_536;
/** If fewer ranges than this have just one matching row in the sample, they may be the edges of a run, not outliers. */
const MIN_OUTLIERS = 3;
/** bringetbitmap does not know how many rows it has found, and reports this many for each page. */
const TUPLES_PER_PAGE = 10;

export function getBitmap(index: BrinIndex, scan: BitmapScanDesc): BitmapResult {
  const { context, table, scanKeys, entries } = scan;
  const { backend, host } = context;
  const file = context.file(index, "index", index.statistics.pages);
  // Every page after the metapage is read, whatever the keys are.
  const position = {
    length: index.statistics.pages,
    progress: 1,
    jump: (block: number) => void (position.progress = block),
  };
  scan.run(position, () => {
    if (position.progress < position.length) backend.release(backend.readBuffer(file, position.progress++));
    return position.progress < position.length;
  });
  const { members, lossyPages } = matchingRanges(table, index, scanKeys, entries());
  scan.instrument.searches += 1;
  backend.spend(
    (table.data.heap.blocks / index.pagesPerRange) * host.brinRangeUs + lossyPages.count * host.bitmapInsertUs,
  );
  return { members, lossyPages, tuples: TUPLES_PER_PAGE * lossyPages.count };
}

function matchingRanges(
  table: Table,
  index: BrinIndex,
  keys: readonly ScanKey[],
  matches: RowSet,
): Required<Pick<BitmapResult, "members" | "lossyPages">> {
  const { heap } = table.data;
  const count = Math.ceil(heap.blocks / index.pagesPerRange);
  const blockOf = (range: number): number => Math.min(heap.blocks, range * index.pagesPerRange);
  const rangeOf = (row: number): number => Math.floor(heap.blockOf(row) / index.pagesPerRange);
  const tests = keys.flatMap((key) => testsOf(key, table.data.column(index.keys[key.key]!.expression)!.valueAt));
  const probes = Math.floor(PROBED_ROWS / Math.min(count, PROBED_RANGES));
  const sampledMatches = memoize((range: number): number => {
    const [first, end] = [heap.firstRowOf(blockOf(range)), heap.firstRowOf(blockOf(range + 1))];
    const rows = [...new Set([first, end - 1, ...spread(end - first, probes).map((at) => first + at)])];
    return Math.min(...tests.map((test) => rows.filter(test).length));
  });

  const known = new Set(matches.draw(PROBED_RANGES).map(rangeOf));
  const grid = spread(count, PROBED_RANGES);
  // The ranges with just one match in the sample tell how many others have an outlier that the sample missed.
  const [none = 0, one = 0] = [0, 1].map((seen) => grid.filter((range) => sampledMatches(range) === seen).length);
  const missed = one < MIN_OUTLIERS ? 0 : (one / Math.max(1, none)) * Math.max(0, heap.rows / count / probes - 1);
  const isConsistent = (range: number): boolean =>
    known.has(range) ||
    blockOf(range) >= index.summarizedBlocks ||
    sampledMatches(range) > 0 ||
    uniform(13, range) > Math.exp(-missed);

  const runs = runsOf(
    [...new Set([0, count - 1, ...grid, ...known])].sort((a, b) => a - b),
    count,
    isConsistent,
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
    lossyPages: { count: starts.pop()!, blockAt: piecewise(starts, (run, at) => blockOf(runs[run]!.from) + at) },
  };
}

/** A range is consistent with the key if each of these tests is passed by one of its rows. */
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

/** The runs of ranges for which `holds` is true. Between two probed ranges it is taken to change at most once. */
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
