/** Filters the rows of a subquery that was planned apart, like ExecSubqueryScan() in nodeSubqueryscan.c. */
import type { SubqueryScan } from "../../../planner/plan";
import { BatchNode } from "../batch-node";
import { filterUs } from "../../expressions/cpu-time";
import type { Details } from "../node";
import type { Operator } from "../operator";

export const subqueryScan: Operator<SubqueryScan> = {
  rows: (plan, planRows) => planRows.filtered(planRows.rowsOf(plan.input), plan, plan.filter),
  init: (plan, { execution, inputs }) => new SubqueryScanNode(execution, plan, inputs(plan.input)),
};

export class SubqueryScanNode extends BatchNode<SubqueryScan> {
  protected readonly inputRows = this.execution.planRows.rowsOf(this.plan.input);
  private readonly rowUs = filterUs(this.execution, undefined, this.plan.filter);
  private readonly tally = { fetched: 0 };

  protected override pull(wanted: number): number {
    const rows = this.fetch(wanted);
    this.tally.fetched += rows;
    this.execution.backend.spend(rows * this.rowUs);
    return rows;
  }

  protected fetch(wanted: number): number {
    return super.pull(wanted);
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    if (this.plan.filter.length === 0) return {};
    return { "Rows Removed by Filter": Math.max(0, this.tally.fetched - this.totals.rows) };
  }
}
