/** What sequential and bitmap heap scans share: a read stream over ascending blocks, and no work for each row. */
import type { BitmapHeapScan, SeqScan } from "../../planner/plan";
import type { Counters } from "../counters";
import { run } from "../extrapolation";
import type { Prefetching } from "../prefetching";
import type { BlockReader } from "../read-stream";
import { nthRow, pagesBefore, type Pages } from "./heap-order";
import { Node, type Details } from "./node";

export interface StreamPlan {
  kind: "sequential" | "bitmap";
  pages: Pages;
  /** The mean CPU time for the rows of a page. */
  pageUs: number;
}

export abstract class StreamScan<P extends SeqScan | BitmapHeapScan> extends Node<P> {
  /** The share of its pages that the scan has been through. */
  protected shareDone = 0;
  /** The heap row after the last one looked at. */
  protected endRow = 0;
  private started?: StreamPlan & { stream: BlockReader; before: Counters };
  private readonly stats = this.execution.backend.prefetchStats();
  /** Pages handed to the stream, and taken from it. */
  private requested = 0;
  private consumed = 0;

  protected abstract begin(): StreamPlan;

  protected produce(wanted: number): number {
    const { heap } = this.plan.table;
    const { pages } = (this.started ??= this.start());
    const { rows } = this.source();
    const total = this.totals.rows + wanted;
    const isSatisfied = total <= rows.size;
    this.endRow = isSatisfied ? nthRow(rows, total - 1) + 1 : heap.rows;
    const stop = isSatisfied
      ? Math.min(pages.count, pagesBefore(pages, heap.blockOf(this.endRow - 1)) + 1)
      : pages.count;
    this.consumeUpTo(stop);
    this.shareDone = stop / Math.max(1, pages.count);
    return Math.min(total, rows.size) - this.totals.rows;
  }

  private start(): NonNullable<typeof this.started> {
    const { backend } = this.execution;
    const streamPlan = this.begin();
    const { pages, kind } = streamPlan;
    const nextBlock = (): number | undefined =>
      this.requested < pages.count ? pages.blockAt(this.requested++) : undefined;
    const stream = backend.beginReading(this.execution.heapFile(this.plan.table), nextBlock, kind, this.stats);
    return { ...streamPlan, stream, before: { ...backend.counters } };
  }

  private consumeUpTo(stop: number): void {
    const { backend, host } = this.execution;
    const { stream, pages, pageUs } = this.started!;
    const progress = (): number => this.consumed;
    const whole = run(this.execution, {
      get progress() {
        return progress();
      },
      items: 0,
      tallies: [this.stats.tally],
      step: () => {
        if (this.consumed >= stop || stream.next() === undefined) return false;
        backend.spend(host.heapPageUs + pageUs);
        this.consumed += 1;
        return true;
      },
      stop: () => stop,
      jump: (to) => {
        this.requested += to - this.consumed;
        this.consumed = to;
      },
    });
    if (!whole && stop === pages.count) this.settle(pages.count);
  }

  /** Each page is one access, which the windows of an extrapolation give only to within a read or two. */
  private settle(accesses: number): void {
    const { counters } = this.execution.backend;
    const { before } = this.started!;
    const [hits, reads] = [counters.heapHits - before.heapHits, counters.heapReads - before.heapReads];
    counters[reads > hits ? "heapReads" : "heapHits"] += accesses - hits - reads;
  }

  override end(): void {
    this.started?.stream.end();
    super.end();
  }

  protected override prefetching(): Prefetching | undefined {
    return this.stats.prefetching();
  }

  protected override details(): Details {
    return this.stats.details();
  }
}
