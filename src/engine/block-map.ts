/**
 * An integer for each block of a file, 0 until it is set. The caches find a block with it, as PostgreSQL does with
 * buf_table.c. It is stored in chunks, and only those that were written take memory, so a huge file costs little.
 */

const CHUNK_BITS = 4;
const CHUNK_BLOCKS = 1 << CHUNK_BITS;
/** A file of up to 8 GB finds its chunks in an array, which is faster. A larger one uses a hash table. */
const MAX_LISTED_CHUNKS = 2 ** 16;

export class BlockMap {
  /** Each chunk's offset in `values`. */
  private readonly listed: Int32Array;
  private readonly hashed = new Map<number, number>();
  /** Offset 0 is a chunk of zeros that stands for every chunk not yet written. */
  private values = new Int32Array(4 * CHUNK_BLOCKS);
  private used = CHUNK_BLOCKS;

  constructor(blocks: number) {
    const chunks = Math.ceil(blocks / CHUNK_BLOCKS);
    this.listed = new Int32Array(chunks <= MAX_LISTED_CHUNKS ? chunks : 0);
  }

  get(block: number): number {
    return this.values[this.offsetOf(block >>> CHUNK_BITS) + (block & (CHUNK_BLOCKS - 1))]!;
  }

  set(block: number, value: number): void {
    const chunk = block >>> CHUNK_BITS;
    const offset = this.offsetOf(chunk) || this.add(chunk);
    this.values[offset + (block & (CHUNK_BLOCKS - 1))] = value;
  }

  private offsetOf(chunk: number): number {
    return chunk < this.listed.length ? this.listed[chunk]! : (this.hashed.get(chunk) ?? 0);
  }

  private add(chunk: number): number {
    const offset = this.used;
    this.used += CHUNK_BLOCKS;
    if (chunk < this.listed.length) this.listed[chunk] = offset;
    else this.hashed.set(chunk, offset);
    if (offset === this.values.length) {
      const grown = new Int32Array(2 * offset);
      grown.set(this.values);
      this.values = grown;
    }
    return offset;
  }
}
