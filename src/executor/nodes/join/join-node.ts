/** What a hash join and a merge join share: their rows, and the cost of each row that they return. */
import type { Join } from "../../../planner/plan";
import { BatchNode } from "../batch-node";
import { filterUs } from "../../expressions/cpu-time";

export abstract class JoinNode extends BatchNode<Join> {
  protected readonly inputRows = this.execution.planRows.rowsOf(this.plan.outer);
  /** Whether it returns the rows of that side that have no match. PostgreSQL's HJ_FILL_OUTER and mj_FillOuter. */
  protected readonly fillsOuter = ["Left", "Full", "Anti"].includes(this.plan.joinType);
  protected readonly fillsInner = ["Right", "Full", "Right Anti"].includes(this.plan.joinType);
  private readonly rowUs =
    this.execution.host.joinRowUs + filterUs(this.execution, undefined, [...this.plan.joinFilter, ...this.plan.filter]);

  protected override produce(wanted: number): number {
    const rows = super.produce(wanted);
    this.execution.backend.spend(rows * this.rowUs);
    return rows;
  }
}
