/** What sequential and bitmap heap scans share: a read stream over ascending blocks, and no work for each row. */
import type { RowSet } from "../../data/layout/row-set";
import type { BitmapHeapScan, SeqScan } from "../../planner/plan";
import { run } from "../../sampling/extrapolation";
import type { Prefetching } from "../../engine/postgres/prefetching";
import type { BlockReader } from "../../engine/postgres/read-stream";
import { pagesBefore, rowFinder, type Pages } from "../rows/heap-order";
import { Node, type Details } from "./node";

export interface StreamPlan {
  kind: "sequential" | "bitmap";
  pages: Pages;
  /** The mean CPU time for the rows of a page. */
  pageUs: number;
  /** Is told of each stretch of the scan: the share of its pages, the heap rows passed, and the rows returned. */
  note(share: number, heapRows: number, returned: number): void;
}

interface Pass extends StreamPlan {
  rows: RowSet;
  rowAt: (count: number) => number;
  stream: BlockReader;
  /** Pages handed to the stream, and taken from it. */
  requested: number;
  consumed: number;
  /** The heap row after the last one looked at. */
  endRow: number;
}

export abstract class StreamScan<P extends SeqScan | BitmapHeapScan> extends Node<P> {
  private readonly stats = this.execution.backend.prefetchStats();
  private pass?: Pass;

  protected abstract planStream(): StreamPlan;

  protected override begin(): void {
    const { execution, plan } = this;
    this.pass?.stream.end();
    super.begin();
    const { rows } = execution.contents.tableRowsOf(plan).boundTo(this.parameters);
    const streamPlan = this.planStream();
    const { pages, kind } = streamPlan;
    const nextBlock = (): number | undefined =>
      pass.requested < pages.count ? pages.blockAt(pass.requested++) : undefined;
    const stream = execution.backend.beginReading(
      execution.heapFile(plan.table),
      nextBlock,
      kind,
      this.stats,
      plan.table,
    );
    const pass: Pass = {
      ...streamPlan,
      rows: rows(),
      rowAt: rowFinder(rows()),
      stream,
      requested: 0,
      consumed: 0,
      endRow: 0,
    };
    this.pass = pass;
  }

  protected produce(wanted: number): number {
    const { heap } = this.plan.table;
    const pass = this.pass!;
    const { pages, rows, consumed, endRow } = pass;
    const total = this.returned + wanted;
    const isSatisfied = total <= rows.size;
    pass.endRow = isSatisfied ? Math.max(endRow, pass.rowAt(total - 1) + 1) : heap.rows;
    const stop = isSatisfied
      ? Math.min(pages.count, pagesBefore(pages, heap.blockOf(pass.endRow - 1)) + 1)
      : pages.count;
    if (stop > consumed) this.consumeUpTo(pass, stop);
    const returned = Math.min(total, rows.size) - this.returned;
    pass.note((pass.consumed - consumed) / Math.max(1, pages.count), pass.endRow - endRow, returned);
    return returned;
  }

  private consumeUpTo(pass: Pass, stop: number): void {
    const { backend, host } = this.execution;
    const { counters } = backend;
    const { heapHits, heapReads } = counters;
    const { consumed } = pass;
    const whole = run(this.execution, {
      progress: () => pass.consumed,
      tallies: () => [this.stats.tally],
      step: () => {
        if (pass.consumed >= stop || pass.stream.next() === undefined) return false;
        backend.spend(host.heapPageUs + pass.pageUs);
        pass.consumed += 1;
        return true;
      },
      stop: () => stop,
      jump: (to) => {
        pass.requested += to - pass.consumed;
        const { pages } = pass;
        if (pass.requested < pages.count)
          backend.skip(
            this.execution.heapFile(this.plan.table),
            pages.blockAt(pass.consumed),
            pages.blockAt(pass.requested),
          );
        pass.consumed = to;
      },
    });
    if (whole || consumed > 0 || stop < pass.pages.count) return;
    // Each page is one access, which the windows of an extrapolation give only to within a read or two.
    const [hits, reads] = [counters.heapHits - heapHits, counters.heapReads - heapReads];
    counters[reads > hits ? "heapReads" : "heapHits"] += stop - hits - reads;
  }

  override end(): void {
    this.pass?.stream.end();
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
