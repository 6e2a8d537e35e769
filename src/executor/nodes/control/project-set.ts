/** Set-returning functions in a select list, like ExecProjectSet() in nodeProjectSet.c. */
import type { Operator } from "../operator";
import type { ProjectSet } from "../../../planner/plan";
import { rowsReader } from "../../expressions/stored";
import { scopeOf } from "../../../planner/plan-walk";
import { ListRows, sideBySide } from "../../rows/list";
import { expressionKey } from "../../../expression/tree";
import { FlatMapRows } from "../../rows/flat-map";
import { BatchNode } from "../batch-node";

export const projectSet: Operator<ProjectSet> = {
  rows(plan, { evaluator, rowsOf }) {
    const sets = plan.functions.map((call) => ({
      ...rowsReader(call, scopeOf(plan), evaluator),
      slots: [evaluator.slotOf(call)],
    }));
    const made = new ListRows(evaluator.slotOf(`rows of ${plan.functions.map(expressionKey).join()}`), (tuple) =>
      sideBySide(sets.map(({ read, slots }) => ({ rows: read(tuple), slots }))),
    );
    return new FlatMapRows(rowsOf(plan.input), (tuple, limit) => made.sample(tuple, limit));
  },
  init: (plan, { execution, inputs }) => new ProjectSetNode(execution, plan, inputs(plan.input)),
};

class ProjectSetNode extends BatchNode<ProjectSet> {
  protected readonly inputRows = this.execution.planRows.rowsOf(this.plan.input);

  protected override produce(wanted: number): number {
    const rows = super.produce(wanted);
    this.execution.backend.spend(rows * this.plan.functions.length * this.execution.host.functionUs);
    return rows;
  }

  protected override guessed(): string | undefined {
    const { evaluator } = this.execution.planRows;
    return this.plan.functions.map((call) => rowsReader(call, scopeOf(this.plan), evaluator).guessed).find(Boolean);
  }
}
