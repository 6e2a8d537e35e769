/** Returns its inputs one after another, like ExecAppend() in nodeAppend.c, with run-time partition pruning. */
import type { Expression } from "../../../expression/expression";
import type { Append } from "../../../planner/plan";
import { Concatenation, type ConcatenationOptions } from "../../rows/concatenation";
import type { PlanRows } from "../../rows/plan-rows";
import { inInput, type Evaluator } from "../../expressions/evaluator";
import type { Tuple } from "../../rows/tuple";
import { Node } from "../node";
import type { Operator } from "../operator";

export const append: Operator<Append> = {
  rows: appendRows,
  init: (plan, { execution, inputs }) => new AppendNode(execution, plan, inputs(...plan.inputs)),
};

function appendRows(plan: Append, planRows: PlanRows): AppendRows {
  return new AppendRows(plan, planRows);
}

export class AppendRows extends Concatenation {
  constructor(plan: Append, { evaluator, rowsOf }: PlanRows) {
    const keyIn = (key: Expression, at: number): Expression => inInput(key, plan, at);
    super(plan.inputs.map(rowsOf), evaluator.slotOf(plan.alias), { isNeeded: pruner(evaluator, plan), keyIn });
  }
}

/** Keeps only the partition that holds the outer row's values, like ExecFindMatchingSubPlans() in execPartition.c. */
function pruner(evaluator: Evaluator, { pruning }: Append): ConcatenationOptions["isNeeded"] {
  const values = pruning?.values.map((value) => evaluator.value(value, ""));
  if (!pruning || !values?.every((read) => read !== undefined)) return undefined;
  let last: { outer: Tuple; partition: number | undefined } | undefined;
  return (outer, at) => {
    if (last?.outer !== outer)
      last = { outer, partition: pruning.table.partitioning!.partitionOf(values.map((read) => read(outer))) };
    return last.partition === pruning.partitions[at];
  };
}

export class AppendNode extends Node<Append> {
  protected readonly rows = this.findRows();
  /** The inputs that are not pruned. */
  protected inputs: number[] = [];

  protected findRows(): AppendRows {
    return this.execution.planRows.cached(appendRows, this.plan);
  }

  protected override begin(): void {
    this.children.forEach((child, at) => child.rescan(this.rows.tagged(this.parameters, at)));
    this.inputs = this.rows.inputsFor(this.parameters);
  }

  protected produce(wanted: number): number {
    return this.inputs.reduce((rows, at) => rows + this.children[at]!.next(wanted - rows), 0);
  }
}
