/** LIMIT and OFFSET, like ExecLimit() in nodeLimit.c. The rows that OFFSET skips are fetched all the same. */
import type { Limit } from "../../../planner/plan";
import { Slice } from "../../rows/slice";
import { Node } from "../node";
import type { Operator } from "../operator";
import { PlanRows } from "../../rows/plan-rows";
import { outerAliasesOf, scopeOf } from "../../../planner/plan-walk";
import { SAMPLE_ROWS, take } from "../../rows/rows";
import { NO_ROW } from "../../rows/tuple";

export const limit: Operator<Limit> = {
  rows: (plan, planRows) => new Slice(planRows.rowsOf(plan.input), plan.offset, countWithTies(plan, planRows)),
  init: (plan, { execution, inputs }) => new LimitNode(execution, plan, inputs(plan.input)),
};

/** WITH TIES adds the rows that sort with the last. They are counted once, for a LIMIT that has no parameters. */
function countWithTies({ input, offset, count, ties }: Limit, { rowsOf, evaluator }: PlanRows): number {
  if (!ties || outerAliasesOf(input).size > 0) return count;
  const [rows, order, end] = [rowsOf(input), evaluator.order(ties, scopeOf(input)), offset + count];
  const first = take(rows.run(NO_ROW, 0), Math.min(end, SAMPLE_ROWS) + SAMPLE_ROWS);
  const last = first[end - 1] ?? rows.around(NO_ROW, end - 1);
  if (!last) return count;
  const after = first.findIndex((tuple, at) => at >= end && order(tuple, last) !== 0);
  return Math.max(count, (after >= 0 ? after : rows.countWhere(NO_ROW, (tuple) => order(tuple, last) <= 0)) - offset);
}

class LimitNode extends Node<Limit> {
  private readonly count = countWithTies(this.plan, this.execution.planRows);

  protected produce(wanted: number): number {
    const count = Math.min(wanted, this.count - this.returned);
    const skipped = this.returned === 0 ? this.plan.offset : 0;
    // Only the next row shows that the ties are over.
    const beyond = Number(this.plan.ties !== undefined && wanted > count);
    return count > 0 ? Math.min(count, Math.max(0, this.children[0]!.next(skipped + count + beyond) - skipped)) : 0;
  }
}
