/** nodeBitmapHeapscan.c in PostgreSQL 18. The bitmap is built whole before the first row, even under a LIMIT. */
import type { BitmapHeapScan } from "../../../planner/plan";
import type { Execution } from "../../execution";
import { bitmapNode, type BitmapNode } from "./bitmap";
import { filterUs } from "../../expressions/cpu-time";
import type { Details } from "../node";
import { StreamScan, type StreamPlan } from "./stream-scan";
import { tableScanRows, type Operator } from "../operator";

export const bitmapHeapScan: Operator<BitmapHeapScan> = {
  rows: tableScanRows,
  init: (plan, { execution }) => new BitmapHeapScanNode(execution, plan, bitmapNode(execution, plan.bitmap, plan)),
};

class BitmapHeapScanNode extends StreamScan<BitmapHeapScan> {
  private readonly tally = { exactPages: 0, lossyPages: 0, removedByRecheck: 0, removed: 0, dead: 0 };

  constructor(
    execution: Execution,
    plan: BitmapHeapScan,
    private readonly bitmap: BitmapNode,
  ) {
    super(execution, plan, [bitmap]);
  }

  protected planStream(): StreamPlan {
    const { execution, tally, bitmap } = this;
    const { table, recheck, filter } = this.plan;
    bitmap.next(Infinity);
    const { members, pages, lossyShare } = bitmap.built;
    const lossyPages = Math.round(pages().count * lossyShare());
    const exactPages = pages().count - lossyPages;
    // Every row of a lossy page is fetched and rechecked.
    const lossyRows = (lossyPages * table.data.heap.rows) / table.data.heap.blocks;
    const fetched = members.size * (1 - lossyShare()) + lossyRows;
    const entries = execution.planRows.tableRowsOf(this.plan).boundTo(this.parameters).entries();
    const matching = Math.min(members.size, entries.size);
    const dead = table.data.dead ? entries.where(table.data.dead.has).size : 0;
    execution.backend.spend(exactPages * execution.host.bitmapPageUs);
    const rowsUs =
      fetched * execution.host.bitmapRowUs +
      (bitmap.needsRecheck ? fetched : lossyRows) * filterUs(execution, table, recheck) +
      matching * filterUs(execution, table, filter);
    const note: StreamPlan["note"] = (share, _, returned) => {
      tally.exactPages += share * exactPages;
      tally.lossyPages += share * lossyPages;
      tally.removedByRecheck += share * Math.max(0, fetched - matching);
      tally.removed += share * (matching - dead) - returned;
      tally.dead += share * dead;
    };
    return { kind: "bitmap", pages: pages(), pageUs: rowsUs / pages().count, note };
  }

  protected override sums(): object[] {
    return [this.tally, ...super.sums()];
  }

  protected override details(): Details {
    const { exactPages, lossyPages, removedByRecheck, removed, dead } = this.tally;
    return {
      "Rows Removed by Index Recheck": removedByRecheck,
      ...(this.plan.filter.length > 0 && { "Rows Removed by Filter": Math.max(0, removed) }),
      "Exact Heap Blocks": exactPages,
      "Lossy Heap Blocks": lossyPages,
      ...(dead > 0 && { "Dead Rows Visited": dead }),
      ...super.details(),
    };
  }
}
