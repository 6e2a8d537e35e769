const CHUNK_BITS = 4;
const CHUNK_BLOCKS = 1 << CHUNK_BITS;

/**
 * A number for each of 2³² blocks, 0 until it is set. Only chunks that were written take memory, and neighbouring
 * blocks share a chunk, so most lookups skip the hash table.
 */
export class BlockMap {
  private readonly offsets = new Map<number, number>();
  /** Offset 0 is a chunk of zeros that stands for every chunk not yet written. */
  private values = new Float64Array(4 * CHUNK_BLOCKS);
  private lastChunk = -1;
  private lastOffset = 0;

  get(block: number): number {
    return this.values[this.offsetOf(block) + (block & (CHUNK_BLOCKS - 1))]!;
  }

  set(block: number, value: number): void {
    const offset = this.offsetOf(block) || this.addLastChunk();
    this.values[offset + (block & (CHUNK_BLOCKS - 1))] = value;
  }

  private offsetOf(block: number): number {
    const chunk = block >>> CHUNK_BITS;
    if (chunk !== this.lastChunk) {
      this.lastChunk = chunk;
      this.lastOffset = this.offsets.get(chunk) ?? 0;
    }
    return this.lastOffset;
  }

  private addLastChunk(): number {
    this.lastOffset = (this.offsets.size + 1) * CHUNK_BLOCKS;
    this.offsets.set(this.lastChunk, this.lastOffset);
    if (this.lastOffset === this.values.length) {
      const grown = new Float64Array(2 * this.values.length);
      grown.set(this.values);
      this.values = grown;
    }
    return this.lastOffset;
  }
}
