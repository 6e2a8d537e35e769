/** Rows that are made from an input's, one at a time and in its order: a filter gives none or one, a join any number. */
import type { Expression } from "../../expression/expression";
import { Rows, SAMPLE_ROWS, type Lookup } from "./rows";
import { standIns, thinned, type Tuple } from "./tuple";

/** Gives at most about `limit` tuples, which between them stand for all that come of the input tuple's rows. */
export type Expand = (tuple: Tuple, limit: number) => readonly Tuple[];

/** A run looks at this many fruitless rows in a row, and then trusts the sample for the rest. */
export const PATIENCE_ROWS = 20_000;
const MIN_FAN_OUT = 32;
const OVERSAMPLING = 4;

export class Expansion extends Rows {
  constructor(
    readonly input: Rows,
    readonly expand: Expand,
  ) {
    super();
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    const inputShare = share === 0 ? 0 : this.inputsBefore(outer, share * this.size(outer)) / this.input.size(outer);
    let fruitless = 0;
    for (const tuple of inputShare < 1 ? this.input.run(outer, inputShare) : []) {
      const made = this.expand(tuple, SAMPLE_ROWS);
      fruitless = made.length === 0 ? fruitless + 1 : 0;
      if (made.length === 1 && made[0]!.weight === 1) yield made[0]!;
      else if (made.length > 0) yield* standIns(made);
      else if (fruitless === PATIENCE_ROWS)
        return yield* standIns(this.orderedSample(outer).filter((later) => this.compare(later, tuple) > 0));
    }
  }

  /** How many rows of the input come before the one that gives the row with this ordinal. Infinity if none does. */
  inputsBefore(outer: Tuple, ordinal: number): number {
    const made = this.around(outer, ordinal);
    return made ? this.input.countWhere(outer, (tuple) => this.input.compare(tuple, made) < 0) : Infinity;
  }

  lookup(key: Expression): Lookup | undefined {
    const lookup = this.input.lookup(key);
    if (!lookup) return undefined;
    // Each join on the way up could otherwise multiply the tuples by MIN_FAN_OUT.
    const find: Lookup["find"] = (value, outer, limit) =>
      thinned(this.expandAll(lookup.find(value, outer, limit), limit), OVERSAMPLING * limit);
    return { ...lookup, find };
  }

  compare(a: Tuple, b: Tuple): number {
    return this.input.compare(a, b);
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    return this.expandAll(this.input.sample(outer, limit), limit);
  }

  protected expandAll(tuples: readonly Tuple[], limit: number): readonly Tuple[] {
    const each = Math.max(MIN_FAN_OUT, Math.floor((OVERSAMPLING * limit) / tuples.length));
    return tuples.flatMap((tuple) => this.expand(tuple, each));
  }
}

export function keeping(passes: (tuple: Tuple) => boolean): Expand {
  return (tuple) => (passes(tuple) ? [tuple] : []);
}
