/** Functions in FROM, like FunctionNext() in nodeFunctionscan.c. All their rows are stored before the first is returned. */
import type { Operator } from "../operator";
import type { ListScan, SubqueryScan } from "../../../planner/plan";
import { subqueryScan, SubqueryScanNode } from "./subquery-scan";
import { PlanRows } from "../../rows/plan-rows";
import { Rows } from "../../rows/rows";
import { rowsReader, storedColumn } from "../../expressions/stored";
import { ListRows, sideBySide } from "../../rows/list";
import { ListScanNode } from "./values-scan";
import { Tuplestore } from "../materialize/tuplestore";

export const functionScan: Operator<ListScan | SubqueryScan> = {
  rows: (plan, planRows) =>
    "input" in plan
      ? subqueryScan.rows(plan, planRows)
      : planRows.filtered(callRows(plan, planRows), plan, plan.filter),
  init: (plan, { execution, inputs }) =>
    "input" in plan ? new BodyScanNode(execution, plan, inputs(plan.input)) : new CallScanNode(execution, plan),
};

function callRows({ alias, calls = [], ordinality }: ListScan, { evaluator }: PlanRows): Rows {
  const slotOf = (name: string): number => evaluator.slotOf(storedColumn(alias, name));
  const sets = calls.map(({ call, names }) => ({ ...rowsReader(call, alias, evaluator), slots: names.map(slotOf) }));
  const numbering = ordinality === undefined ? undefined : slotOf(ordinality);
  return new ListRows(evaluator.slotOf(alias), (outer) =>
    sideBySide(
      sets.map(({ read, slots }) => ({ rows: read(outer), slots })),
      numbering,
    ),
  );
}

class CallScanNode extends ListScanNode {
  protected override guessed(): string | undefined {
    const { alias, calls = [] } = this.plan;
    return calls.map(({ call }) => rowsReader(call, alias, this.execution.planRows.evaluator).guessed).find(Boolean);
  }
}

/** For a function whose rows are those of a query in its body. */
class BodyScanNode extends SubqueryScanNode {
  private readonly store = new Tuplestore(this.execution, this.plan.input, this.children[0]!);
  private position = 0;

  protected override rescanInput(): void {
    this.position = 0;
    this.store.rescan(this.parameters);
    this.store.read(0, Infinity);
  }

  protected override fetch(wanted: number): number {
    const rows = this.store.read(this.position, wanted);
    this.position += rows;
    return rows;
  }
}
