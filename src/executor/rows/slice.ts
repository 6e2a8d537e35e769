/** A stretch of an input's rows, as OFFSET and LIMIT select it. */
import { Rows, SAMPLE_ROWS, take } from "./rows";
import { withWeight, type Tuple } from "./tuple";

/** A long slice is sampled by this many short runs of consecutive rows. */
const RUNS = 64;
/** An offset or a count up to this is stepped through row by row. */
const EXACT_ROWS = SAMPLE_ROWS;

export class Slice extends Rows {
  constructor(
    private readonly input: Rows,
    private readonly offset: number,
    private readonly count: number,
  ) {
    super();
  }

  lookup(): undefined {
    return undefined;
  }

  compare(a: Tuple, b: Tuple): number {
    return this.input.compare(a, b);
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    const first = this.offset + (share === 0 ? 0 : Math.floor(share * this.size(outer)));
    const isNear = first <= EXACT_ROWS;
    const inputShare = isNear ? 0 : first / this.input.size(outer);
    let ordinal = isNear ? 0 : first;
    if (this.count > 0 && inputShare < 1)
      for (const tuple of this.input.run(outer, inputShare)) {
        if (ordinal >= first) yield tuple;
        if (++ordinal >= this.offset + this.count) return;
      }
  }

  override size(outer: Tuple): number {
    if (this.count <= EXACT_ROWS) return super.size(outer);
    return Math.max(0, Math.min(this.count, this.input.size(outer) - this.offset));
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    if (this.count <= Math.max(limit, EXACT_ROWS)) return take(this.run(outer, 0), this.count);
    const size = this.size(outer);
    const runs = size <= limit ? 1 : Math.min(RUNS, limit);
    const tuples = Array.from({ length: runs }, (_, at) =>
      take(this.run(outer, at / runs), Math.min(size, limit) / runs),
    ).flat();
    return tuples.map((tuple) => withWeight(tuple, size / tuples.length));
  }
}
