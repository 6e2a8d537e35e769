/** Runs the steps of DDL or maintenance in turn. Neither node returns a row. */
import type { Maintenance, Utility } from "../../../planner/plan";
import { ListRows } from "../../rows/list";
import { buildIndex, copyRelation, updateCatalogs, writeHeap } from "../../write/new-files";
import { analyze, vacuum } from "../../write/vacuum";
import { Node, type Details } from "../node";
import type { Operator } from "../operator";

export const utility: Operator<Utility | Maintenance> = {
  rows: (_, { evaluator }) => new ListRows(evaluator.slotOf("no table"), () => ({ count: 0 })),
  init: (plan, { execution, inputs }) => new UtilityNode(execution, plan, inputs(...plan.steps)),
};

class UtilityNode extends Node<Utility | Maintenance> {
  private newBlocks = 0;

  protected produce(): number {
    const { execution, plan } = this;
    const [rows = 0] = this.children.map((child) => child.next(Infinity));
    if (plan.type === "Utility") updateCatalogs(execution, plan.catalogs);
    else this.newBlocks = this.perform(plan.work, rows);
    return 0;
  }

  /** Returns the size of the file that it makes. */
  private perform(work: Maintenance["work"], rows: number): number {
    switch (work.kind) {
      case "Build":
        return buildIndex(this.execution, work);
      case "Rewrite":
      case "Fill":
        return writeHeap(this.execution, work, rows);
      case "Copy":
        return copyRelation(this.execution, work.table);
      case "Vacuum":
      case "Analyze":
        (work.kind === "Vacuum" ? vacuum : analyze)(this.execution, work.table);
        return 0;
    }
  }

  protected override details(): Details {
    return this.newBlocks > 0 ? { "New Blocks": this.newBlocks } : {};
  }
}
