/**
 * A read stream, as in PostgreSQL's read_stream.c from 17 to 19. It takes block numbers from a callback, combines
 * consecutive ones, and starts their reads ahead of the scan. distance.ts has the rules that differ between versions.
 * Omitted: 17's rules for advice, which no query's scan reaches.
 */
import { resolveServer, type Settings } from "../../settings/settings";
import type { Aio } from "./aio/aio";
import type { Read } from "./aio/method";
import type { BufferManager, ReadOperation, Submission } from "./buffer-manager";
import type { Buffer, Ring } from "./buffer-pool";
import { Distance18, Distance19, type Distance, type StreamState } from "./distance";
import { ioCombineLimitBlocks, maxPinnedBuffers, wantedPins } from "./limits";
import type { Process } from "../process";
import type { Limit, PrefetchStats } from "./prefetching";
import type { RelationFile } from "../relation-file";

export type NextBlock = () => number | undefined;

export interface BlockReader {
  /** The asynchronous read that `next` will wait for, unless it has ended by then. */
  readonly nextRead?: Read | undefined;
  /** The next block, read and pinned. The one before is released. */
  next(): number | undefined;
  /** Forgets the blocks that it has asked for, and starts again from a distance of 1. */
  reset(): void;
  /** Waits for every read that was started, wanted or not. */
  end(): void;
}

export type StreamKind = "sequential" | "bitmap" | "index";

export interface StreamOptions {
  readonly kind: StreamKind;
  readonly file: RelationFile;
  readonly nextBlock: NextBlock;
  readonly ring: Ring | undefined;
  readonly stats: PrefetchStats;
  /** With the options of the relation's tablespace. */
  readonly settings: Settings;
}

interface InProgressIo {
  readonly operation: ReadOperation;
  /** Its first buffer's place in the whole stream. */
  readonly position: number;
}

export class ReadStream implements BlockReader, StreamState {
  /** The pending read, which may still be combined with more blocks. It is not yet pinned or started. */
  private pendingBlock = 0;
  pendingBlocks = 0;

  private readonly capacity: number;
  private readonly hasWantedPins: boolean;
  private readonly maxIos: number;
  private readonly synchronous: boolean;
  private readonly adviceEnabled: boolean;

  private distance: Distance;
  /** The blocks have run out, for good or until `resume`. */
  private stopped = false;
  private readonly pinned: Buffer[] = [];
  /** A read keeps its place here until it is consumed, however early it ends. */
  private readonly ios: InProgressIo[] = [];
  /** A block that the callback gave, and that could not be used yet (read_stream_unget_block()). */
  private heldBackBlock: number | undefined;
  private current: Buffer | undefined;
  private position = 0;
  private fastPath = false;

  /** The block after the last read started, and the last jump away from it that the consumer has yet to reach. */
  private sequentialBlock = -1;
  private sequentialUntilProcessed: number | undefined;

  constructor(
    private readonly process: Process,
    private readonly buffers: BufferManager,
    private readonly aio: Aio,
    private readonly options: StreamOptions,
  ) {
    const { settings } = options;
    this.capacity = options.stats.capacity = maxPinnedBuffers(settings, options.ring?.size ?? settings.shared_buffers);
    this.hasWantedPins = this.capacity === wantedPins(settings);
    this.maxIos = Math.max(1, settings.effective_io_concurrency);
    this.synchronous = settings.effective_io_concurrency === 0;
    // A sequential scan leaves prefetching to the kernel's read-ahead.
    this.adviceEnabled = aio.takesAdvice && !this.synchronous && options.kind !== "sequential";
    this.distance = this.firstDistance();
  }

  get pinnedBuffers(): number {
    return this.pinned.length;
  }

  get iosInProgress(): number {
    return this.ios.length;
  }

  get nextRead(): Read | undefined {
    const [oldest] = this.ios;
    return oldest?.position === this.position ? oldest.operation.read : undefined;
  }

  /** read_stream_next_buffer() */
  next(): number | undefined {
    const { stats, kind } = this.options;
    this.releaseCurrent();
    if (this.pinned.length === 0 && !this.stopped) this.lookAhead();
    if (this.pinned.length === 0) {
      this.process.trace.noteDistance(0);
      return undefined;
    }
    stats.noteDistance(this.pinned.length);
    stats.noteLimit(this.limit());
    this.takeOldestBuffer();
    stats.blocksAhead = this.pinned.length + this.pendingBlocks;
    this.fastPath = kind !== "bitmap" && this.distance.readsInline(this);
    return this.current?.block;
  }

  /** Asks for blocks again, at the distance that it had reached. */
  resume(): void {
    this.stopped = false;
  }

