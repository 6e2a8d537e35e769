/**
 * A bitmap heap scan before it had a read stream, as in BitmapPrefetch() in 17's nodeBitmapHeapscan.c: each block is read on its
 * own, and then advice is given for those up to a target number ahead. The target doubles with each page, and rises by
 * 1 each time that the scan comes back for another row. Omitted: all but the last such return to a page.
 */
import type { BufferManager } from "./buffer-manager";
import type { Buffer } from "./buffer-pool";
import type { BlockReader, StreamOptions } from "./read-stream";

export class AdvisedReads implements BlockReader {
  /** Blocks that have been advised and not yet read. */
  private ahead: number[] = [];
  /** prefetch_target */
  private target = -1;
  private current: Buffer | undefined;

  constructor(
    private readonly buffers: BufferManager,
    private readonly options: StreamOptions,
  ) {}

  next(): number | undefined {
    const { file, nextBlock, stats } = this.options;
    const most = this.options.settings.effective_io_concurrency;
    if (this.current) this.adviseUpTo(Math.min(this.target + 1, most));
    this.releaseCurrent();
    const block = this.ahead.shift() ?? nextBlock();
    if (block === undefined) return undefined;
    stats.noteDistance(this.ahead.length + 1);
    if (this.target >= most) stats.noteLimit("concurrency");
    this.current = this.buffers.readBuffer(file, block);
    this.adviseUpTo(this.target >= Math.floor(most / 2) ? most : Math.max(2 * this.target, this.target + 1));
    stats.blocksAhead = this.ahead.length;
    return block;
  }

  reset(): void {
    this.releaseCurrent();
    this.options.stats.noteReset();
    this.ahead = [];
    this.target = -1;
  }

  end(): void {
    this.reset();
  }

  private adviseUpTo(target: number): void {
    const { file, nextBlock } = this.options;
    this.target = target;
    for (let block; this.ahead.length < target && (block = nextBlock()) !== undefined;) {
      this.ahead.push(block);
      this.buffers.prefetchBuffer(file, block);
    }
  }

  private releaseCurrent(): void {
    if (this.current) this.buffers.release(this.current);
    this.current = undefined;
  }
}
