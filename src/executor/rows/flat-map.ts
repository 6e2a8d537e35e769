/**
 * Rows that are made from an input's, one at a time and in its order: a filter gives none or one, a join any number.
 */
import type { Expression } from "../../expression/expression";
import { Rows, SAMPLE_ROWS, type Effort, type Lookup } from "./rows";
import { repeatByWeight, subsample, type Tuple } from "./tuple";

/** The rows that one input tuple gives, as at most about `limit` weighted tuples. */
export type Expand = (tuple: Tuple, limit: number) => readonly Tuple[];

/** These limits bound the time of a prediction. After this many input rows with no result, a run uses the sample. */
export const MAX_LOOKAHEAD_ROWS = 20_000;
/** It does so too after examining this many table rows, plus EFFORT_PER_ROW for each row that it has returned. */
const MAX_RUN_EFFORT = 100_000;
const EFFORT_PER_ROW = 16;
/** A sample shrinks if it would examine more table rows than this, as estimated from TRIAL_ROWS of its tuples. */
const MAX_SAMPLE_EFFORT = 500_000;
const TRIAL_ROWS = 16;
/** The fewest tuples that one input tuple may expand to, in a sample and in a lookup. */
const MIN_FAN_OUT = 32;
const MIN_NESTED_FAN_OUT = 2;
/** A sample is drawn this many times too large, since a later filter may discard most of it. */
const OVERSAMPLING = 4;

export class FlatMapRows extends Rows {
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
    let [misses, returned, spent, resumedAt] = [0, 0, 0, this.effort.rows];
    for (const tuple of inputShare < 1 ? this.input.run(outer, inputShare) : []) {
      const made = this.expand(tuple, SAMPLE_ROWS);
      misses = made.length === 0 ? misses + 1 : 0;
      returned += made.length;
      spent += this.effort.rows - resumedAt;
      if (made.length === 1 && made[0]!.weight === 1) yield made[0]!;
      else if (made.length > 0) yield* repeatByWeight(made);
      if (misses === MAX_LOOKAHEAD_ROWS || isTooCostly(spent, returned))
        return yield* repeatByWeight(this.orderedSample(outer).filter((later) => this.compare(later, tuple) > 0));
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
      return subsample(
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
    const tuples = this.withinEffort(this.input.sample(outer, limit), limit);
    const each = fanOut(tuples.length, limit);
    return tuples.flatMap((tuple) => this.expand(tuple, each));
  }

  private withinEffort(tuples: readonly Tuple[], limit: number): readonly Tuple[] {
    if (tuples.length <= 8 * TRIAL_ROWS) return tuples;
    const { effort } = this;
    const trial = (tuple: Tuple): number => {
      const before = effort.rows;
      this.expand(tuple, fanOut(tuples.length, limit));
      return effort.rows - before;
    };
    // The median leaves out what is worked out only once.
    const efforts = subsample(tuples, TRIAL_ROWS).map(trial);
    const typical = efforts.sort((a, b) => a - b)[TRIAL_ROWS / 2]!;
    return subsample(tuples, Math.max(8 * TRIAL_ROWS, Math.floor(MAX_SAMPLE_EFFORT / typical)));
  }
}

/** Whether finding rows one by one has taken so much effort that a sample must do for the rest. */
export function isTooCostly(effortRows: number, madeRows: number): boolean {
  return effortRows > MAX_RUN_EFFORT + EFFORT_PER_ROW * madeRows;
}

function fanOut(inputs: number, limit: number): number {
  return Math.max(MIN_FAN_OUT, Math.floor((OVERSAMPLING * limit) / inputs));
}

export function filterRows(input: Rows, passes: (tuple: Tuple) => boolean): FlatMapRows {
  return new FlatMapRows(input, (tuple) => (passes(tuple) ? [tuple] : []));
}
