/**
 * Some of a table's rows, numbered in heap order. A RowSet can only be tested and sampled; a Selection also finds its
 * nth row, which is what it takes to keep each row's values together when a write moves or removes others.
 */
import { lazy, memoize } from "../../common/lazy";
import { firstNear, firstWhere } from "../../common/search";
import { countKeptBytes, countWork } from "../../common/work";
import type { RankRange } from "./column";
import { ordinals, piecewise, spread, startsOf, type Permutation } from "./permutation";
import { RowSet } from "./row-set";

/** A larger set is exact only if it is a few runs of consecutive rows. */
const LISTED_ROWS = 2 ** 20;
const MAX_EXTENTS = 1024;
/** In a random scatter, one gap in a million is this many times the median gap. */
const WIDE_GAP = 20;
const PROBES = 64;
const MAX_HALVINGS = 5;

/** A stretch of the table over which `count` of the rows are spread evenly. */
interface Extent extends RankRange {
  count: number;
}

export class Selection {
  /** The rows themselves. Unless `isExact`, `rowAt` gives as many others, which lie as these do. */
  readonly set: RowSet;
  readonly isExact: boolean;
  readonly complement = lazy((): Selection => {
    const { tableRows, size, rowAt, set } = this;
    const otherAt = (nth: number): number => nth + firstWhere(0, size, (at) => rowAt(at) - at > nth);
    const others = this.isExact ? undefined : RowSet.all(tableRows).where((row) => !set.has(row));
    return new Selection(tableRows, tableRows - size, otherAt, this.edges, others, this);
  });

  /** The ranks of the rows in an order of the table, and that order among them. Undefined if they are too many. */
  readonly within = memoize((order: Permutation): { ranks: Selection; order: Permutation } | undefined => {
    if (!this.isListable) return undefined;
    const listed = this.size > this.tableRows / 2 ? this.complement() : this;
    const found = Selection.listed(this.tableRows, listed.rows().map(order.rankOf));
    const ranks = listed === this ? found : found.complement();
    const rowAt = (rank: number): number => this.countBefore(order.rowAt(ranks.rowAt(rank)));
    return { ranks, order: { rowAt, rankOf: (row) => ranks.countBefore(order.rankOf(this.rowAt(row))) } };
  });

  private constructor(
    readonly tableRows: number,
    readonly size: number,
    readonly rowAt: (nth: number) => number,
    /** The rows at which the selected share of the table changes. */
    readonly edges: () => number[],
    sampled?: RowSet,
    private readonly opposite?: Selection,
  ) {
    const has = (row: number): boolean => this.indexOf(row) >= 0;
    this.isExact = !sampled;
    this.set = sampled?.withSize(size) ?? RowSet.ranked(tableRows, { rowAt }, [{ from: 0, to: size }], has);
  }

  static of(set: RowSet): Selection {
    const { tableRows, candidates, isPure } = set;
    const isListable = candidates <= LISTED_ROWS;
    if (isListable && !isPure) return Selection.listed(tableRows, set.list());
    const extents = sampledExtents(set);
    const starts = startsOf(extents.map(({ count }) => count));
    const size = starts.pop()!;
    const areRuns = extents.every(({ from, to, count }) => count === to - from) && (!isPure || size === set.size);
    if (isListable && !areRuns) return Selection.listed(tableRows, set.list());
    const rowAt = piecewise(starts, (at, nth) => {
      const { from, to, count } = extents[at]!;
      return from + Math.floor(nth * ((to - from) / count));
    });
    const edges = (): number[] => extents.flatMap(({ from, to }) => [from, to]);
    return new Selection(tableRows, size, rowAt, edges, areRuns ? undefined : set);
  }

  static listed(tableRows: number, list: readonly number[]): Selection {
    countKeptBytes(8 * list.length);
    const rows = Float64Array.from(list).sort();
    const edges = lazy(() => evenRanges(rows).flatMap(({ from, to }) => [rows[from]!, rows[to - 1]! + 1]));
    return new Selection(tableRows, rows.length, (nth) => rows[nth]!, edges);
  }

