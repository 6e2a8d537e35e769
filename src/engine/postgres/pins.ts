/**
 * One backend's pins, like PrivateRefCount in bufmgr.c. The pool hears only of its first pin on a buffer, and its last.
 */
import { assert } from "../assert";
import type { Buffer, BufferPool, Ring } from "./buffer-pool";

export class Pins {
  /** Distinct buffers, however many times each is pinned. */
  buffers = 0;
  /** By buffer id. It grows with the part of the pool that is in use. */
  private counts = new Int32Array(16);

  constructor(private readonly pool: BufferPool) {}

  /** PinBuffer() */
  pin(buffer: Buffer, ring?: Ring): void {
    if (buffer.id >= this.counts.length) {
      const grown = new Int32Array(2 * buffer.id);
      grown.set(this.counts);
      this.counts = grown;
    }
    if (this.counts[buffer.id]!++ > 0) return;
    this.buffers += 1;
    this.pool.pin(buffer, ring);
  }

  /** UnpinBuffer() */
  unpin(buffer: Buffer): void {
    assert(this.counts[buffer.id]! > 0, "a backend released a buffer that it had not pinned");
    if (--this.counts[buffer.id]! > 0) return;
    this.buffers -= 1;
    this.pool.unpin(buffer);
  }
}
