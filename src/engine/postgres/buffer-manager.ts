/**
 * One backend's access to shared buffers, as in ReadBuffer(), StartReadBuffers() and WaitReadBuffers() in bufmgr.c. Hits
 * and reads are counted here, as EXPLAIN counts them.
 * Omitted: short reads, and forwarded buffers (the block that cuts a read short is pinned by the next start instead).
 */
import { resolveServer } from "../../settings/settings";
import type { Aio } from "./aio/aio";
import { Read } from "./aio/method";
import type { Buffer, BufferPool, Ring } from "./buffer-pool";
import { pinLimit, REFCOUNT_ARRAY_ENTRIES } from "./limits";
import { Pins } from "./pins";
import type { Process } from "../process";
import { SEGMENT_BLOCKS, type RelationFile } from "../relation-file";

/** ReadBuffersOperation */
export interface ReadOperation {
  /** Pinned. A hit is always one buffer. */
  readonly buffers: readonly Buffer[];
  readonly hit: boolean;
  /** Absent while the read is deferred until the wait, as under io_method = sync. */
  readonly read?: Read;
  readonly synchronous?: boolean;
  /** Another request had already started reading the block, so this one only waits, and counts a hit. */
  readonly joined?: boolean;
}

/** Whether the backend does a read itself, submits it at once, or stages it for a batch. */
export type Submission = "synchronous" | "alone" | "batched";

export class BufferManager {
  /** The blocks asked for, less those of deferred reads that were never done. Each becomes a hit or a read. */
  requestedBlocks = 0;
  private readonly pins: Pins;
  private readonly pinLimit: number;
  private readonly joinsReads: boolean;
  private abandoned: ReadOperation[] = [];

  /** Free buffers are taken in the order of their ids, so this backend has read into none after this one. */
  private lastTouchedId = 0;

  constructor(
    private readonly process: Process,
    private readonly pool: BufferPool,
    private readonly aio: Aio,
  ) {
    this.pins = new Pins(pool);
    this.pinLimit = pinLimit(process.settings);
    this.joinsReads = resolveServer(process.settings).joinsReads;
  }

  get pinnedBuffers(): number {
    return this.pins.buffers;
  }

  /** GetAdditionalPinLimit() */
  get additionalPins(): number {
    return Math.max(0, this.pinLimit - Math.max(REFCOUNT_ARRAY_ENTRIES, this.pins.buffers));
  }

  /** ReadBuffer(). The backend does this read itself under every io_method. */
  readBuffer(file: RelationFile, block: number, ring?: Ring): Buffer {
    const buffer = this.pin(file, block, ring);
    this.awaitInProgress(buffer);
    if (buffer.valid) this.countHit(buffer);
    else {
      this.aio.perform(this.issue([buffer]));
      markValid(buffer, this.process.nowUs);
    }
    return buffer;
  }

  /** PrefetchBuffer() */
  prefetchBuffer(file: RelationFile, block: number): void {
    this.process.spendCpu(this.process.host.bufferHitUs);
    if (!this.pool.has(file, block)) this.aio.advise({ owner: this.process, file, block, blocks: 1 });
  }

  release(buffer: Buffer): void {
    this.pins.unpin(buffer);
  }

  /** StartReadBuffers(). Covers the first block if that is a hit, and otherwise the leading run of misses. */
  startRead(
    file: RelationFile,
    block: number,
    blocks: number,
    ring: Ring | undefined,
    submission: Submission,
  ): ReadOperation {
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

    const read = this.issue(buffers);
    for (const buffer of buffers) buffer.read = read;
    if (submission === "batched") this.aio.start(read);
    else if (submission === "alone") this.aio.startAlone(read);
    else {
      this.aio.perform(read);
      return { buffers, hit: false, read, synchronous: true };
    }
    return { buffers, hit: false, read };
  }

