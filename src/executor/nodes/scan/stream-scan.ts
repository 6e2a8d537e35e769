/**
 * What Seq Scan, Bitmap Heap Scan and their like share: a read stream over ascending blocks, as in heap_fetch_next_buffer() in
 * heapam.c. Rows are counted a page at a time, and are not looked at one by one.
 */
import type { RowSet } from "../../../data/layout/row-set";
import { runScan } from "../../../sampling/extrapolation";
import type { Prefetching } from "../../../engine/postgres/prefetching";
import type { Backend } from "../../../engine/backend";
import type { BlockReader, NextBlock } from "../../../engine/postgres/read-stream";
import type { PageReader, Participants } from "../../parallel";
import { pagesBefore, rowFinder, type Pages } from "../../rows/heap-order";
import { Node, type Details } from "../node";
import type { TableScan } from "../../../planner/plan-walk";

export interface StreamPlan {
  kind: "sequential" | "bitmap" | "sample";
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
  reader: PageReader;
  /** Pages given to the streams, and received from them. */
  requested: number;
  consumed: number;
  /** The heap row after the last one looked at. */
  endRow: number;
}

/** PARALLEL_SEQSCAN_NCHUNKS and PARALLEL_SEQSCAN_MAX_CHUNK_SIZE */
const PARALLEL_CHUNKS = 2048;
const MAX_CHUNK_BLOCKS = 8192;

/**
 * The blocks that a process takes at once, as in table_block_parallelscan_startblock_init() in tableam.c. Omitted: the
 * smaller chunks at the end of the table.
 */
function chunkBlocks(tableBlocks: number): number {
  const least = Math.max(1, Math.floor(tableBlocks / PARALLEL_CHUNKS));
  return Math.min(2 ** Math.ceil(Math.log2(least)), MAX_CHUNK_BLOCKS);
}

export abstract class StreamScan<P extends TableScan> extends Node<P> {
  private readonly stats = this.execution.backend.prefetchStats();
  private loop?: Loop;

  protected abstract planStream(): StreamPlan;

  protected override begin(): void {
    this.loop?.reader.end();
    super.begin();
    // Only one process builds a bitmap, while the others wait for it.
    this.undivided(() => {
      const { rows } = this.execution.planRows.tableRowsOf(this.plan).boundTo(this.parameters);
      const streamPlan = this.planStream();
      const reader = this.beginReading(streamPlan);
      this.loop = {
        ...streamPlan,
        rows: rows(),
        rowAt: rowFinder(rows()),
        reader,
        requested: 0,
        consumed: 0,
        endRow: 0,
      };
    });
  }

  /** The processes that share the scan, if it is a parallel one. */
  private get parallel(): Participants | undefined {
    return this.plan.parallelAware ? this.execution.parallel : undefined;
  }

  private undivided(work: () => void): void {
    if (this.parallel) this.parallel.together(work);
    else work();
  }

  private beginReading({ kind, pages, pageUs: rowsUs }: StreamPlan): PageReader {
    const { execution, plan, parallel } = this;
    const pageUs = execution.host.heapPageUs + rowsUs;
    const beginReading = (backend: Backend, nextBlock: NextBlock): BlockReader =>
      backend.beginReading(execution.heapFile(plan.table.data), nextBlock, kind, this.stats, plan.table);
    if (parallel) {
      const chunkPages = kind === "sequential" ? chunkBlocks(pages.count) : 1;
      return parallel.beginScan({ beginReading, takeChunk: () => this.takePages(chunkPages), pageUs });
    }
    const { backend } = execution;
    const stream = beginReading(backend, () => {
      const loop = this.loop!;
      return loop.requested < pages.count ? pages.blockAt(loop.requested++) : undefined;
    });
    return {
      readPage: () => {
        if (stream.next() === undefined) return false;
        backend.spend(pageUs);
        return true;
      },
      end: () => stream.end(),
    };
  }

  /** Takes the next pages that no process has yet, and returns their blocks one by one. */
  private takePages(count: number): NextBlock {
    const loop = this.loop!;
    let next = loop.requested;
    const end = (loop.requested = Math.min(next + count, loop.pages.count));
    return () => (next < end ? loop.pages.blockAt(next++) : undefined);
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
    if (stop > consumed) this.undivided(() => this.consumeUpTo(loop, stop));
    const returned = Math.min(total, rows.size) - this.returned;
    loop.note((loop.consumed - consumed) / Math.max(1, pages.count), loop.endRow - endRow, returned);
    return returned;
  }

  private consumeUpTo(loop: Loop, stop: number): void {
    const { backend, usage } = this.execution;
    const { heapHits, heapReads } = usage;
    const { consumed } = loop;
    const whole = runScan(this.execution, {
      progress: () => loop.consumed,
      tallies: () => [this.stats.tally],
      step: () => {
        if (loop.consumed >= stop || !loop.reader.readPage()) return false;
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
    this.loop?.reader.end();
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
