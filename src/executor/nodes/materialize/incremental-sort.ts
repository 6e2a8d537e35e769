/**
 * Sorts input that is already in order by the leading keys, a group at a time, so that a LIMIT can stop it early.
 * Imitates ExecIncrementalSort() in nodeIncrementalSort.c.
 */
import { lazy } from "../../../common/lazy";
import type { Sort } from "../../../planner/plan";
import { scopeOf } from "../../../planner/plan-walk";
import { Groups } from "../../rows/groups";
import { Node } from "../node";
import type { Operator } from "../operator";
import { sort, tuplesort } from "./sort";

/** Small groups are sorted together, until there are this many rows. */
const DEFAULT_MIN_GROUP_SIZE = 32;

export const incrementalSort: Operator<Sort> = {
  rows: sort.rows,
  init: (plan, { execution, inputs }) => new IncrementalSortNode(execution, plan, inputs(plan.input)),
};

class IncrementalSortNode extends Node<Sort> {
  private readonly presortedGroups = lazy(() => {
    const { plan } = this;
    const { evaluator, rowsOf } = this.execution.planRows;
    const keys = plan.keys.slice(0, plan.presortedKeys).map(({ expression }) => expression);
    return new Groups(evaluator, rowsOf(plan.input), { keys, scope: scopeOf(plan), aggregates: [], plain: false });
  });
  private sorted = 0;

  protected override begin(): void {
    super.begin();
    this.sorted = 0;
  }

  protected produce(wanted: number): number {
    const total = this.returned + wanted;
    if (total > this.sorted) this.sortGroups(total);
    return Math.min(total, this.sorted) - this.returned;
  }

  /** Reads to the end of the group that holds row number `total`, and one row more to see that it is the end. */
  private sortGroups(total: number): void {
    const { bound = Infinity } = this.plan;
    const groups = this.presortedGroups();
    const groupRows = groups.input.size(this.parameters) / Math.max(1, groups.size(this.parameters));
    const needed = Math.max(total, Math.min(DEFAULT_MIN_GROUP_SIZE, bound));
    const end = Math.ceil(Math.ceil(needed / groupRows) * groupRows) + 1 || 1;
    const rows = this.children[0]!.next(end - this.sorted);
    tuplesort(this.execution, this.plan, rows, Math.max(groupRows, DEFAULT_MIN_GROUP_SIZE));
    this.sorted += rows;
  }
}
