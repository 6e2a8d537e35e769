/** LIMIT and OFFSET, like ExecLimit() in nodeLimit.c. The rows that OFFSET skips are fetched all the same. */
import type { Limit } from "../../../planner/plan";
import { Slice } from "../../rows/slice";
import { Node } from "../node";
import type { Operator } from "../operator";

export const limit: Operator<Limit> = {
  rows: (plan, { rowsOf }) => new Slice(rowsOf(plan.input), plan.offset, plan.count),
  init: (plan, { execution, inputs }) => new LimitNode(execution, plan, inputs(plan.input)),
};

class LimitNode extends Node<Limit> {
  protected produce(wanted: number): number {
    const count = Math.min(wanted, this.plan.count - this.returned);
    const skipped = this.returned === 0 ? this.plan.offset : 0;
    return count > 0 ? Math.max(0, this.children[0]!.next(skipped + count) - skipped) : 0;
  }
}