  reset(): void {
    const abandons = resolveServer(this.process.settings).abandonsReads;
    this.stopped = true;
    this.releaseCurrent();
    this.buffers.finishAbandoned();
    while (this.pinned.length > 0) {
      this.takeOldestBuffer(abandons);
      this.releaseCurrent();
    }
    this.options.stats.noteReset();
    this.distance = this.firstDistance();
    this.heldBackBlock = undefined;
    this.pendingBlocks = 0;
    this.stopped = this.fastPath = false;
  }

  end(): void {
    this.reset();
    this.buffers.finishAbandoned();
  }

  private firstDistance(): Distance {
    const { settings } = this.process;
    const combineLimit = ioCombineLimitBlocks(settings);
    const { readStream } = resolveServer(settings);
    if (readStream === "19") return new Distance19(this.capacity, combineLimit);
    return new Distance18(readStream === "17" ? Math.min(this.capacity, combineLimit) : this.capacity, combineLimit);
  }

  /**
   * What stops it looking further ahead. Its pin limit comes from effective_io_concurrency, unless the pool or ring is
   * smaller.
   */
  private limit(): Limit | undefined {
    if (this.ios.length === this.maxIos) return "concurrency";
    const isAtCapacity = this.pinned.length + this.pendingBlocks >= this.capacity;
    if (!isAtCapacity && this.buffers.additionalPins > this.pendingBlocks) return undefined;
    return isAtCapacity && this.hasWantedPins ? "concurrency" : "pins";
  }

  private releaseCurrent(): void {
    if (this.current) this.buffers.release(this.current);
    this.current = undefined;
  }

  private takeOldestBuffer(abandon = false): void {
    if (this.ios[0]?.position === this.position) {
      const { operation } = this.ios.shift()!;
      if (abandon) this.buffers.abandon(operation);
      else this.consume(operation);
    }
    this.current = this.pinned.shift();
    this.position += 1;
    this.lookAhead();
  }

  private consume(operation: ReadOperation): void {
    const waited = this.buffers.waitRead(operation);
    if (waited) this.options.stats.noteWait();
    this.distance.onRead(waited);
    if (operation.buffers[0]?.block === this.sequentialUntilProcessed) this.sequentialUntilProcessed = undefined;
  }

  /** read_stream_look_ahead(). The reads that it starts are submitted as a batch, except in an index scan. */
  private lookAhead(): void {
    if (this.collectBlocks() && this.pendingReadIsDue()) this.startPendingRead();
    this.aio.submitStaged();
  }

  /** Returns false if it had to hold a block back. */
  private collectBlocks(): boolean {
    while (!this.stopped && this.ios.length < this.maxIos && this.distance.wantsBlock(this)) {
      if (this.distance.isFull(this)) {
        this.startPendingRead();
        continue;
      }
      const block = this.heldBackBlock ?? this.options.nextBlock();
      this.heldBackBlock = undefined;
      if (block === undefined) this.stopped = true;
      else if (!this.addToPendingRead(block)) {
        this.heldBackBlock = block;
        return false;
      }
    }
    return true;
  }

  /** Only the next block up combines. Any other must wait until the pending read has been started. */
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
    return this.stopped || this.distance.isFull(this) || this.pinned.length === 0;
  }

  /** read_stream_start_pending_read(). Returns false if the backend is short of pins, and the read can wait. */
  private startPendingRead(): boolean {
    const allowance = Math.max(this.buffers.additionalPins, this.pinned.length === 0 ? 1 : 0);
    if (allowance < this.pendingBlocks) {
      this.distance.blocks = Math.min(this.distance.blocks, this.pinned.length + allowance);
      if (this.pinned.length > 0) return false;
    }
    const { file, ring, stats } = this.options;
    const block = this.pendingBlock;
    const advise = this.adviceEnabled && this.wantsAdvice(block);
    const wanted = Math.min(this.pendingBlocks, allowance);
    const operation = this.buffers.startRead(file, block, wanted, ring, this.submission());
    const blocks = operation.buffers.length;

    if (operation.hit) this.distance.onHit(this);
    else {
      if (advise) this.aio.advise({ owner: this.process, file, block, blocks });
      this.ios.push({ operation, position: this.position + this.pinned.length });
      stats.noteIo(blocks, this.ios.length);
      this.sequentialBlock = block + blocks;
    }
    for (const buffer of operation.buffers) this.pinned.push(buffer);
    this.pendingBlock += blocks;
    this.pendingBlocks -= blocks;
    return true;
  }

  private submission(): Submission {
    if (this.synchronous || this.fastPath) return "synchronous";
    return this.options.kind === "index" ? "alone" : "batched";
  }

  /** A run of consecutive blocks gets advice only until the consumer reaches it; read-ahead then takes over. */
  private wantsAdvice(block: number): boolean {
    if (block === this.sequentialBlock) return this.sequentialUntilProcessed !== undefined;
    this.sequentialUntilProcessed = block;
    return this.pinned.length > 0;
  }
}
