/**
 * Shared buffers and their replacement, as in StrategyGetBuffer() in PostgreSQL 18's freelist.c: the free list, the
 * clock sweep and rings. A block that is cached from the start takes a buffer at its first use. Dirty buffers are counted in wal.ts.
 */
import { assert } from "../assert";
import type { Read } from "./aio/method";
import type { RelationFile } from "../relation-file";

/** BufferDesc */
export interface Buffer {
  readonly id: number;
  file: RelationFile;
  block: number;
  usageCount: number;
  /** The backends that have it pinned. */
  refCount: number;
  valid: boolean;
  /** When it became valid. A backend that has not reached that time finds the read still in progress. */
  validAtUs: number;
  /** The asynchronous read that fills it, until the read's owner has seen it end. */
  read: Read | undefined;
}

/** BM_MAX_USAGE_COUNT */
const MAX_USAGE_COUNT = 5;

/** What a file's bufferMapping holds for a block that has no buffer. Buffer ids start at 1. */
const NEVER_HELD = 0;
const EVICTED = -1;

/** The BAS_BULKREAD strategy, with which one scan reuses a few buffers of its own. */
export class Ring {
  private readonly slots: Buffer[] = [];
  private current = -1;

  constructor(readonly size: number) {}

  /** GetBufferFromRing(): the next slot's buffer, unless it is pinned or has been used outside the ring. */
  nextBuffer(): Buffer | undefined {
    this.current = (this.current + 1) % this.size;
    const buffer = this.slots[this.current];
    return buffer?.refCount === 0 && buffer.usageCount <= 1 ? buffer : undefined;
  }

  /** AddBufferToRing() */
  add(buffer: Buffer): void {
    this.slots[this.current] = buffer;
  }
}

export class BufferPool {
  private pinnedBuffers = 0;
  /** Grows as the free list is used up. */
  private readonly buffers: Buffer[] = [];
  private clockHand = 0;

  constructor(private readonly capacity: number) {}

  /** Whether the block is valid or on its way in. */
  has(file: RelationFile, block: number): boolean {
    const id = file.bufferMapping.get(block);
    if (id <= NEVER_HELD) return id === NEVER_HELD && file.residency.inSharedBuffers(block);
    const buffer = this.buffers[id - 1]!;
    return buffer.valid || buffer.read !== undefined;
  }

  /** BufferAlloc(). After a miss the buffer is not yet valid. The caller must pin it at once. */
  allocate(file: RelationFile, block: number, ring?: Ring): Buffer {
    const id = file.bufferMapping.get(block);
    return id > NEVER_HELD ? this.buffers[id - 1]! : this.load(file, block, id === NEVER_HELD, ring);
  }

  /** A scan with a ring raises the usage count no higher than 1, so that it can reuse the buffer. */
  pin(buffer: Buffer, ring?: Ring): void {
    if (buffer.refCount++ === 0) this.pinnedBuffers += 1;
    if (buffer.usageCount < (ring ? 1 : MAX_USAGE_COUNT)) buffer.usageCount += 1;
  }

  unpin(buffer: Buffer): void {
    if (--buffer.refCount === 0) this.pinnedBuffers -= 1;
  }

  private load(file: RelationFile, block: number, firstUse: boolean, ring: Ring | undefined): Buffer {
    const resident = firstUse && file.residency.inSharedBuffers(block);
    const missRing = resident ? undefined : ring;
    const victim = missRing?.nextBuffer() ?? (this.buffers.length < this.capacity ? undefined : this.sweep());
    const buffer = victim ? this.evict(victim, file, block) : this.takeFree(file, block);
    buffer.valid = resident;
    buffer.validAtUs = 0;
    missRing?.add(buffer);
    file.bufferMapping.set(block, buffer.id);
    return buffer;
  }

  private takeFree(file: RelationFile, block: number): Buffer {
    const buffer = {
      id: this.buffers.length + 1,
      file,
      block,
      usageCount: 0,
      refCount: 0,
      valid: false,
      validAtUs: 0,
      read: undefined,
    };
    this.buffers.push(buffer);
    return buffer;
  }

  private evict(buffer: Buffer, file: RelationFile, block: number): Buffer {
    assert(buffer.refCount === 0, "a pinned buffer must not be evicted");
    buffer.file.bufferMapping.set(buffer.block, EVICTED);
    buffer.file = file;
    buffer.block = block;
    buffer.usageCount = 0;
    return buffer;
  }

  private sweep(): Buffer {
    if (this.pinnedBuffers === this.capacity) throw new Error("no unpinned buffers available");
    for (;;) {
      const buffer = this.buffers[this.clockHand]!;
      this.clockHand = (this.clockHand + 1) % this.capacity;
      if (buffer.refCount > 0) continue;
      if (buffer.usageCount === 0) return buffer;
      buffer.usageCount -= 1;
    }
  }
}
