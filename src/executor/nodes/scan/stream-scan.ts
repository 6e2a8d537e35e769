/**
 * What Seq Scan and Bitmap Heap Scan share: a read stream over ascending blocks, as in heap_fetch_next_buffer() in
 * heapam.c. Rows are counted a page at a time, and are not looked at one by one.
 */
import type { RowSet } from "../../../data/layout/row-set";
import type { BitmapHeapScan, SeqScan } from "../../../planner/plan";
import { runScan } from "../../../sampling/extrapolation";
import type { Prefetching } from "../../../engine/postgres/prefetching";
import type { BlockReader } from "../../../engine/postgres/read-stream";
import { pagesBefore, rowFinder, type Pages } from "../../rows/heap-order";
import { Node, type Details } from "../node";

export interface StreamPlan {
  kind: "sequential" | "bitmap";
  pages: Pages;
  /** The mean CPU time for the rows of a page. */
  pageUs: number;
  /**
   * Called after each call for rows, with the share of the pages that it read, the heap rows passed and the rows
   * returned.
   */
  note(share: number, heapRows: number, returned: number): void;
}

/** The state of one loop of the scan. */
interface Loop extends StreamPlan {
  rows: RowSet;
  rowAt: (count: number) => number;
  stream: BlockReader;
  /** Pages given to the stream, and received from it. */
  requested: number;
  consumed: number;
  /** The heap row after the last one looked at. */
  endRow: number;
}

export abstract class StreamScan<P extends SeqScan | BitmapHeapScan> extends Node<P> {
  private readonly stats = this.execution.backend.prefetchStats();
  private loop?: Loop;

  protected abstract planStream(): StreamPlan;

  protected override begin(): void {
    const { execution, plan } = this;
    this.loop?.stream.end();
    super.begin();
    const { rows } = execution.planRows.tableRowsOf(plan).boundTo(this.parameters);
    const streamPlan = this.planStream();
    const { pages, kind } = streamPlan;
    const nextBlock = (): number | undefined =>
      loop.requested < pages.count ? pages.blockAt(loop.requested++) : undefined;
    const stream = execution.backend.beginReading(
      execution.heapFile(plan.table.data),
      nextBlock,
      kind,
      this.stats,
      plan.table,
    );
    const loop: Loop = {
      ...streamPlan,
      rows: rows(),
      rowAt: rowFinder(rows()),
      stream,
      requested: 0,
      consumed: 0,
      endRow: 0,
    };
    this.loop = loop;
  }

  protected produce(wanted: number): number {
    const { heap } = this.plan.table.data;
    const loop = this.loop!;
    const { pages, rows, consumed, endRow } = loop;
    const total = this.returned + wanted;
    const isSatisfied = total <= rows.size;
    loop.endRow = isSatisfied ? Math.max(endRow, loop.rowAt(total - 1) + 1) : heap.rows;
    const stop = isSatisfied
      ? Math.min(pages.count, pagesBefore(pages, heap.blockOf(loop.endRow - 1)) + 1)
      : pages.count;
    if (stop > consumed) this.consumeUpTo(loop, stop);
    const returned = Math.min(total, rows.size) - this.returned;
    loop.note((loop.consumed - consumed) / Math.max(1, pages.count), loop.endRow - endRow, returned);
    return returned;
  }

  private consumeUpTo(loop: Loop, stop: number): void {
    const { backend, host, usage } = this.execution;
    const { heapHits, heapReads } = usage;
    const { consumed } = loop;
    const whole = runScan(this.execution, {
      progress: () => loop.consumed,
      tallies: () => [this.stats.tally],
      step: () => {
        if (loop.consumed >= stop || loop.stream.next() === undefined) return false;
        backend.spend(host.heapPageUs + loop.pageUs);
        loop.consumed += 1;
        return true;
      },
      stop: () => stop,
      jump: (to) => {
        loop.requested += to - loop.consumed;
        const { pages } = loop;
        if (loop.requested < pages.count)
          backend.skip(
            this.execution.heapFile(this.plan.table.data),
            pages.blockAt(loop.consumed),
            pages.blockAt(loop.requested),
          );
        loop.consumed = to;
      },
    });
    if (whole || consumed > 0 || stop < loop.pages.count) return;
    // A complete scan accesses each page exactly once, but extrapolation can be off by a read or two.
    const [hits, reads] = [usage.heapHits - heapHits, usage.heapReads - heapReads];
    usage.addEstimate({ [reads > hits ? "heapReads" : "heapHits"]: stop - hits - reads });
  }

  override end(): void {
    this.loop?.stream.end();
    super.end();
  }

  protected override sums(): object[] {
    return [this.stats.tally];
  }

  protected override prefetching(): Prefetching | undefined {
    return this.stats.prefetching();
  }

  protected override details(): Details {
    return this.stats.details();
  }
}
