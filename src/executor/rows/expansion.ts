/** Rows that are made from an input's, one at a time and in its order: a filter gives none or one, a join any number. */
import type { Expression } from "../../expression/expression";
import { Rows, SAMPLE_ROWS, type Effort, type Lookup } from "./rows";
import { standIns, thinned, type Tuple } from "./tuple";

/** Gives at most about `limit` tuples, which between them stand for all that come of the input tuple's rows. */
export type Expand = (tuple: Tuple, limit: number) => readonly Tuple[];

/** A run looks at this many fruitless rows in a row, and then trusts the sample for the rest. */
export const PATIENCE_ROWS = 20_000;
/** It also gives up once it has looked at this many rows of tables, and so many more for each row that it has made. */
const PATIENCE_EFFORT = 100_000;
const EFFORT_PER_ROW = 16;
/** A sample is made smaller if it would mean looking at more rows than this. A trial on a few of its rows tells. */
const SAMPLE_EFFORT = 500_000;
const TRIAL_ROWS = 16;
const MIN_FAN_OUT = 32;
const MIN_NESTED_FAN_OUT = 2;
const OVERSAMPLING = 4;

export class Expansion extends Rows {
  constructor(
    readonly input: Rows,
    readonly expand: Expand,
    /** Given where expanding one row can mean looking at many. */
    private readonly effort: Effort = { rows: 0 },
  ) {
    super();
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    const inputShare = share === 0 ? 0 : this.inputsBefore(outer, share * this.size(outer)) / this.input.size(outer);
    let [fruitless, returned, spent, resumedAt] = [0, 0, 0, this.effort.rows];
    for (const tuple of inputShare < 1 ? this.input.run(outer, inputShare) : []) {
      const made = this.expand(tuple, SAMPLE_ROWS);
      fruitless = made.length === 0 ? fruitless + 1 : 0;
      returned += made.length;
      spent += this.effort.rows - resumedAt;
      if (made.length === 1 && made[0]!.weight === 1) yield made[0]!;
      else if (made.length > 0) yield* standIns(made);
      if (fruitless === PATIENCE_ROWS || isTooCostly(spent, returned))
        return yield* standIns(this.orderedSample(outer).filter((later) => this.compare(later, tuple) > 0));
      resumedAt = this.effort.rows;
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
    const find: Lookup["find"] = (value, outer, limit) => {
      const tuples = lookup.find(value, outer, limit);
      // Lookups nest as deep as the joins do, so each level must share out its limit, and not multiply it.
      const each = Math.max(MIN_NESTED_FAN_OUT, Math.floor(limit / tuples.length));
      return thinned(
        tuples.flatMap((tuple) => this.expand(tuple, each)),
        OVERSAMPLING * limit,
      );
    };
    return { ...lookup, find };
  }

  compare(a: Tuple, b: Tuple): number {
    return this.input.compare(a, b);
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const tuples = this.affordable(this.input.sample(outer, limit), limit);
    const each = fanOut(tuples.length, limit);
    return tuples.flatMap((tuple) => this.expand(tuple, each));
  }

  private affordable(tuples: readonly Tuple[], limit: number): readonly Tuple[] {
    if (tuples.length <= 8 * TRIAL_ROWS) return tuples;
    const { effort } = this;
    const trial = (tuple: Tuple): number => {
      const before = effort.rows;
      this.expand(tuple, fanOut(tuples.length, limit));
      return effort.rows - before;
    };
    // The median leaves out what is worked out only once.
    const efforts = thinned(tuples, TRIAL_ROWS).map(trial);
    const typical = efforts.sort((a, b) => a - b)[TRIAL_ROWS / 2]!;
    return thinned(tuples, Math.max(8 * TRIAL_ROWS, Math.floor(SAMPLE_EFFORT / typical)));
  }
}

/** Whether finding rows one by one has taken so much effort that a sample must do for the rest. */
export function isTooCostly(effortRows: number, madeRows: number): boolean {
  return effortRows > PATIENCE_EFFORT + EFFORT_PER_ROW * madeRows;
}

function fanOut(inputs: number, limit: number): number {
  return Math.max(MIN_FAN_OUT, Math.floor((OVERSAMPLING * limit) / inputs));
}

export function keeping(passes: (tuple: Tuple) => boolean): Expand {
  return (tuple) => (passes(tuple) ? [tuple] : []);
}
