/**
 * Reads every page of a table through a read stream, like SeqNext() in nodeSeqscan.c. Omitted: synchronized scans, so
 * it always starts at block 0.
 */
import { IDENTITY } from "../../../data/layout/permutation";
import type { SeqScan } from "../../../planner/plan";
import { filterUs } from "../../expressions/cpu-time";
import type { Details } from "../node";
import { StreamScan, type StreamPlan } from "./stream-scan";
import { tableScanRows, type Operator } from "../operator";

export const seqScan: Operator<SeqScan> = {
  rows: tableScanRows,
  init: (plan, { execution }) => new SeqScanNode(execution, plan),
};

class SeqScanNode extends StreamScan<SeqScan> {
  private readonly tally = { removed: 0, dead: 0 };
  private readonly rowUs = this.execution.host.seqRowUs + filterUs(this.execution, this.plan.table, this.plan.filter);

  protected planStream(): StreamPlan {
    const { heap, dead } = this.plan.table.data;
    return {
      kind: "sequential",
      pages: { count: heap.blocks, blockAt: IDENTITY.rowAt },
      pageUs: (heap.rows / heap.blocks) * this.rowUs,
      note: (_, heapRows, returned) => {
        const unseen = dead ? Math.min(heapRows - returned, (heapRows * dead.size) / heap.rows) : 0;
        this.tally.dead += unseen;
        this.tally.removed += Math.max(0, heapRows - unseen - returned);
      },
    };
  }

  protected override sums(): object[] {
    return [this.tally, ...super.sums()];
  }

  protected override details(): Details {
    const { removed, dead } = this.tally;
    return {
      ...(this.plan.filter.length > 0 && { "Rows Removed by Filter": removed }),
      ...(dead > 0 && { "Dead Rows Visited": dead }),
      ...super.details(),
    };
  }
}
