/** The rows that a scan of a table returns, in heap or index order. */
import { countDistinct, nonNullRows, ranksOf } from "../../data/layout/column";
import { spread } from "../../data/layout/permutation";
import { seedOf } from "../../common/random";
import { sortRows } from "../../data/layout/sort";
import { lazy } from "../../common/lazy";
import { existingValue } from "../../data/matching";
import type { Expression } from "../../expression/expression";
import { compareValues } from "../../types/values";
import type { TableScan } from "../../planner/plan-walk";
import { countWork } from "../../common/work";
import { KeyRanges } from "../../access/btree/scan/key-ranges";
import { OrientedBtree } from "../../access/btree/scan/oriented";
import type { Evaluator } from "./evaluator";
import { PATIENCE_ROWS } from "./expansion";
import { rowFinder } from "./heap-order";
import { Parameters, type BoundScan } from "./parameters";
import { Rows, type Lookup } from "./rows";
import { standIns, withSlot, type Tuple } from "./tuple";

const LONGEST_STRIDE = 512;
const CANDIDATE_WORK = 2;

export class TableRows extends Rows {
  readonly parameters: Parameters;
  readonly boundTo: (outer: Tuple) => BoundScan;
  private readonly slot: number;
  private readonly tree: OrientedBtree | undefined;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly plan: TableScan,
  ) {
    super();
    this.parameters = new Parameters(evaluator, plan.table, plan.alias);
    this.boundTo = this.parameters.scan(plan, plan.filter);
    this.slot = evaluator.slotOf(plan.alias);
    this.tree = "index" in plan ? new OrientedBtree(plan.index, plan.backward) : undefined;
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    const bound = this.boundTo(outer);
    const { candidates, passes } = this.walk(bound, share === 0 ? undefined : this.rowAround(outer, share));
    let fruitless = 0;
    for (const row of candidates) {
      this.evaluator.effort.rows += 1;
      countWork(CANDIDATE_WORK);
      fruitless = passes(row) ? 0 : fruitless + 1;
      if (fruitless === 0) yield withSlot(outer, this.slot, row, 1);
      if (fruitless < PATIENCE_ROWS) continue;
      const last = withSlot(outer, this.slot, row, 1);
      return yield* standIns(this.orderedSample(outer).filter((later) => this.compare(later, last) > 0));
    }
  }

  override size(outer: Tuple): number {
    return this.boundTo(outer).rows().size;
  }

  lookup(key: Expression): Lookup | undefined {
    const { alias, table } = this.plan;
    const local = this.evaluator.local(key, alias);
    if (local?.alias !== alias) return undefined;
    const column = this.evaluator.beliefs.column(table, local.expression);
    const find: Lookup["find"] = (value, outer, limit) => {
      const { from, to } = ranksOf(column, existingValue(column, value));
      const { has } = this.boundTo(outer).rows();
      const rows = spread(to - from, limit).map((at) => column.order.rowAt(from + at));
      this.evaluator.effort.rows += 1 + rows.length;
      return rows.filter(has).map((row) => withSlot(outer, this.slot, row, (outer.weight * (to - from)) / rows.length));
    };
    const ends = lazy(() =>
      [0, nonNullRows(column) - 1].map((rank) => (column.rows > 0 ? column.quantile(Math.max(0, rank)) : null)),
    );
    return {
      find,
      distinct: () => countDistinct(column),
      spans: (value) => compareValues(ends()[0]!, value) <= 0 && compareValues(value, ends()[1]!) <= 0,
      existing: (value) => existingValue(column, value),
    };
  }

  compare(a: Tuple, b: Tuple): number {
    const [x, y] = [this.rowOf(a), this.rowOf(b)];
    return this.tree ? this.tree.compareRows(x, y) : x - y;
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const bound = this.boundTo(outer);
    const walk = this.tree && this.walk(bound, undefined);
    this.evaluator.effort.rows += Math.min(walk?.length ?? limit, limit);
    if (walk && walk.length <= limit)
      return [...walk.candidates].filter(walk.passes).map((row) => withSlot(outer, this.slot, row, 1));
    const rows = bound.rows();
    const picks = spread(rows.sample.length, limit);
    // Partitions are often alike, so the same few places in each would show the same few values.
    const { name, whole } = this.plan.table;
    const turn = name === whole.name ? 0 : seedOf(name);
    const rowAt = (at: number): number => rows.sample[(at + turn) % rows.sample.length]!;
    return picks.map((at) => withSlot(outer, this.slot, rowAt(at), rows.size / picks.length));
  }

  protected override sorted(tuples: readonly Tuple[]): readonly Tuple[] {
    const byRow = new Map(tuples.map((tuple) => [this.rowOf(tuple), tuple]));
    const rows = sortRows([...byRow.keys()], this.tree?.btree.keys ?? []);
    return (this.tree?.backward ? rows.reverse() : rows).map((row) => byRow.get(row)!);
  }

  private rowOf({ slots }: Tuple): number {
    return (slots[this.slot] ?? 0) as number;
  }

  private rowAround(outer: Tuple, share: number): number {
    const rows = this.boundTo(outer).rows();
    const tuple = this.tree && this.around(outer, share * rows.size);
    return tuple ? this.rowOf(tuple) : rowFinder(rows)(Math.floor(share * rows.size));
  }

  /** The rows that the scan looks at, from the first or from a given one. */
  private walk(
    bound: BoundScan,
    first: number | undefined,
  ): { length: number; candidates: Iterable<number>; passes: (row: number) => boolean } {
    if (this.tree) {
      this.evaluator.effort.rows += this.tree.sortRowsFor(bound.scanKeys);
      const ranges = new KeyRanges(this.tree, bound.scanKeys, true);
      return {
        length: ranges.spans.reduce((sum, { from, to }) => sum + to - from, 0),
        candidates: entriesIn(this.tree, ranges, first === undefined ? 0 : Math.floor(this.tree.positionOf(first))),
        passes: (ranges.exact ? bound.passing() : bound.rows()).has,
      };
    }
    const rows = bound.rows();
    if (!rows.isSmall || rows.isAll)
      return { length: rows.tableRows, candidates: between(first ?? 0, rows.tableRows), passes: rows.has };
    const listed = sortRows(rows.list(), []).filter((row) => row >= (first ?? 0));
    return { length: listed.length, candidates: listed, passes: () => true };
  }
}

/** Most runs end after a row or two, so entries are fetched in growing strides. */
function* entriesIn(tree: OrientedBtree, ranges: KeyRanges, position: number): Generator<number, void> {
  let stride = 32;
  for (const range of ranges.from(position))
    for (let { from } = range; from < range.to; from += stride, stride = Math.min(LONGEST_STRIDE, 2 * stride)) {
      const rows = tree.rowsIn({ from, to: Math.min(range.to, from + stride) });
      yield* tree.backward ? rows.reverse() : rows;
    }
}

function* between(from: number, to: number): Generator<number, void> {
  for (let row = from; row < to; row++) yield row;
}
