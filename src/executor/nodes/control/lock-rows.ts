/** FOR UPDATE and FOR SHARE, like ExecLockRows() in nodeLockRows.c. Omitted: the cost of the locks. */
import type { PassThroughPlan } from "../../../planner/plan";
import { Node } from "../node";
import { inputRows, type Operator } from "../operator";

export const lockRows: Operator<PassThroughPlan> = {
  rows: inputRows,
  init: (plan, { execution, inputs }) => new LockRowsNode(execution, plan, inputs(plan.input)),
};

class LockRowsNode extends Node<PassThroughPlan> {
  protected produce(wanted: number): number {
    return Math.min(wanted, this.children[0]!.next(wanted));
  }
}