  /** WaitReadBuffers(). Returns whether the backend had to wait. A read that it does itself always counts as a wait. */
  waitRead({ buffers, read, synchronous = false, joined }: ReadOperation): boolean {
    if (!read) this.readDeferred(buffers);
    const waited = !read || this.aio.consume(read) || synchronous;
    if (joined) this.countHit(buffers[0]!);
    for (const buffer of buffers) {
      if (read) markValid(buffer, Math.min(read.doneAtUs, this.process.nowUs));
      buffer.read = undefined;
    }
    return waited;
  }

  /** A read that is under way keeps its own pins. One that was deferred is never done. */
  abandon(operation: ReadOperation): void {
    if (!operation.read) {
      this.requestedBlocks -= operation.buffers.length;
      return;
    }
    for (const buffer of operation.buffers) this.pins.pin(buffer);
    this.abandoned.push(operation);
  }

  finishAbandoned(): void {
    for (const operation of this.abandoned) {
      this.waitRead(operation);
      for (const buffer of operation.buffers) this.release(buffer);
    }
    this.abandoned = [];
  }

  /** A block that was asked for twice may have become valid since its read was deferred. */
  private readDeferred(buffers: readonly Buffer[]): void {
    for (let start = 0, end = 1; start < buffers.length; start = end++) {
      const first = buffers[start]!;
      this.awaitInProgress(first);
      if (first.valid) this.countHit(first);
      else {
        while (buffers[end]?.valid === false) end++;
        this.aio.perform(this.issue(buffers.slice(start, end)));
        for (let at = start; at < end; at++) markValid(buffers[at]!, this.process.nowUs);
      }
    }
  }

  private pin(file: RelationFile, block: number, ring?: Ring): Buffer {
    if (!(block >= 0 && block < file.blocks)) throw new Error(`no block ${block} in a ${file.kind} of ${file.blocks}`);
    this.process.spendCpu(this.process.host.bufferHitUs);
    this.requestedBlocks += 1;
    const buffer = this.pool.allocate(file, block, ring);
    this.pins.pin(buffer, ring);
    return buffer;
  }

  /** StartBufferIO(): if any backend is reading the block, this one waits for that read on the spot. */
  private awaitInProgress(buffer: Buffer): void {
    const { read } = buffer;
    if (read) {
      this.aio.wait(read);
      markValid(buffer, Math.min(read.doneAtUs, this.process.nowUs));
    } else if (buffer.validAtUs > this.process.nowUs) this.aio.waitForOther(buffer.validAtUs);
  }

  private countHit({ file, block }: Buffer): void {
    const { counters, trace } = this.process;
    if (file.kind === "index") counters.indexHits += 1;
    else if (file.kind === "visibilityMap") counters.visibilityMapHits += 1;
    else {
      counters.heapHits += 1;
      trace.noteHeapAccess(file, block, true);
    }
  }

  /** Blocks count as read from here on, even if the scan never gets to them. */
  private issue(buffers: readonly Buffer[]): Read {
    const [{ file, block }, blocks] = [buffers[0]!, buffers.length];
    const { process } = this;
    const { counters, host, trace } = process;
    process.spendCpu(blocks * host.bufferMissUs);
    counters.readCalls += 1;
    if (file.kind === "index") counters.indexReads += blocks;
    else if (file.kind === "visibilityMap") counters.visibilityMapReads += blocks;
    else {
      counters.heapReads += blocks;
      for (let offset = 0; offset < blocks; offset++) trace.noteHeapAccess(file, block + offset, false);
    }
    let untouched = 0;
    for (const { id } of buffers) if (id > this.lastTouchedId) [this.lastTouchedId, untouched] = [id, untouched + 1];
    return new Read(process, file, block, blocks, untouched);
  }
}

function markValid(buffer: Buffer, atUs: number): void {
  buffer.valid = true;
  // An integer is stored in the buffer itself, which saves a cache miss at each hit.
  buffer.validAtUs = Math.floor(atUs);
}
