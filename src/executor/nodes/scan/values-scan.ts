/**
 * VALUES or a function in FROM, after nodeValuesscan.c and nodeFunctionscan.c. The whole list is charged before the
 * first row, since FunctionNext() puts all of a function's rows in a tuplestore.
 */
import type { ListScan } from "../../../planner/plan";
import { ListRows } from "../../rows/list";
import { filterUs } from "../../expressions/cpu-time";
import { Node } from "../node";
import type { Operator } from "../operator";

export const valuesScan: Operator<ListScan> = {
  rows: (plan, planRows) =>
    planRows.filtered(new ListRows(planRows.evaluator.slotOf(plan.alias), plan.listRows), plan, plan.filter),
  init: (plan, { execution }) => new ValuesScanNode(execution, plan),
};

class ValuesScanNode extends Node<ListScan> {
  protected override begin(): void {
    const { backend, host } = this.execution;
    backend.spend(this.plan.listRows * (host.storeRowUs + filterUs(this.execution, undefined, this.plan.filter)));
  }

  protected produce(wanted: number): number {
    return Math.min(wanted, this.execution.planRows.rowsIfRun(this.plan).size(this.parameters) - this.returned);
  }
}
