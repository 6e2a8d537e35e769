/**
 * One row or none, like ExecResult() in nodeResult.c: a SELECT without FROM, a WHERE that is known to be false, or the
 * min() and max() that planagg.c turns into InitPlans which each fetch one row from an index.
 */
import { subexpressions } from "../../../expression/tree";
import type { Result } from "../../../planner/plan";
import { aliasesIn, aliasesOf, isTableScan, ownExpressionsOf, plansIn, scopeOf } from "../../../planner/plan-walk";
import { Concatenation } from "../../rows/concatenation";
import type { PlanRows } from "../../rows/plan-rows";
import { FlatMapRows } from "../../rows/flat-map";
import { Groups } from "../../rows/groups";
import { ListRows } from "../../rows/list";
import type { Rows } from "../../rows/rows";
import { withSlot } from "../../rows/tuple";
import { Node } from "../node";
import type { Operator } from "../operator";

export const result: Operator<Result> = {
  rows(plan, planRows) {
    if (plan.initPlans.length > 0) return minMaxRows(plan, planRows);
    return new ListRows(planRows.evaluator.slotOf("no table"), () => ({ count: plan.empty ? 0 : 1 }));
  },
  init: (plan, { execution, inputs }) => new ResultNode(execution, plan, inputs(...plan.initPlans)),
};

/** Aggregates the few rows that the InitPlans find, which gives the same min() and max() as the whole table would. */
function minMaxRows(plan: Result, { evaluator, rowsOf, root }: PlanRows): Rows {
  const own = aliasesIn(plan);
  const slots = plansIn(plan).flatMap((scan) => (isTableScan(scan) ? [evaluator.slotOf(scan.alias)] : []));
  const found = new Concatenation(plan.initPlans.map(rowsOf), evaluator.slotOf("min and max"));
  // Each InitPlan scans the table under an alias of its own, so a row that one finds is copied to all the aliases.
  const members = new FlatMapRows(found, (tuple) => {
    if (plan.initPlans.length < slots.length) return [tuple];
    const row = slots.map((slot) => tuple.slots[slot]).find((each) => each !== undefined);
    return [slots.reduce((all, slot) => withSlot(all, slot, row, 1), tuple)];
  });
  const scope = scopeOf(plan);
  const aggregates = plansIn(root)
    .flatMap(ownExpressionsOf)
    .flatMap(subexpressions)
    .filter((part) => part.kind === "aggregate" && [...aliasesOf(part, scope)].some((alias) => own.has(alias)));
  return new Groups(evaluator, members, { keys: [], scope, aggregates, plain: true });
}

class ResultNode extends Node<Result> {
  protected produce(): number {
    if (this.plan.empty || this.returned > 0) return 0;
    for (const initPlan of this.children) initPlan.next(1);
    return 1;
  }
}
