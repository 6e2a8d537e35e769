/**
 * Reads a materialized CTE, like CteScanNext() in nodeCtescan.c. All scans of one CTE share a tuplestore, and the CTE's
 * plan is reported under the first of them.
 */
import type { SubqueryScan } from "../../../planner/plan";
import type { Execution } from "../../execution";
import { Tuplestore } from "../materialize/tuplestore";
import type { Node } from "../node";
import type { Operator } from "../operator";
import { subqueryScan, SubqueryScanNode } from "./subquery-scan";

export const cteScan: Operator<SubqueryScan> = {
  rows: subqueryScan.rows,
  init(plan, { execution, inputs, cteStores }) {
    const name = plan.cteName ?? plan.alias;
    const children = cteStores.has(name) ? [] : inputs(plan.input);
    if (children[0]) cteStores.set(name, new Tuplestore(execution, plan.input, children[0]));
    return new CteScanNode(execution, plan, children, cteStores.get(name)!);
  },
};

class CteScanNode extends SubqueryScanNode {
  private position = 0;

  constructor(
    execution: Execution,
    plan: SubqueryScan,
    children: readonly Node[],
    private readonly store: Tuplestore,
  ) {
    super(execution, plan, children);
  }

  protected override rescanInput(): void {
    this.position = 0;
    if (this.children.length > 0) this.store.rescan(this.parameters);
  }

  protected override fetch(wanted: number): number {
    const rows = this.store.read(this.position, wanted);
    this.position += rows;
    return rows;
  }
}
