/** Rescans the inner side for each outer row, like ExecNestLoop() in nodeNestloop.c. */
import type { Join } from "../../../planner/plan";
import { outerAliasesOf } from "../../../planner/plan-walk";
import { outerDrivenRows, outputsFor } from "./join-rows";
import { SAMPLE_ROWS } from "../../rows/rows";
import { NO_ROW, weightOf, type Tuple } from "../../rows/tuple";
import { filterUs } from "../../expressions/cpu-time";
import type { Details } from "../node";
import { PerRowNode } from "../per-row-node";
import type { Operator } from "../operator";

export const nestedLoop: Operator<Join> = {
  rows: outerDrivenRows,
  init: (plan, { execution, inputs }) => new NestedLoopNode(execution, plan, inputs(plan.outer, plan.inner)),
};

class NestedLoopNode extends PerRowNode<Join> {
  protected readonly rows = this.execution.planRows.cached(outerDrivenRows, this.plan);
  private readonly inner = this.children[1]!;
  /** With no condition of its own, the join needs to know only how many rows its inner side returns. */
  private readonly onlyCounts = this.plan.joinFilter.length + this.plan.filter.length === 0;
  private readonly isInnerFixed = outerAliasesOf(this.plan.inner).size === 0;
  private readonly stopsAtMatch = this.plan.innerUnique || ["Semi", "Anti"].includes(this.plan.joinType);
  private readonly pairUs = this.execution.host.joinRowUs + filterUs(this.execution, undefined, this.plan.joinFilter);
  private readonly tally = { removedByJoinFilter: 0, removed: 0 };
  /** For the present outer row: the rows that are ready to be returned, and whether the inner side may have more. */
  private ready = 0;
  private isOpen = false;
  private matched = 0;

  protected visit(tuple: Tuple): void {
    const { execution, inner, plan, rows, tally } = this;
    execution.backend.spend(execution.host.rescanUs);
    inner.rescan(tuple);
    this.ready = this.matched = 0;
    this.isOpen = this.onlyCounts;
    if (this.onlyCounts) return;

    const found = rows.matches(tuple, SAMPLE_ROWS);
    const candidates = (): number => execution.planRows.rowsOf(plan.inner).size(this.isInnerFixed ? NO_ROW : tuple);
    // The first of n matches lies on average after 1 / (n + 1) of the rows.
    const pulled = this.pull(
      this.stopsAtMatch && found.length > 0 ? Math.ceil(candidates() / (weightOf(found) + 1)) : Infinity,
    );
    const matches = Math.min(this.stopsAtMatch ? 1 : pulled, Math.round(weightOf(found)));
    execution.effort.items += Math.min(pulled, SAMPLE_ROWS);
    this.ready = Math.round(weightOf(rows.outputsOf(tuple, found)));
    tally.removedByJoinFilter += Math.max(0, pulled - matches);
    tally.removed += Math.max(0, outputsFor(plan.joinType, matches) - this.ready);
  }

  protected resume(wanted: number): number {
    if (this.isOpen) {
      const rows = this.pull(this.stopsAtMatch ? 1 : wanted);
      this.isOpen = !this.stopsAtMatch && rows === wanted;
      this.ready = this.matched > 0 ? rows : outputsFor(this.plan.joinType, rows);
      this.matched += rows;
    }
    const returned = Math.min(wanted, this.ready);
    this.ready -= returned;
    return returned;
  }

  private pull(wanted: number): number {
    const rows = this.inner.next(wanted);
    this.execution.backend.spend(rows * this.pairUs);
    return rows;
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    return {
      ...(this.plan.joinFilter.length > 0 && { "Rows Removed by Join Filter": this.tally.removedByJoinFilter }),
      ...(this.plan.filter.length > 0 && { "Rows Removed by Filter": this.tally.removed }),
    };
  }
}
