/** Keeps its input's rows so that a rescan need not fetch them again, like ExecMaterial() in nodeMaterial.c. */
import type { MaterializingPlan } from "../../../planner/plan";
import { Node } from "../node";
import { inputRows, type Operator } from "../operator";
import { Tuplestore } from "./tuplestore";

export const material: Operator<MaterializingPlan> = {
  rows: inputRows,
  init: (plan, { execution, inputs }) => new MaterialNode(execution, plan, inputs(plan.input)),
};

class MaterialNode extends Node<MaterializingPlan> {
  private readonly store = new Tuplestore(this.execution, this.plan.input, this.children[0]!);

  protected override begin(): void {
    this.store.rescan(this.parameters);
  }

  protected produce(wanted: number): number {
    return this.store.read(this.returned, wanted);
  }
}
