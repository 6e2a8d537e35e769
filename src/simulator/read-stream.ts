/**
 * Look-ahead as in PostgreSQL 18's read_stream.c.
 * Omitted: the fast path for cached blocks, which gives the same reads, and tablespaces' own settings.
 *
 * The distance starts at 1, doubles with each read consumed and falls by 1 with each hit. A cold sequential scan so
 * reads 1, 2, 4, 8, 16, 16, … blocks at a time; scattered misses keep 1, 3, 7, 15, 16, … reads in progress.
 */
import type { Aio } from "./aio/aio";
import type { BufferManager, ReadOperation } from "./buffer-manager";
import type { Buffer, Ring } from "./buffer-pool";
import { ioCombineLimitBlocks, maxPinnedBuffers } from "./limits";
import type { Machine } from "./machine";
import type { RelationFile } from "./relation-file";

export type NextBlock = () => number | undefined;

export interface ReadStream {
  /** The next block, read and pinned. The one before is released. */
  next(): number | undefined;
  /** Waits for every read that was started, wanted or not. */
  end(): void;
  /** The most buffers that it may pin. */
  readonly capacity: number;
  /** The most that it had pinned when it handed one out. */
  readonly maxDistance: number;
}

export interface StreamOptions {
  readonly file: RelationFile;
  readonly nextBlock: NextBlock;
  readonly ring: Ring | undefined;
  /** READ_STREAM_SEQUENTIAL: leave prefetching to the kernel's read-ahead. */
  readonly sequential: boolean;
}

interface InProgressIo {
  readonly operation: ReadOperation;
  /** Its first buffer's place in the whole stream. */
  readonly position: number;
}

export class ReadStream18 implements ReadStream {
  readonly capacity: number;
  maxDistance = 0;

  private readonly maxIos: number;
  private readonly combineLimit: number;
  private readonly synchronous: boolean;
  private readonly adviceEnabled: boolean;

  /** 0 once the blocks have run out. */
  private distance = 1;
  private readonly pinned: Buffer[] = [];
  /** A read keeps its place here until it is consumed, however early it ends. */
  private readonly ios: InProgressIo[] = [];
  /** The range that is waiting to grow: not yet pinned or started. */
  private pendingBlock = 0;
  private pendingBlocks = 0;
  private heldBackBlock: number | undefined;
  private current: Buffer | undefined;
  private position = 0;

