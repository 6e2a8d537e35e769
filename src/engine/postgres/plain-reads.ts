/** A scan with no read stream, as in heapgetpage(): each block is read on its own, and only the kernel reads ahead. */
import type { BlockReader, NextBlock } from "./read-stream";
import { Ring, type Buffer } from "./buffer-pool";
import { BufferManager } from "./buffer-manager";
import { RelationFile } from "../relation-file";

export class PlainReads implements BlockReader {
  private current: Buffer | undefined;

  constructor(
    private readonly buffers: BufferManager,
    private readonly file: RelationFile,
    private readonly nextBlock: NextBlock,
    private readonly ring: Ring | undefined,
  ) {}

  next(): number | undefined {
    this.reset();
    const block = this.nextBlock();
    if (block !== undefined) this.current = this.buffers.readBuffer(this.file, block, this.ring);
    return block;
  }

  reset(): void {
    if (this.current) this.buffers.release(this.current);
    this.current = undefined;
  }

  end(): void {
    this.reset();
  }
}
