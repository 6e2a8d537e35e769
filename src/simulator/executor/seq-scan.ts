/** nodeSeqscan.c in PostgreSQL 18. Omitted: synchronized scans, so it always starts at block 0. */
import { lazy } from "../../catalog/lazy";
import { IDENTITY } from "../../catalog/layout/permutation";
import type { SeqScan } from "../../planner/plan";
import { filterUs } from "./filter";
import type { Details, Source } from "./node";
import { StreamScan, type StreamPlan } from "./stream-scan";

export class SeqScanNode extends StreamScan<SeqScan> {
  private readonly rows = lazy(() => this.execution.matching(this.plan.table, this.plan.filter));

  override source(): Source {
    return { table: this.plan.table, rows: this.rows() };
  }

  protected begin(): StreamPlan {
    const { table, filter } = this.plan;
    const { rows, blocks } = table.heap;
    const rowUs = this.execution.host.seqRowUs + filterUs(this.execution, table, filter);
    return { kind: "sequential", pages: { count: blocks, blockAt: IDENTITY.rowAt }, pageUs: (rows / blocks) * rowUs };
  }

  protected override details(): Details {
    const removed = { "Rows Removed by Filter": Math.max(0, this.endRow - this.totals.rows) };
    return { ...(this.plan.filter.length > 0 && removed), ...super.details() };
  }
}
