/** Scans that read some blocks of a table in order: nodeTidrangescan.c, and nodeSamplescan.c, which has no read stream. */
import { tableScanRows, type Operator } from "../operator";
import type { SampleScan, TidRangeScan } from "../../../planner/plan";
import { StreamScan, type StreamPlan } from "./stream-scan";
import { pagesOf } from "../../rows/heap-order";
import { RowSet } from "../../../data/layout/row-set";
import { filterUs } from "../../expressions/cpu-time";
import type { Details } from "../node";

export const blockScan: Operator<TidRangeScan | SampleScan> = {
  rows: tableScanRows,
  init: (plan, { execution }) => new BlockScanNode(execution, plan),
};

class BlockScanNode extends StreamScan<TidRangeScan | SampleScan> {
  private readonly tally = { removed: 0 };

  protected planStream(): StreamPlan {
    const { execution, plan } = this;
    const { heap } = plan.table.data;
    const entries = execution.planRows.tableRowsOf(plan).boundTo(this.parameters).entries();
    const readsEveryBlock = "sample" in plan && plan.sample.readsEveryBlock;
    const pages = pagesOf(heap, readsEveryBlock ? RowSet.all(heap.rows) : entries);
    const rowUs = execution.host.seqRowUs + filterUs(execution, plan.table, plan.filter);
    return {
      kind: "sample" in plan ? "sample" : "sequential",
      pages,
      pageUs: (entries.size * rowUs) / Math.max(1, pages.count),
      note: (share, _, returned) => (this.tally.removed += share * entries.size - returned),
    };
  }

  protected override sums(): object[] {
    return [this.tally, ...super.sums()];
  }

  protected override details(): Details {
    const removed = this.plan.filter.length > 0 && { "Rows Removed by Filter": Math.max(0, this.tally.removed) };
    return { ...removed, ...super.details() };
  }
}
