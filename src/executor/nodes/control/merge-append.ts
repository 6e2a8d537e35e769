/** Merges sorted inputs, like ExecMergeAppend() in nodeMergeAppend.c. */
import { countWork } from "../../../common/work";
import type { Append } from "../../../planner/plan";
import type { PlanRows } from "../../rows/plan-rows";
import type { Comparison } from "../../expressions/evaluator";
import { Slice } from "../../rows/slice";
import { Cursor, SAMPLE_ROWS } from "../../rows/rows";
import type { Tuple } from "../../rows/tuple";
import type { Operator } from "../operator";
import { AppendNode, AppendRows } from "./append";

export const mergeAppend: Operator<Append> = {
  rows: mergedRows,
  init: (plan, { execution, inputs }) => new MergeAppendNode(execution, plan, inputs(...plan.inputs)),
};

function mergedRows(plan: Append, planRows: PlanRows): MergedRows {
  return new MergedRows(plan, planRows);
}

class MergedRows extends AppendRows {
  private readonly order: Comparison;

  constructor(plan: Append, planRows: PlanRows) {
    super(plan, planRows);
    this.order = planRows.evaluator.order(plan.keys, plan.alias);
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    const runs = this.inputsFor(outer).map((at) =>
      this.inputs[at]!.run(this.tagged(outer, at), share)[Symbol.iterator](),
    );
    const heads = runs.map((run) => run.next().value as Tuple | undefined);
    for (;;) {
      countWork(4 * heads.length);
      const least = heads.reduce(
        (best, head, at) => (head && (best < 0 || this.order(head, heads[best]!) < 0) ? at : best),
        -1,
      );
      if (least < 0) return;
      yield heads[least]!;
      heads[least] = runs[least]!.next().value as Tuple | undefined;
    }
  }

  override compare(a: Tuple, b: Tuple): number {
    return this.order(a, b) || super.compare(a, b);
  }
}

/** It holds the next row of every input. The row that it returned last is replaced only when another is asked for. */
class MergeAppendNode extends AppendNode {
  private cursor!: Cursor;
  private pulled: number[] = [];
  /** The rows of each input that have been returned, not counting the latest row. */
  private passed: number[] = [];

  protected override findRows(): AppendRows {
    return this.execution.planRows.cached(mergedRows, this.plan);
  }

  protected override begin(): void {
    super.begin();
    this.cursor = new Cursor(this.rows, this.parameters);
    this.pulled = this.children.map(() => 0);
    this.passed = this.children.map(() => 0);
  }

  protected override produce(wanted: number): number {
    const { execution, pulled, passed, rows } = this;
    const [from, to] = [Math.max(0, this.returned - 1), this.returned + wanted - 1];
    const isNear = wanted <= SAMPLE_ROWS;
    const tuples = wanted === Infinity || isNear ? [] : new Slice(rows, from, to - from).sample(this.parameters);
    for (const tuple of tuples) passed[rows.inputOf(tuple)]! += tuple.weight;
    for (let at = from, tuple; isNear && at < to && (tuple = this.cursor.at(at)); at++)
      passed[rows.inputOf(tuple)]! += 1;

    const pull = (count: (at: number) => number): number => {
      for (const at of this.inputs) pulled[at]! += this.children[at]!.next(count(at) - pulled[at]!);
      return pulled.reduce((sum, each) => sum + each, 0) - this.returned;
    };
    const held = pull((at) => (wanted === Infinity ? wanted : Math.ceil(passed[at]!) + 1));
    const returned = Math.min(wanted, held < wanted ? pull(() => Infinity) : held);
    execution.backend.spend(returned * Math.log2(this.inputs.length + 1) * execution.host.sortComparisonUs);
    return returned;
  }
}
