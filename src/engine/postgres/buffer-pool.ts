/**
 * Shared buffers and their replacement, as in PostgreSQL 18's freelist.c: the free list, the clock sweep and rings.
 * Omitted: dirty buffers and other backends. A block that is resident from the start takes a buffer at its first use.
 */
import type { Read } from "./aio/method";
import type { RelationFile } from "../relation-file";

export interface Buffer {
  readonly id: number;
  file: RelationFile;
  block: number;
  usageCount: number;
  pins: number;
  valid: boolean;
  /** The asynchronous read that fills it, until the backend has seen that read end. */
  read: Read | undefined;
}

const MAX_USAGE_COUNT = 5;

/** In a file's mapping, other numbers are buffer ids, from 1. */
const NEVER_HELD = 0;
const EVICTED = -1;

/** BAS_BULKREAD */
export class Ring {
  private readonly slots: Buffer[] = [];
  private current = -1;

  constructor(readonly size: number) {}

  /** Moves to the next slot, and gives up its buffer unless that is in use or has become popular. */
  recycle(): Buffer | undefined {
    this.current = (this.current + 1) % this.size;
    const buffer = this.slots[this.current];
    return buffer?.pins === 0 && buffer.usageCount <= 1 ? buffer : undefined;
  }

  adopt(buffer: Buffer): void {
    this.slots[this.current] = buffer;
  }
}

export class BufferPool {
  /** Distinct buffers, however many times each is pinned. */
  pinnedBuffers = 0;
  /** Grows as the free list is used up. */
  private readonly buffers: Buffer[] = [];
  private hand = 0;

  constructor(private readonly capacity: number) {}

  /** Whether the block is valid or on its way in. */
  has(file: RelationFile, block: number): boolean {
    const id = file.bufferMapping.get(block);
    if (id <= NEVER_HELD) return id === NEVER_HELD && file.residency.inSharedBuffers(block);
    const buffer = this.buffers[id - 1]!;
    return buffer.valid || buffer.read !== undefined;
  }

  /** BufferAlloc. After a miss the buffer is not yet valid. */
  pin(file: RelationFile, block: number, ring?: Ring): Buffer {
    const id = file.bufferMapping.get(block);
    const buffer = id > NEVER_HELD ? this.buffers[id - 1]! : this.load(file, block, id === NEVER_HELD, ring);
    if (buffer.pins++ === 0) {
      this.pinnedBuffers += 1;
      if (buffer.usageCount < (ring ? 1 : MAX_USAGE_COUNT)) buffer.usageCount += 1;
    }
    return buffer;
  }

  unpin(buffer: Buffer): void {
    if (buffer.pins === 0) throw new Error(`block ${buffer.block} is not pinned`);
    if (--buffer.pins === 0) this.pinnedBuffers -= 1;
  }

  private load(file: RelationFile, block: number, firstUse: boolean, ring: Ring | undefined): Buffer {
    const resident = firstUse && file.residency.inSharedBuffers(block);
    const missRing = resident ? undefined : ring;
    const victim = missRing?.recycle() ?? (this.buffers.length < this.capacity ? undefined : this.sweep());
    const buffer = victim ? this.evict(victim, file, block) : this.takeFree(file, block);
    buffer.valid = resident;
    missRing?.adopt(buffer);
    file.bufferMapping.set(block, buffer.id);
    return buffer;
  }

  private takeFree(file: RelationFile, block: number): Buffer {
    const buffer = { id: this.buffers.length + 1, file, block, usageCount: 0, pins: 0, valid: false, read: undefined };
    this.buffers.push(buffer);
    return buffer;
  }

  private evict(buffer: Buffer, file: RelationFile, block: number): Buffer {
    buffer.file.bufferMapping.set(buffer.block, EVICTED);
    buffer.file = file;
    buffer.block = block;
    buffer.usageCount = 0;
    return buffer;
  }

  private sweep(): Buffer {
    if (this.pinnedBuffers === this.capacity) throw new Error("no unpinned buffers available");
    for (;;) {
      const buffer = this.buffers[this.hand]!;
      this.hand = (this.hand + 1) % this.capacity;
      if (buffer.pins > 0) continue;
      if (buffer.usageCount === 0) return buffer;
      buffer.usageCount -= 1;
    }
  }
}
