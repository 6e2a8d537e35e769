/** A recursive query, like ExecRecursiveUnion() in nodeRecursiveunion.c, and its work table (nodeWorktablescan.c). */
import type { Operator } from "../operator";
import type { ListScan, RecursiveUnion } from "../../../planner/plan";
import { recursionRows, WorkTableRows } from "../../rows/recursion";
import { ListScanNode } from "../scan/values-scan";
import { Node } from "../node";

export const recursiveUnion: Operator<RecursiveUnion> = {
  rows: recursionRows,
  init: (plan, { execution, inputs }) => new RecursiveUnionNode(execution, plan, inputs(plan.outer, plan.inner)),
};

export const workTableScan: Operator<ListScan> = {
  rows(plan, planRows) {
    const union = planRows.evaluator.relationOf(plan.iteration!.relation!) as RecursiveUnion;
    const names = union.outputs.map(({ name }) => name);
    const rows = new WorkTableRows(plan, () => planRows.cached(recursionRows, union), names, planRows.evaluator);
    return planRows.filtered(rows, plan, plan.filter);
  },
  init: (plan, { execution }) => new ListScanNode(execution, plan),
};

class RecursiveUnionNode extends Node<RecursiveUnion> {
  private readonly rows = this.execution.planRows.cached(recursionRows, this.plan);
  /** The iterations that have run, and the rows that they made. */
  private iterations = 0;
  private made = 0;
  private hasEnded = false;

  protected override begin(): void {
    this.iterations = this.made = 0;
    this.hasEnded = false;
  }

  protected produce(wanted: number): number {
    while (this.made < this.returned + wanted && !this.hasEnded) this.iterate();
    return Math.min(wanted, Math.round(this.made) - this.returned);
  }

  /** The last run of the recursive term is the one that finds nothing. */
  private iterate(): void {
    const { rows, parameters, iterations } = this;
    const { backend, host } = this.execution;
    const found = rows.iteration(parameters, iterations);
    const term = this.children[Math.min(1, iterations)]!;
    term.rescan(iterations === 0 ? parameters : rows.reading(parameters, iterations - 1));
    backend.spend(term.next(Infinity) * (host.storeRowUs + (this.plan.all ? 0 : host.hashRowUs)));
    this.made += found ? found.values.length * found.weight : 0;
    this.hasEnded = !found;
    this.iterations += 1;
  }

  protected override guessed(): string | undefined {
    return this.rows.guessed;
  }
}
