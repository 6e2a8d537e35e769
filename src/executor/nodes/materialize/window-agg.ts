/**
 * Window functions, like ExecWindowAgg() in nodeWindowAgg.c. Only ranks get values. Omitted: reading to the end of a
 * partition before its first row is returned, unless there is only one partition.
 */
import { uniform } from "../../../common/random";
import type { Expression } from "../../../expression/expression";
import type { WindowAgg } from "../../../planner/plan";
import { scopeOf } from "../../../planner/plan-walk";
import { INT8 } from "../../../types/types";
import { hashOfRow, type Evaluator, type Reader } from "../../expressions/evaluator";
import { Groups } from "../../rows/groups";
import { Rows } from "../../rows/rows";
import { isExact, weightOf, withSlot, withWeight, type Tuple } from "../../rows/tuple";
import { BatchNode } from "../batch-node";
import type { Operator } from "../operator";
import { tapeBytes } from "./tuple-sizes";
import { Slice } from "../../rows/slice";

export const windowAgg: Operator<WindowAgg> = {
  rows(plan, { evaluator, rowsOf }) {
    const [rows, end] = [rowsOf(plan.input), lastRowOf(plan)];
    return new NumberedRows(evaluator, end < Infinity ? new Slice(rows, 0, end) : rows, plan);
  },
  init: (plan, { execution, inputs }) => new WindowAggNode(execution, plan, inputs(plan.input)),
};

/** With one partition, the node ends at the first row that fails its run condition. */
function lastRowOf({ runCondition, partitionBy, readsWholePartition }: WindowAgg): number {
  return runCondition && partitionBy.length === 0 && !readsWholePartition ? Math.max(0, runCondition.rows) : Infinity;
}

const COUNT: Expression = { kind: "aggregate", type: INT8, name: "count", distinct: false, args: [] };

export function isRank(call: Expression): boolean {
  return call.kind === "call" && ["row_number", "rank", "dense_rank"].includes(call.name);
}

/** Ranks are taken to be row numbers, as if no two rows tied. */
class NumberedRows extends Rows {
  private readonly partitions: Groups;
  private readonly partitionOf: Reader;
  private readonly slots: number[];

  constructor(
    private readonly evaluator: Evaluator,
    private readonly input: Rows,
    private readonly plan: WindowAgg,
  ) {
    super();
    const [keys, scope] = [plan.partitionBy, scopeOf(plan)];
    this.partitions = new Groups(evaluator, input, { keys, scope, aggregates: [COUNT], plain: keys.length === 0 });
    this.partitionOf = evaluator.keys(keys, scope);
    this.slots = plan.functions.filter(isRank).map((call) => evaluator.slotOf(call));
  }

  lookup(): undefined {
    return undefined;
  }

  compare(a: Tuple, b: Tuple): number {
    return this.input.compare(a, b);
  }

  /** A sample tells only the size of each partition, so a row gets a random rank within its own. */
  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const kept = this.plan.runCondition?.rows ?? Infinity;
    const tuples = this.input.sample(outer, limit);
    if (isExact(tuples)) {
      const seen = new Map<unknown, number>();
      return this.sorted(tuples).flatMap((tuple) => {
        const number = (seen.get(this.partitionOf(tuple)) ?? 0) + 1;
        seen.set(this.partitionOf(tuple), number);
        return number <= kept ? [this.numbered(tuple, number, 1)] : [];
      });
    }
    const partitions = this.partitions.sample(outer, limit);
    const placeAmong = (rows: number, tuple: Tuple): number => 1 + Math.floor(rows * uniform(11, hashOfRow(tuple)));
    if (kept === Infinity)
      return tuples.map((tuple) =>
        this.numbered(tuple, placeAmong(weightOf(tuples) / weightOf(partitions), tuple), tuple.weight),
      );
    return partitions.map((first) => {
      const rows = Math.min(kept, Number(this.evaluator.slotValue(COUNT)(first)));
      return this.numbered(first, placeAmong(rows, first), first.weight * rows);
    });
  }

  private numbered(tuple: Tuple, number: number, weight: number): Tuple {
    return this.slots.reduce((numbered, slot) => withSlot(numbered, slot, number, weight), withWeight(tuple, weight));
  }
}

class WindowAggNode extends BatchNode<WindowAgg> {
  protected readonly inputRows = this.execution.planRows.rowsOf(this.plan.input);
  /** Rows that have been read but not yet returned. */
  private held = 0;

  protected override begin(): void {
    super.begin();
    this.held = 0;
  }

  protected override produce(wanted: number): number {
    const left = lastRowOf(this.plan) - this.returned;
    if (left < Infinity) return Math.min(left, this.pull(Math.min(wanted, left + 1)));
    return this.plan.runCondition ? super.produce(wanted) : this.pull(wanted);
  }

  protected override pull(wanted: number): number {
    const { backend, host } = this.execution;
    const { readsWholePartition, partitionBy, functions, input } = this.plan;
    const readsAll = readsWholePartition && partitionBy.length === 0;
    const rows = super.pull(readsAll ? Infinity : wanted);
    backend.spend(rows * (host.storeRowUs + functions.length * host.aggregateRowUs));
    if (readsAll && tapeBytes(rows, input) > this.execution.workMemBytes)
      this.execution.spill(tapeBytes(rows, input), tapeBytes(rows, input));
    const returned = Math.min(wanted, this.held + rows);
    this.held += rows - returned;
    return returned;
  }
}
