/** INSERT, UPDATE, DELETE and MERGE, like ExecModifyTable() in nodeModifyTable.c. Omitted: the writes themselves. */
import type { PassThroughPlan } from "../../../planner/plan";
import { Node } from "../node";
import { inputRows, type Operator } from "../operator";

export const modifyTable: Operator<PassThroughPlan> = {
  rows: inputRows,
  init: (plan, { execution, inputs }) => new ModifyTableNode(execution, plan, inputs(plan.input)),
};

class ModifyTableNode extends Node<PassThroughPlan> {
  /** It always reads its whole input, and returns rows only for RETURNING. */
  protected produce(wanted: number): number {
    const rows = this.children[0]!.next(Infinity);
    return this.plan.computes?.length ? Math.min(wanted, rows) : 0;
  }
}
