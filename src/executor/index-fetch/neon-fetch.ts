/**
 * Neon's own prefetching, as in its nbtsearch.c: a request to the page server for each block, and no read stream. The
 * distance grows by 1 at a time, up to effective_io_concurrency. Omitted: the parent pages that name the coming leaves.
 */
import { forHeap, forIndex } from "../../schema/tablespace";
import { HeapFetch, type Batch } from "./heap-fetch";

/** An index scan asks for the heap blocks of the next rows, but only for those on the present leaf. */
export class NeonHeapPrefetch extends HeapFetch {
  private distance = 0;
  /** The items of this batch that have been asked for or passed. */
  private requested = 0;

  /** Each row tops the requests up, so they go one by one. */
  override nextRows(): number {
    const { backend, settings } = this.execution;
    const item = this.item + 1;
    const end = Math.min(this.rows.length, item + this.distance);
    for (this.requested = Math.max(this.requested, item); this.requested < end; this.requested++)
      backend.prefetchBuffer(this.heapFile, this.blocks[this.requested]!);
    if (end > item) this.stats.noteDistance(end - item);
    if (this.distance < forHeap(settings, this.plan.table).effective_io_concurrency) this.distance += 1;
    else this.stats.noteLimit("concurrency");
    return super.nextRows(1);
  }

  override rescan(): void {
    super.rescan();
    this.distance = 0;
  }

  protected override takeBatch(): Batch | undefined {
    this.requested = 0;
    return super.takeBatch();
  }
}

/** An index-only scan asks for the next leaves, and for no heap blocks. */
export class NeonLeafPrefetch extends HeapFetch {
  private distance = 0;

  override rescan(): void {
    super.rescan();
    this.distance = 0;
  }

  protected override takeBatch(): Batch | undefined {
    const batch = super.takeBatch();
    if (!batch) return undefined;
    const settings = forIndex(this.execution.settings, this.plan.table, this.plan.index);
    if (this.distance < settings.effective_io_concurrency) this.distance += 1;
    else this.stats.noteLimit("concurrency");
    this.leaves.prefetch(this.distance);
    this.stats.noteDistance(this.distance);
    return batch;
  }
}