  /** The block after the last read started, and the last jump away from it that the consumer has yet to reach. */
  private sequentialBlock = -1;
  private sequentialUntilProcessed: number | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly buffers: BufferManager,
    private readonly aio: Aio,
    private readonly options: StreamOptions,
  ) {
    const { settings } = machine;
    this.capacity = maxPinnedBuffers(settings, options.ring?.size ?? settings.shared_buffers);
    this.maxIos = Math.max(1, settings.effective_io_concurrency);
    this.combineLimit = ioCombineLimitBlocks(settings);
    this.synchronous = settings.effective_io_concurrency === 0;
    this.adviceEnabled = aio.takesAdvice && !this.synchronous && !options.sequential;
  }

  next(): number | undefined {
    const { counters, trace } = this.machine;
    this.releaseCurrent();
    if (this.pinned.length === 0 && this.distance > 0) this.lookAhead();
    const distance = this.pinned.length;
    trace.noteDistance(distance);
    if (distance === 0) return undefined;

    counters.streamBuffers += 1;
    counters.streamDistanceSum += distance;
    this.maxDistance = Math.max(this.maxDistance, distance);
    return this.handOut()?.block;
  }

  end(): void {
    this.distance = 0;
    this.releaseCurrent();
    while (this.pinned.length > 0) {
      this.handOut();
      this.releaseCurrent();
    }
    this.machine.trace.noteDistance(0);
  }

  private releaseCurrent(): void {
    if (this.current) this.buffers.release(this.current);
    this.current = undefined;
  }

  private handOut(): Buffer | undefined {
    const oldest = this.ios[0];
    if (oldest?.position === this.position) this.consume(oldest.operation);
    this.current = this.pinned.shift();
    this.position += 1;
    this.lookAhead();
    return this.current;
  }

  private consume(operation: ReadOperation): void {
    if (this.buffers.waitRead(operation)) this.machine.counters.streamIoWaits += 1;
    this.ios.shift();
    this.distance = Math.min(2 * this.distance, this.capacity);
    if (operation.buffers[0]?.block === this.sequentialUntilProcessed) this.sequentialUntilProcessed = undefined;
  }

  /** The reads that one look-ahead starts are submitted as a batch. */
  private lookAhead(): void {
    if (this.gatherBlocks() && this.pendingReadIsDue()) this.startPendingRead();
    this.aio.submitStaged();
  }

  /** Returns false if it had to hold a block back. */
  private gatherBlocks(): boolean {
    while (this.ios.length < this.maxIos && this.pinned.length + this.pendingBlocks < this.distance) {
      if (this.pendingBlocks === this.combineLimit) {
        this.startPendingRead();
        continue;
      }
      const block = this.heldBackBlock ?? this.options.nextBlock();
      this.heldBackBlock = undefined;
      if (block === undefined) this.distance = 0;
      else if (!this.addToPendingRead(block)) {
        this.heldBackBlock = block;
        return false;
      }
    }
    return true;
  }

  /** Only ascending neighbours combine. Any other block must wait until the pending range has been started. */
  private addToPendingRead(block: number): boolean {
    if (this.pendingBlocks === 0 || block !== this.pendingBlock + this.pendingBlocks) {
      while (this.pendingBlocks > 0) {
        if (!this.startPendingRead() || this.ios.length === this.maxIos) return false;
      }
      this.pendingBlock = block;
    }
    this.pendingBlocks += 1;
    return true;
  }

  /** It is due when it can grow no further, or when the consumer would otherwise have nothing. */
  private pendingReadIsDue(): boolean {
    if (this.pendingBlocks === 0 || this.ios.length === this.maxIos) return false;
    const starved = this.pendingBlocks >= this.distance && this.pinned.length === 0;
    return this.pendingBlocks === this.combineLimit || starved || this.distance === 0;
  }

  /** Returns false if the backend has too few pins left, and can do without for now. */
  private startPendingRead(): boolean {
    const allowance = Math.max(this.buffers.additionalPins, this.pinned.length === 0 ? 1 : 0);
    if (allowance < this.pendingBlocks) {
      this.distance = Math.min(this.distance, this.pinned.length + allowance);
      if (this.pinned.length > 0) return false;
    }
    const { file, ring } = this.options;
    const block = this.pendingBlock;
    const advise = this.adviceEnabled && this.wantsAdvice(block);
    const range = { file, block, blocks: Math.min(this.pendingBlocks, allowance) };
    const operation = this.buffers.startRead(range, ring, this.synchronous);
    const blocks = operation.buffers.length;

    if (!operation.hit) {
      if (advise) this.aio.advise({ file, block, blocks });
      this.addIo(operation);
      this.sequentialBlock = block + blocks;
    } else if (this.distance > 1) this.distance -= 1;
    for (const buffer of operation.buffers) this.pinned.push(buffer);
    this.pendingBlock += blocks;
    this.pendingBlocks -= blocks;
    return true;
  }

  /** A run of neighbours gets advice only until the consumer reaches it; read-ahead then takes over. */
  private wantsAdvice(block: number): boolean {
    if (block === this.sequentialBlock) return this.sequentialUntilProcessed !== undefined;
    this.sequentialUntilProcessed = block;
    return this.pinned.length > 0;
  }

  private addIo(operation: ReadOperation): void {
    const { counters } = this.machine;
    this.ios.push({ operation, position: this.position + this.pinned.length });
    counters.streamIos += 1;
    counters.streamIoBlocks += operation.buffers.length;
    counters.streamInProgressSum += this.ios.length;
  }
}
