/** VALUES, like ValuesNext() in nodeValuesscan.c. */
import type { Operator } from "../operator";
import type { ListScan } from "../../../planner/plan";
import { ListRows } from "../../rows/list";
import { Node } from "../node";
import { filterUs } from "../../expressions/cpu-time";

export const valuesScan: Operator<ListScan> = {
  rows: (plan, planRows) =>
    planRows.filtered(
      new ListRows(planRows.evaluator.slotOf(plan.alias), () => ({ count: plan.listRows })),
      plan,
      plan.filter,
    ),
  init: (plan, { execution }) => new ListScanNode(execution, plan),
};

/** A scan of rows that are at hand, and cost no I/O. */
export class ListScanNode extends Node<ListScan> {
  private readonly rowUs = this.execution.host.storeRowUs + filterUs(this.execution, undefined, this.plan.filter);
  private size = 0;

  protected override begin(): void {
    this.size = this.execution.planRows.rowsIfRun(this.plan).size(this.parameters);
    this.execution.backend.spend(this.size * this.rowUs);
  }

  protected produce(wanted: number): number {
    return Math.min(wanted, this.size - this.returned);
  }
}
