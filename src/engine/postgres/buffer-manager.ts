/**
 * Reading blocks into the pool, and what is counted, as in PostgreSQL's bufmgr.c.
 * Omitted: short reads, and forwarded buffers (the block that cuts a read short is pinned by the next start instead).
 */
import { resolveServer } from "../../settings/settings";
import type { Aio } from "./aio/aio";
import { Read } from "./aio/method";
import { BufferPool, type Buffer, type Ring } from "./buffer-pool";
import type { BlockRange } from "../linux/kernel";
import { pinLimit, REFCOUNT_ARRAY_ENTRIES } from "./limits";
import type { Machine } from "../machine";
import { SEGMENT_BLOCKS, type RelationFile } from "../relation-file";

/** ReadBuffersOperation */
export interface ReadOperation {
  /** Pinned. A hit is always one buffer. */
  readonly buffers: readonly Buffer[];
  readonly hit: boolean;
  /** Absent while the read is put off until the wait, as io_method = sync has it. */
  readonly read?: Read;
  readonly synchronous?: boolean;
  /** The read is that of an earlier request for the same block. */
  readonly joined?: boolean;
}

/** Whether the backend does a read itself, submits it at once, or stages it for a batch. */
export type Manner = "synchronous" | "alone" | "batched";

export class BufferManager {
  private readonly pool: BufferPool;
  private readonly pinLimit: number;
  private readonly joinsReads: boolean;
  private abandoned: ReadOperation[] = [];

  constructor(
    private readonly machine: Machine,
    private readonly aio: Aio,
  ) {
    this.pool = new BufferPool(machine.settings.shared_buffers);
    this.pinLimit = pinLimit(machine.settings);
    this.joinsReads = resolveServer(machine.settings).joinsReads;
  }

  /** GetAdditionalPinLimit */
  get additionalPins(): number {
    return Math.max(0, this.pinLimit - Math.max(REFCOUNT_ARRAY_ENTRIES, this.pool.pinnedBuffers));
  }

  /** ReadBuffer. The backend does this read itself under every io_method. */
  readBuffer(file: RelationFile, block: number): Buffer {
    const buffer = this.pin(file, block);
    this.awaitInProgress(buffer);
    if (buffer.valid) this.countHit(buffer);
    else {
      this.aio.perform(this.issue(file, block, 1));
      buffer.valid = true;
    }
    return buffer;
  }

  /** PrefetchBuffer */
  prefetchBuffer(file: RelationFile, block: number): void {
    this.machine.clock.spendCpu(this.machine.host.bufferHitUs);
    if (!this.pool.has(file, block)) this.aio.advise({ file, block, blocks: 1 });
  }

  release(buffer: Buffer): void {
    this.pool.unpin(buffer);
  }

  /** StartReadBuffers. Covers the first block if that is a hit, and otherwise the leading run of misses. */
  startRead({ file, block, blocks }: BlockRange, ring: Ring | undefined, manner: Manner): ReadOperation {
    const first = this.pin(file, block, ring);
    const buffers = [first];
    if (this.joinsReads && first.read && !this.aio.isComplete(first.read))
      return { buffers, hit: false, read: first.read, joined: true };
    this.awaitInProgress(first);
    if (first.valid) {
      this.countHit(first);
      return { buffers, hit: true };
    }
    const most = Math.min(blocks, SEGMENT_BLOCKS - (block % SEGMENT_BLOCKS));
    while (buffers.length < most && !this.pool.has(file, block + buffers.length)) {
      buffers.push(this.pin(file, block + buffers.length, ring));
    }
    if (!this.aio.asynchronous) return { buffers, hit: false };

    const read = this.issue(file, block, buffers.length);
    for (const buffer of buffers) buffer.read = read;
    if (manner === "batched") this.aio.start(read);
    else if (manner === "alone") this.aio.startAlone(read);
    else {
      this.aio.perform(read);
      return { buffers, hit: false, read, synchronous: true };
    }
    return { buffers, hit: false, read };
  }

  /** WaitReadBuffers. Returns whether the backend was held up, which a read that it does itself always counts as. */
  waitRead({ buffers, read, synchronous = false, joined }: ReadOperation): boolean {
    if (!read) this.readPutOff(buffers);
    const waited = !read || this.aio.consume(read) || synchronous;
    if (joined) this.countHit(buffers[0]!);
    for (const buffer of buffers) {
      buffer.valid = true;
      buffer.read = undefined;
    }
    return waited;
  }

  /** A read that is under way keeps its own pins. One that was put off is never done. */
  abandon(operation: ReadOperation): void {
    if (!operation.read) return;
    for (const { file, block } of operation.buffers) this.pool.pin(file, block);
    this.abandoned.push(operation);
  }

  finishAbandoned(): void {
    for (const operation of this.abandoned) {
      this.waitRead(operation);
      for (const buffer of operation.buffers) this.release(buffer);
    }
    this.abandoned = [];
  }

  /** A block that was asked for twice may have become valid since its read was put off. */
  private readPutOff(buffers: readonly Buffer[]): void {
    for (let start = 0, end = 1; start < buffers.length; start = end++) {
      const first = buffers[start]!;
      if (first.valid) this.countHit(first);
      else {
        while (buffers[end]?.valid === false) end++;
        this.aio.perform(this.issue(first.file, first.block, end - start));
      }
    }
  }

  private pin(file: RelationFile, block: number, ring?: Ring): Buffer {
    if (!(block >= 0 && block < file.blocks)) throw new Error(`no block ${block} in a ${file.kind} of ${file.blocks}`);
    this.machine.clock.spendCpu(this.machine.host.bufferHitUs);
    return this.pool.pin(file, block, ring);
  }

  /** Finding the block's read in progress, the backend waits for it on the spot. */
  private awaitInProgress(buffer: Buffer): void {
    if (!buffer.read) return;
    this.aio.wait(buffer.read);
    buffer.valid = true;
  }

  private countHit({ file, block }: Buffer): void {
    const { counters, trace } = this.machine;
    if (file.kind === "index") counters.indexHits += 1;
    else if (file.kind === "visibilityMap") counters.visibilityMapHits += 1;
    else {
      counters.heapHits += 1;
      trace.noteHeapAccess(file, block, true);
    }
  }

  /** Blocks count as read from here on, even if the scan never gets to them. */
  private issue(file: RelationFile, block: number, blocks: number): Read {
    const { clock, counters, host, trace } = this.machine;
    clock.spendCpu(blocks * host.bufferMissUs);
    counters.readCalls += 1;
    if (file.kind === "index") counters.indexReads += blocks;
    else if (file.kind === "visibilityMap") counters.visibilityMapReads += blocks;
    else {
      counters.heapReads += blocks;
      for (let offset = 0; offset < blocks; offset++) trace.noteHeapAccess(file, block + offset, false);
    }
    return new Read(file, block, blocks);
  }
}
