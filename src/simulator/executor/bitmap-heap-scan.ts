/** nodeBitmapHeapscan.c in PostgreSQL 18. The bitmap is built whole before the first row, even under a LIMIT. */
import { lazy } from "../../catalog/lazy";
import type { BitmapHeapScan } from "../../planner/plan";
import type { Execution } from "../execution";
import { bitmapNode, type BitmapNode } from "./bitmap";
import { filterUs } from "./filter";
import type { Details, Source } from "./node";
import { StreamScan, type StreamPlan } from "./stream-scan";

export class BitmapHeapScanNode extends StreamScan<BitmapHeapScan> {
  private readonly bitmap: BitmapNode;
  private readonly rechecked = lazy(() => this.execution.matching(this.plan.table, this.plan.recheck));
  private readonly rows = lazy(() => {
    const { table, recheck, filter } = this.plan;
    return this.execution.matching(table, [...recheck, ...filter]).intersect(this.bitmap.members());
  });

  constructor(execution: Execution, plan: BitmapHeapScan) {
    const bitmap = bitmapNode(execution, plan.bitmap, plan.table);
    super(execution, plan, [bitmap]);
    this.bitmap = bitmap;
  }

  override source(): Source {
    return { table: this.plan.table, rows: this.rows() };
  }

  protected begin(): StreamPlan {
    const { backend, host } = this.execution;
    const { table, recheck, filter } = this.plan;
    this.bitmap.next(Infinity);
    const pages = this.bitmap.pages();
    const { exactPages, members, lossyRows } = this.work();
    backend.spend(exactPages * host.bitmapPageUs);
    const rowsUs =
      (members * (1 - this.bitmap.lossyShare()) + lossyRows) * host.bitmapRowUs +
      lossyRows * filterUs(this.execution, table, recheck) +
      members * filterUs(this.execution, table, filter);
    return { kind: "bitmap", pages, pageUs: rowsUs / pages.count };
  }

  /** Every row of a lossy page is fetched and rechecked. */
  private work(): { exactPages: number; lossyPages: number; members: number; lossyRows: number } {
    const { heap } = this.plan.table;
    const { count } = this.bitmap.pages();
    const lossyPages = Math.round(count * this.bitmap.lossyShare());
    const lossyRows = (lossyPages * heap.rows) / heap.blocks;
    return { exactPages: count - lossyPages, lossyPages, members: this.bitmap.members().size, lossyRows };
  }

  protected override details(): Details {
    const { exactPages, lossyPages, members, lossyRows } = this.work();
    const passing = Math.min(members, this.rechecked().size);
    const fetched = members * (1 - this.bitmap.lossyShare()) + lossyRows;
    const removed = { "Rows Removed by Filter": Math.max(0, passing * this.shareDone - this.totals.rows) };
    return {
      "Rows Removed by Index Recheck": Math.max(0, fetched - passing) * this.shareDone,
      ...(this.plan.filter.length > 0 && removed),
      "Exact Heap Blocks": exactPages * this.shareDone,
      "Lossy Heap Blocks": lossyPages * this.shareDone,
      ...super.details(),
    };
  }
}
