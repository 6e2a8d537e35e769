/** The rows that follow COPY FROM stdin in a dump. Of many, a sample is kept, as ANALYZE keeps one of a table. */

/** A COPY of up to this size is kept whole. */
export const MAX_COPY_BYTES = 4 * 2 ** 20;

/** The line that ends the rows. A reader that left some out says how many: `\.+1500`. */
export const END_OF_DATA = String.raw`\\\.(?:\+(\d+))?(?=\r?\n|\r?$)`;

export function endOfData(rowsLeftOut: number): string {
  return `\\.+${rowsLeftOut}\n`;
}

/** Keeps each row with the same chance, in order, and halves that chance whenever the sample outgrows its limit. */
export class RowSample<Row> {
  private kept: { row: Row; draw: number; bytes: number }[] = [];
  private keptBytes = 0;
  private chance = 1;
  private seen = 0;
  /** The state of a xorshift generator. Every nth row would not do: it misses values that come in cycles. */
  private state = 0x2545f491;

  /** `read` is called only for a row that is kept. */
  add(bytes: number, read: () => Row): void {
    // The first row is always kept, so that a serial column starts where it does in the table.
    const draw = this.seen++ === 0 ? 0 : this.nextDraw();
    if (draw >= this.chance) return;
    this.kept.push({ row: read(), draw, bytes });
    this.keptBytes += bytes;
    while (this.keptBytes > MAX_COPY_BYTES && this.kept.length > 1) this.halve();
  }

  get rows(): Row[] {
    return this.kept.map(({ row }) => row);
  }

  get rowsLeftOut(): number {
    return this.seen - this.kept.length;
  }

  private halve(): void {
    this.chance /= 2;
    this.kept = this.kept.filter(({ draw }) => draw < this.chance);
    this.keptBytes = this.kept.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  private nextDraw(): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }
}
