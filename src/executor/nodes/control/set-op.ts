/**
 * INTERSECT and EXCEPT, like ExecSetOp() in nodeSetOp.c. Omitted: NULLs that match each other, how often a row repeats
 * under ALL, and a sorted SetOp that a LIMIT stops early.
 */
import type { Operator } from "../operator";
import type { SetOp } from "../../../planner/plan";
import { outerAliasesOf, scopeOf } from "../../../planner/plan-walk";
import { matcher } from "../../rows/matcher";
import { filterRows } from "../../rows/flat-map";
import { Groups } from "../../rows/groups";
import { Node } from "../node";

/** One match decides, so no more than this many rows with the same first column are tried. */
const MAX_CANDIDATES = 128;

export const setOp: Operator<SetOp> = {
  rows({ outer, inner, outputs, command }, { evaluator, rowsOf }) {
    const [scope, keys] = [scopeOf(outer), outputs.map((column) => column.outer)];
    const searched = {
      rows: rowsOf(inner),
      scope: scopeOf(inner),
      keys: outputs.map((column) => column.inner),
      independent: outerAliasesOf(inner).size === 0,
    };
    const matches = matcher(evaluator, searched, { scope, keys, rows: outer.rows });
    const kept = filterRows(
      rowsOf(outer),
      (tuple) => matches(tuple, MAX_CANDIDATES).length > 0 === command.startsWith("Intersect"),
    );
    return command.endsWith("All") ? kept : new Groups(evaluator, kept, { keys, scope, aggregates: [], plain: false });
  },
  init: (plan, { execution, inputs }) => new SetOpNode(execution, plan, inputs(plan.outer, plan.inner)),
};

class SetOpNode extends Node<SetOp> {
  protected override begin(): void {
    super.begin();
    const { backend, host } = this.execution;
    const [outer, inner] = this.children as [Node, Node];
    const outerRows = outer.next(Infinity);
    // With no outer row there is nothing to return, whatever the other side has.
    const rows = outerRows + (outerRows > 0 ? inner.next(Infinity) : 0);
    backend.spend(
      rows * (this.plan.strategy === "Hashed" ? host.hashRowUs : this.plan.outputs.length * host.sortComparisonUs),
    );
  }

  protected produce(wanted: number): number {
    return Math.min(wanted, this.execution.planRows.rowsIfRun(this.plan).size(this.parameters) - this.returned);
  }
}
