/** The rows that a scan of a table returns, in heap or index order. It reads no pages: the scan nodes do that. */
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
import { openIndex } from "../../access/methods";
import type { OpenIndex } from "../../access/scan";
import type { Evaluator } from "../expressions/evaluator";
import { MAX_LOOKAHEAD_ROWS } from "./flat-map";
import { rowFinder } from "./heap-order";
import { Parameters, type BoundScan } from "../expressions/parameters";
import { Rows, type Lookup } from "./rows";
import { repeatByWeight, withSlot, type Tuple } from "./tuple";

/** The simulator's work for testing one row, as counted by countWork. */
const CANDIDATE_WORK = 2;

const FEW_PASSING_ROWS = 512;

export class TableRows extends Rows {
  readonly parameters: Parameters;
  readonly boundTo: (outer: Tuple) => BoundScan;
  private readonly slot: number;
  private readonly index: OpenIndex | undefined;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly plan: TableScan,
  ) {
    super();
    this.parameters = new Parameters(evaluator, plan.table, plan.alias);
    this.boundTo = this.parameters.scan(plan, plan.filter);
    this.slot = evaluator.slotOf(plan.alias);
    this.index = "index" in plan ? openIndex(plan) : undefined;
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    const bound = this.boundTo(outer);
    const { candidates, passes } = this.candidateRows(bound, share === 0 ? undefined : this.rowAround(outer, share));
    let rejectedInARow = 0;
    for (const row of candidates) {
      this.evaluator.effort.rows += 1;
      countWork(CANDIDATE_WORK);
      rejectedInARow = passes(row) ? 0 : rejectedInARow + 1;
      if (rejectedInARow === 0) yield withSlot(outer, this.slot, row, 1);
      if (rejectedInARow < MAX_LOOKAHEAD_ROWS) continue;
      // Too many rows have failed the filter to go on testing, so a sample stands in for the rest.
      const last = withSlot(outer, this.slot, row, 1);
      return yield* repeatByWeight(this.orderedSample(outer).filter((later) => this.compare(later, last) > 0));
    }
  }

  override size(outer: Tuple): number {
    return this.boundTo(outer).rows().size;
  }

  lookup(key: Expression): Lookup | undefined {
    const { alias, table } = this.plan;
    const local = this.evaluator.local(key, alias);
    if (local?.alias !== alias) return undefined;
    const column = this.evaluator.dataReader.column(table, local.expression);
    const find: Lookup["find"] = (value, outer, limit) => {
      const { from, to } = ranksOf(column, existingValue(column, value));
      const passing = this.boundTo(outer).rows();
      const { has } = passing;
      // A sample of the value's rows would miss most of the few that pass.
      if (to - from > limit && passing.candidates <= FEW_PASSING_ROWS) {
        this.evaluator.effort.rows += 1 + limit;
        const own = passing.sample.filter((row) => column.order.rankOf(row) >= from && column.order.rankOf(row) < to);
        return own.map((row) => withSlot(outer, this.slot, row, outer.weight));
      }
      const picks = spread(to - from, limit);
      const weight = (outer.weight * (to - from)) / picks.length;
      const found: Tuple[] = [];
      this.evaluator.effort.rows += 1 + picks.length;
      for (const at of picks) {
        const row = column.order.rowAt(from + at);
        if (has(row)) found.push(withSlot(outer, this.slot, row, weight));
      }
      return found;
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
    return this.index ? this.index.compareRows(x, y) : x - y;
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const bound = this.boundTo(outer);
    const walk = this.index && this.candidateRows(bound, undefined);
    this.evaluator.effort.rows += Math.min(walk?.length ?? limit, limit);
    if (walk && walk.length <= limit)
      return [...walk.candidates].filter(walk.passes).map((row) => withSlot(outer, this.slot, row, 1));
    const rows = bound.rows();
    const picks = spread(rows.sample.length, limit);
    // Partitions are often alike, so the same few places in each would show the same few values.
    const { name, whole } = this.plan.table;
    const offset = name === whole.name ? 0 : seedOf(name);
    const rowAt = (at: number): number => rows.sample[(at + offset) % rows.sample.length]!;
    return picks.map((at) => withSlot(outer, this.slot, rowAt(at), rows.size / picks.length));
  }

  protected override sorted(tuples: readonly Tuple[]): readonly Tuple[] {
    const byRow = new Map(tuples.map((tuple) => [this.rowOf(tuple), tuple]));
    const rows = [...byRow.keys()];
    return (this.index?.sortRows(rows) ?? sortRows(rows, [])).map((row) => byRow.get(row)!);
  }

  private rowOf({ slots }: Tuple): number {
    return (slots[this.slot] ?? 0) as number;
  }

  private rowAround(outer: Tuple, share: number): number {
    const rows = this.boundTo(outer).rows();
    const tuple = this.index && this.around(outer, share * rows.size);
    return tuple ? this.rowOf(tuple) : rowFinder(rows)(Math.floor(share * rows.size));
  }

  /** The rows that the scan looks at, from the first or from a given one. */
  private candidateRows(
    bound: BoundScan,
    first: number | undefined,
  ): { length: number; candidates: Iterable<number>; passes: (row: number) => boolean } {
    if (this.index) {
      const { length, exact, sortedRows, rowsFrom } = this.index.search(bound);
      this.evaluator.effort.rows += sortedRows;
      return { length, candidates: rowsFrom(first), passes: (exact ? bound.passing() : bound.rows()).has };
    }
    const rows = bound.rows();
    if (!rows.isSmall || rows.isAll)
      return { length: rows.tableRows, candidates: between(first ?? 0, rows.tableRows), passes: rows.has };
    const listed = sortRows(rows.list(), []).filter((row) => row >= (first ?? 0));
    return { length: listed.length, candidates: listed, passes: () => true };
  }
}

function* between(from: number, to: number): Generator<number, void> {
  for (let row = from; row < to; row++) yield row;
}
