/** Fetches rows by ctid, like TidNext() in nodeTidscan.c: one buffer access for each, in the order of the heap. */
import { sortRows } from "../../../data/layout/sort";
import type { TidScan } from "../../../planner/plan";
import { filterUs } from "../../expressions/cpu-time";
import { Node, type Details } from "../node";
import { tableScanRows, type Operator } from "../operator";

export const tidScan: Operator<TidScan> = {
  rows: tableScanRows,
  init: (plan, { execution }) => new TidScanNode(execution, plan),
};

class TidScanNode extends Node<TidScan> {
  private readonly tally = { removed: 0 };
  private rows: number[] = [];
  private passes: (row: number) => boolean = () => true;

  protected override begin(): void {
    const bound = this.execution.planRows.tableRowsOf(this.plan).boundTo(this.parameters);
    this.rows = sortRows(bound.entries().list(), []).reverse();
    this.passes = bound.passing().has;
  }

  protected produce(wanted: number): number {
    const { execution } = this;
    const { backend, host } = execution;
    const { table, filter } = this.plan;
    let returned = 0;
    while (returned < wanted && this.rows.length > 0) {
      const row = this.rows.pop()!;
      backend.release(backend.readBuffer(execution.heapFile(table.data), table.data.heap.blockOf(row)));
      backend.spend(host.heapPageUs + host.heapFetchUs + filterUs(execution, table, filter));
      if (this.passes(row)) returned++;
      else this.tally.removed++;
    }
    return returned;
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    return this.plan.filter.length > 0 ? { "Rows Removed by Filter": this.tally.removed } : {};
  }
}
