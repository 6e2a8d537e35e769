/** How far a read stream looks ahead, and when it starts a read: what differs between versions of read_stream.c. */

/** The part of a read stream that the rules depend on. */
export interface StreamState {
  /** Buffers queued for the consumer. */
  readonly pinnedBuffers: number;
  /** The length of the pending read, which may still be combined with more blocks. */
  readonly pendingBlocks: number;
  readonly iosInProgress: number;
}

export interface Distance {
  /** How many blocks the stream may have pinned or pending. */
  blocks: number;
  /** Whether a miss now would be read by the backend itself. */
  readsInline(stream: StreamState): boolean;
  wantsBlock(stream: StreamState): boolean;
  /** Whether the pending read is as long as it should get. */
  isFull(stream: StreamState): boolean;
  onHit(stream: StreamState): void;
  onRead(waited: boolean): void;
}

/**
 * The distance starts at 1, doubles with each read consumed and falls by 1 with each hit. A cold sequential scan so
 * reads 1, 2, 4, 8, 16, 16, … blocks at a time; scattered misses keep 1, 3, 7, 15, 16, … reads in progress.
 * 17's sequential scans do the same, with one combined read as the ceiling.
 */
export class Distance18 implements Distance {
  blocks = 1;

  constructor(
    private readonly ceiling: number,
    private readonly combineLimit: number,
  ) {}

  readsInline(): boolean {
    return false;
  }

  wantsBlock({ pinnedBuffers, pendingBlocks }: StreamState): boolean {
    return pinnedBuffers + pendingBlocks < this.blocks;
  }

  isFull({ pendingBlocks }: StreamState): boolean {
    return pendingBlocks === this.combineLimit;
  }

  onHit(): void {
    if (this.blocks > 1) this.blocks -= 1;
  }

  onRead(): void {
    this.blocks = Math.min(2 * this.blocks, this.ceiling);
  }
}

/**
 * The distance doubles only when the consumer had to wait, so it settles near the least that hides the latency.
 * Reads grow by a distance of their own, and neither falls until a whole window has gone by without a read.
 */
export class Distance19 implements Distance {
  blocks = 1;
  private combineDistance = 1;
  private decayHoldoff = 0;

  constructor(
    private readonly ceiling: number,
    private readonly combineLimit: number,
  ) {}

  /** A run of hits puts the stream on its fast path, where a miss is read synchronously. */
  readsInline({ pinnedBuffers, pendingBlocks, iosInProgress }: StreamState): boolean {
    return (
      this.blocks === 1 && this.combineDistance === 1 && pinnedBuffers === 1 && pendingBlocks + iosInProgress === 0
    );
  }

  wantsBlock(stream: StreamState): boolean {
    const { pinnedBuffers, pendingBlocks } = stream;
    const growing = pinnedBuffers === 0 && pendingBlocks > 0 && !this.isFull(stream);
    return growing || pinnedBuffers + pendingBlocks < this.blocks;
  }

  isFull({ pendingBlocks }: StreamState): boolean {
    return pendingBlocks >= this.combineDistance;
  }

  onHit({ iosInProgress }: StreamState): void {
    if (iosInProgress > 0) return;
    if (this.decayHoldoff > 0) this.decayHoldoff -= 1;
    else {
      this.blocks = Math.max(1, this.blocks - 1);
      this.combineDistance = Math.max(1, this.combineDistance - 1);
    }
  }

  onRead(waited: boolean): void {
    if (waited) this.blocks = Math.min(2 * this.blocks, this.ceiling);
    this.combineDistance = Math.min(2 * this.combineDistance, this.combineLimit, this.ceiling);
    this.decayHoldoff = this.ceiling;
  }
}
