/** Rows that depend on the order of their input: sorted, cut by a LIMIT, or numbered by a window. */
import { uniform } from "../../common/random";
import type { Expression } from "../../expression/expression";
import { INT8 } from "../../types/types";
import type { WindowAgg } from "../../planner/plan";
import { scopeOf } from "../../planner/plan-walk";
import { hashOfRow, type Comparison, type Evaluator, type Reader } from "./evaluator";
import { Groups } from "./groups";
import { Rows, take, type Lookup } from "./rows";
import { isWhole, weighing, weightOf, withSlot, type Tuple } from "./tuple";

export class Sorted extends Rows {
  constructor(
    private readonly input: Rows,
    readonly compare: Comparison,
  ) {
    super();
  }

  override size(outer: Tuple): number {
    return this.input.size(outer);
  }

  lookup(key: Expression): Lookup | undefined {
    return this.input.lookup(key);
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    return this.input.sample(outer, limit);
  }
}

/** A long slice is sampled by this many short runs. */
const RUNS = 64;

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
    const isNear = first <= RUNS ** 2;
    const inputShare = isNear ? 0 : first / this.input.size(outer);
    let ordinal = isNear ? 0 : first;
    if (this.count > 0 && inputShare < 1)
      for (const tuple of this.input.run(outer, inputShare)) {
        if (ordinal >= first) yield tuple;
        if (++ordinal >= this.offset + this.count) return;
      }
  }

  override size(outer: Tuple): number {
    if (this.count <= RUNS ** 2) return super.size(outer);
    return Math.max(0, Math.min(this.count, this.input.size(outer) - this.offset));
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    if (this.count <= Math.max(limit, RUNS ** 2)) return take(this.run(outer, 0), this.count);
    const size = this.size(outer);
    const runs = size <= limit ? 1 : Math.min(RUNS, limit);
    const tuples = Array.from({ length: runs }, (_, at) =>
      take(this.run(outer, at / runs), Math.min(size, limit) / runs),
    ).flat();
    return tuples.map((tuple) => weighing(tuple, size / tuples.length));
  }
}

const COUNT: Expression = { kind: "aggregate", type: INT8, name: "count", distinct: false, args: [] };

export function isRank(call: Expression): boolean {
  return call.kind === "call" && ["row_number", "rank", "dense_rank"].includes(call.name);
}

/** Ranks are taken to be row numbers, as if no two rows tied. */
export class Numbered extends Rows {
  private readonly partitions: Groups;
  private readonly partitionOf: Reader;
  private readonly slots: number[];

  constructor(
    private readonly evaluator: Evaluator,
    private readonly input: Rows,
    private readonly plan: WindowAgg,
  ) {
    super();
    const [keys, scope] = [plan.partitionBy, scopeOf(plan)];
    this.partitions = new Groups(evaluator, input, { keys, scope, aggregates: [COUNT], plain: keys.length === 0 });
    this.partitionOf = evaluator.keys(keys, scope);
    this.slots = plan.functions.filter(isRank).map((call) => evaluator.slotOf(call));
  }

  lookup(): undefined {
    return undefined;
  }

  compare(a: Tuple, b: Tuple): number {
    return this.input.compare(a, b);
  }

  /** Of a sample, only the size of each partition is known. A row's place in its own is left to chance. */
  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const kept = this.plan.runCondition?.rows ?? Infinity;
    const tuples = this.input.sample(outer, limit);
    if (isWhole(tuples)) {
      const seen = new Map<unknown, number>();
      return this.sorted(tuples).flatMap((tuple) => {
        const number = (seen.get(this.partitionOf(tuple)) ?? 0) + 1;
        seen.set(this.partitionOf(tuple), number);
        return number <= kept ? [this.numbered(tuple, number, 1)] : [];
      });
    }
    const partitions = this.partitions.sample(outer, limit);
    const placeAmong = (rows: number, tuple: Tuple): number => 1 + Math.floor(rows * uniform(11, hashOfRow(tuple)));
    if (kept === Infinity)
      return tuples.map((tuple) =>
        this.numbered(tuple, placeAmong(weightOf(tuples) / weightOf(partitions), tuple), tuple.weight),
      );
    return partitions.map((first) => {
      const rows = Math.min(kept, Number(first.slots[this.evaluator.slotOf(COUNT)]));
      return this.numbered(first, placeAmong(rows, first), first.weight * rows);
    });
  }

  private numbered(tuple: Tuple, number: number, weight: number): Tuple {
    return this.slots.reduce((numbered, slot) => withSlot(numbered, slot, number, weight), weighing(tuple, weight));
  }
}
