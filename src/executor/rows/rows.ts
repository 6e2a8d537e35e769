/**
 * A description of the rows that a plan node returns. Asking it costs no simulated time.
 *
 * It answers three questions, and none takes longer as the table grows: a sample of all the rows, a run of consecutive
 * rows, and the rows that have one value. `outer` is the row that supplies parameters, and each tuple extends it.
 */
import type { Expression, Value } from "../../expression/expression";
import { repeatByWeight, subsample, withWeight, weightOf, type Tuple } from "./tuple";

/** Up to this many rows are known one by one. Counts from a sample of this size are good to about 2%. */
export const SAMPLE_ROWS = 4096;

/** Finds rows by the value of one key. */
export interface Lookup {
  find: (value: Value, outer: Tuple, limit: number) => readonly Tuple[];
  /** About how many values the key has. Of several keys, the one with the most finds the fewest rows. */
  distinct: () => number;
  /** Whether the value lies between the key's least and greatest. */
  spans: (value: Value) => boolean;
  /** The value itself or, where the key's values are only assumed, one that the key has. */
  existing: (value: Value) => Value;
}

/** How many table rows have been examined for one plan. Past a limit, samples replace exact answers. */
export interface Effort {
  rows: number;
}

export abstract class Rows {
  /** The latest sample. */
  private drawn?: { outer: Tuple; limit: number; tuples: readonly Tuple[]; ordered?: readonly Tuple[] };

  /** In no particular order. */
  sample(outer: Tuple, limit = SAMPLE_ROWS): readonly Tuple[] {
    if (this.drawn?.outer !== outer || this.drawn.limit !== limit) {
      const tuples = subsample(this.draw(withWeight(outer, 1), limit), limit);
      const scaled = outer.weight === 1 ? tuples : tuples.map((each) => withWeight(each, each.weight * outer.weight));
      this.drawn = { outer, limit, tuples: scaled };
    }
    return this.drawn.tuples;
  }

  orderedSample(outer: Tuple): readonly Tuple[] {
    const tuples = this.sample(outer);
    return (this.drawn!.ordered ??= this.sorted(tuples));
  }

  size(outer: Tuple): number {
    return Math.round(weightOf(this.sample(outer)));
  }

  /** The rows in order, starting a share of the way through. */
  run(outer: Tuple, share: number): Iterable<Tuple> {
    return repeatByWeight(this.orderedSample(outer), share);
  }

  /** Undefined where the rows with one value of the key can be found only by looking at all of them. */
  abstract lookup(key: Expression): Lookup | undefined;

  /** Which of two rows comes first. They may have been extended by the nodes above. */
  abstract compare(a: Tuple, b: Tuple): number;

  /** The sample's tuple for the row with this ordinal. */
  around(outer: Tuple, ordinal: number): Tuple | undefined {
    let end = 0;
    return this.orderedSample(outer).find(({ weight }) => (end += weight) > ordinal);
  }

  countWhere(outer: Tuple, holds: (tuple: Tuple) => boolean): number {
    return Math.round(weightOf(this.sample(outer).filter(holds)));
  }

  /** Makes a new sample of about `limit` tuples. */
  protected abstract draw(outer: Tuple, limit: number): readonly Tuple[];

  protected sorted(tuples: readonly Tuple[]): readonly Tuple[] {
    return tuples.toSorted((a, b) => this.compare(a, b));
  }
}

/** Finds rows by their ordinal. Stepping to the next is exact, and a jump is approximate. */
export class Cursor {
  private iterator?: Iterator<Tuple>;
  private ordinal = -1;
  private tuple: Tuple | undefined;

  constructor(
    private readonly rows: Rows,
    private readonly outer: Tuple,
  ) {}

  /** Undefined past the last row. */
  at(ordinal: number): Tuple | undefined {
    if (ordinal === this.ordinal) return this.tuple;
    if (!this.iterator || ordinal !== this.ordinal + 1) {
      const share = ordinal === 0 ? 0 : ordinal / this.rows.size(this.outer);
      this.iterator = (share < 1 ? this.rows.run(this.outer, share) : [])[Symbol.iterator]();
    }
    this.ordinal = ordinal;
    return (this.tuple = this.iterator.next().value as Tuple | undefined);
  }
}

export function take(tuples: Iterable<Tuple>, count: number): Tuple[] {
  const taken: Tuple[] = [];
  if (count > 0) for (const tuple of tuples) if (taken.push(tuple) >= count) break;
  return taken;
}
