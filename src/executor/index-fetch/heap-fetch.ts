/**
 * Fetches the heap rows of an index scan one block at a time, as heapam_index_fetch_tuple in heapam_handler.c does. An
 * index-only scan checks the visibility map first. stream-fetch.ts and neon-fetch.ts add prefetching.
 */
import { HEAP_BLOCKS_PER_MAP_BLOCK } from "../../data/heap/heap";
import type { IndexScan } from "../../planner/plan";
import { resolveServer } from "../../settings/settings";
import type { Backend, Buffer, RelationFile } from "../../engine/backend";
import type { Execution } from "../execution";
import type { TidBatch } from "../../access/scan";
import type { Prefetching, PrefetchStats } from "../../engine/postgres/prefetching";

/** What one leaf page holds for the scan. */
export interface Batch extends TidBatch {
  /** The scan's progress at the end of this batch. */
  readonly progress: number;
}

export interface Leaves {
  /** Reads the next leaf. */
  next(): Batch | undefined;
  /** Asks for the leaves up to this many ahead of the last one read. */
  prefetch(distance: number): void;
}

/** ReleaseAndReadBuffer: the current block stays pinned, so using it again is not a buffer access. */
class PinnedBlock {
  private buffer: Buffer | undefined;

  constructor(private readonly backend: Backend) {}

  switchTo(file: RelationFile, block: number): void {
    if (this.buffer?.block === block) return;
    this.release();
    this.buffer = this.backend.readBuffer(file, block);
  }

  release(): void {
    if (this.buffer) this.backend.release(this.buffer);
    this.buffer = undefined;
  }
}

export class HeapFetch {
  /** Rows that were looked up in the heap. */
  readonly tally = { fetches: 0 };
  readonly stats: PrefetchStats;
  /** The scan's progress at the end of the current batch. */
  progress = 0;

  protected readonly indexOnly: boolean;
  protected heapFile: RelationFile;
  rows: readonly number[] = [];
  protected blocks: readonly number[] = [];
  /** The place in `rows` of the row last returned. */
  item = -1;
  /** The heap block in use. */
  protected block: number | undefined;
  private readonly mapFile: RelationFile;
  private readonly heapPin: PinnedBlock;
  private readonly mapPin: PinnedBlock;

  constructor(
    protected readonly execution: Execution,
    protected readonly plan: IndexScan,
    protected readonly leaves: Leaves,
    private readonly whyNot?: string,
  ) {
    const { backend } = execution;
    this.stats = backend.prefetchStats();
    this.indexOnly = plan.type === "Index Only Scan";
    this.heapFile = execution.heapFile(plan.table.data);
    this.mapFile = execution.visibilityMapFile(plan.table);
    this.heapPin = new PinnedBlock(backend);
    this.mapPin = new PinnedBlock(backend);
  }

  get hasRow(): boolean {
    return this.item + 1 < this.rows.length;
  }

  /** Moves on to the next leaf, which may have no rows. Returns false at the end. */
  nextBatch(): boolean {
    const batch = this.takeBatch();
    if (!batch) return false;
    this.rows = batch.rows;
    this.blocks = batch.blocks;
    this.item = -1;
    this.progress = batch.progress;
    return true;
  }

  /** Moves over the batch's next rows, as far as they are on one block, and returns how many there were. */
  nextRows(most: number): number {
    const { backend, host } = this.execution;
    const { blocks } = this;
    const first = ++this.item;
    const block = blocks[first]!;
    const visits = !(this.indexOnly && this.isAllVisible(block));
    if (visits && block !== this.block) {
      this.read(block);
      this.block = block;
      backend.spend(host.heapPageUs);
    }
    let end = first + 1;
    while (end < blocks.length && end - first < most && blocks[end] === block) end++;
    this.item = end - 1;
    if (visits) {
      backend.spend((end - first) * host.heapFetchUs);
      this.tally.fetches += end - first;
    }
    return end - first;
  }

  /** The index scan starts again. */
  rescan(): void {
    this.rows = [];
    this.progress = 0;
    if (!resolveServer(this.execution.settings).rescanKeepsPin) this.releaseHeap();
  }

  /** Sampling skips ahead. `heapFile` reflects what the skipped part would have left in the caches. */
  jump(progress: number, heapFile: RelationFile): void {
    this.rows = [];
    this.progress = progress;
    this.heapFile = heapFile;
    this.releaseHeap();
  }

  end(): void {
    this.releaseHeap();
    this.mapPin.release();
  }

  prefetching(): Prefetching | undefined {
    return this.stats.prefetching() ?? (this.whyNot === undefined ? undefined : { whyNot: this.whyNot });
  }

  protected takeBatch(): Batch | undefined {
    return this.leaves.next();
  }

  protected read(block: number): void {
    this.heapPin.switchTo(this.heapFile, block);
  }

  protected releaseHeap(): void {
    this.heapPin.release();
    this.block = undefined;
  }

  /** A map page that VACUUM has not made yet is not read, and its blocks are not all-visible. */
  protected isAllVisible(block: number): boolean {
    const { heap } = this.plan.table.data;
    const mapBlock = Math.floor(block / HEAP_BLOCKS_PER_MAP_BLOCK);
    if (mapBlock < heap.visibilityMapBlocks) this.mapPin.switchTo(this.mapFile, mapBlock);
    return heap.isAllVisible(block);
  }
}