  /** The parts must not overlap. */
  static union(tableRows: number, parts: readonly Selection[]): Selection {
    if (parts.length === 1) return parts[0]!;
    const size = parts.reduce((sum, part) => sum + part.size, 0);
    if (size > LISTED_ROWS || parts.some(({ isExact }) => !isExact))
      return Selection.of(RowSet.union(parts.map(({ set }) => set)));
    return Selection.listed(
      tableRows,
      parts.flatMap((part) => part.rows()),
    );
  }

  /** Either these rows or the others can be listed. */
  get isListable(): boolean {
    return this.isExact && Math.min(this.size, this.tableRows - this.size) <= LISTED_ROWS;
  }

  countBefore(row: number): number {
    const { size, rowAt, opposite } = this;
    if (opposite) return row - opposite.countBefore(row);
    if (size === 0 || row <= rowAt(0)) return 0;
    // A row can be no further into the selection than it is from the first row, or from the last.
    const [least, most] = [size - 1 - (rowAt(size - 1) - row), row - rowAt(0)];
    return firstWhere(Math.min(size, Math.max(0, least)), Math.min(size, most), (nth) => rowAt(nth) >= row);
  }

  countIn({ from, to }: RankRange): number {
    return this.countBefore(to) - this.countBefore(from);
  }

  /** The inverse of `rowAt`, or -1. */
  indexOf(row: number): number {
    if (this.opposite) return this.opposite.indexOf(row) < 0 ? this.countBefore(row) : -1;
    const nth = this.countBefore(row);
    return nth < this.size && this.rowAt(nth) === row ? nth : -1;
  }

  rows(): number[] {
    return ordinals(this.size).map(this.rowAt);
  }
}

/** A run's ends lie between two sampled rows, and are found by bisection. */
function sampledExtents(set: RowSet): Extent[] {
  const { sample, has, tableRows } = set;
  const rows = Float64Array.from(sample).sort();
  let end = 0;
  return evenRanges(rows).map((range) => {
    const [first, last] = [rows[range.from]!, rows[range.to - 1]!];
    const from = first + 1 - firstNear(1, first - end + 1, (back) => !has(first - back));
    const to = (end = firstNear(last + 1, rows[range.to] ?? tableRows, (row) => !has(row)));
    const expected = Math.round(((range.to - range.from) * set.size) / rows.length);
    const isRun = spread(to - from, PROBES ** 2 / 4).every((offset) => has(from + offset));
    return { from, to, count: isRun ? to - from : Math.min(to - from, expected) };
  });
}

/** Cuts ascending rows into ranges that are each evenly spread: at wide gaps, and then where the density changes. */
function evenRanges(rows: Float64Array): RankRange[] {
  if (rows.length === 0) return [];
  const gapAfter = (at: number): number => rows[at + 1]! - rows[at]!;
  const gaps = Float64Array.from(spread(rows.length - 1, PROBES), gapAfter).sort();
  const wide = Math.max(WIDE_GAP * (gaps[gaps.length >> 1] ?? 0), (rows.at(-1)! - rows[0]!) / MAX_EXTENTS);
  const starts = [0];
  for (let at = 1; at < rows.length; at++) if (gapAfter(at - 1) > wide) starts.push(at);
  return starts.flatMap((from, at) => halved(rows, { from, to: starts[at + 1] ?? rows.length }, MAX_HALVINGS));
}

/** A range that fails a Kolmogorov-Smirnov test at the 0.1% level is cut where it is furthest from even. */
function halved(rows: Float64Array, { from, to }: RankRange, times: number): RankRange[] {
  countWork((to - from) / 4);
  const perRow = (to - 1 - from) / (rows[to - 1]! - rows[from]!);
  let [cut, furthest] = [from, 1.95 * Math.sqrt(to - from)];
  for (let at = from + 1; at < to && times > 0; at++) {
    const distance = Math.abs((rows[at]! - rows[from]!) * perRow - (at - from));
    if (distance > furthest) [cut, furthest] = [at, distance];
  }
  if (cut === from) return [{ from, to }];
  return [...halved(rows, { from, to: cut }, times - 1), ...halved(rows, { from: cut, to }, times - 1)];
}
