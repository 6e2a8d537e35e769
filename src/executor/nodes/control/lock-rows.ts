/** FOR UPDATE and its kin, like ExecLockRows() in nodeLockRows.c. No other transaction holds a lock, so none is skipped. */
import type { LockRows } from "../../../planner/plan";
import { filterRows } from "../../rows/flat-map";
import type { Tuple } from "../../rows/tuple";
import { targetReader } from "../../write/targets";
import { inputRows, type Operator } from "../operator";
import { PerRowNode } from "../per-row-node";

export const lockRows: Operator<LockRows> = {
  rows: inputRows,
  init: (plan, { execution, inputs }) => new LockRowsNode(execution, plan, inputs(plan.input)),
};

class LockRowsNode extends PerRowNode<LockRows> {
  protected readonly rows = filterRows(this.execution.planRows.rowsOf(this.plan.input), () => true);
  private readonly readers = this.plan.aliases.map((alias) => targetReader(this.execution.planRows.evaluator, alias));
  private ready = 0;

  protected visit(tuple: Tuple): void {
    for (const { table, row } of this.readers.flatMap((read) => read(tuple) ?? []))
      this.execution.writerOf(table).heap.lock(row);
    this.ready = 1;
  }

  protected resume(): number {
    const { ready } = this;
    this.ready = 0;
    return ready;
  }
}
