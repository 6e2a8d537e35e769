/** The rows of several inputs, one after another or merged. */
import { ordinals } from "../../data/layout/permutation";
import { seedOf } from "../../common/random";
import type { Expression } from "../../expression/expression";
import type { Append, Plan } from "../../planner/plan";
import { countWork } from "../../common/work";
import { inInput, type Comparison, type Evaluator } from "./evaluator";
import { Rows, type Lookup } from "./rows";
import { withSlot, type Tuple } from "./tuple";

/** Each input gets at least this share of a sample, however many there are. */
const MIN_SAMPLE_ROWS = 64;

interface Options {
  isNeeded?: (outer: Tuple, at: number) => boolean;
  /** A key, as one of the inputs spells it. */
  keyIn?: (key: Expression, at: number) => Expression;
}

export class Concatenation extends Rows {
  constructor(
    protected readonly inputs: readonly Rows[],
    private readonly slot: number,
    private readonly options: Options = {},
  ) {
    super();
  }

  /** The inputs that are not pruned. */
  inputsFor(outer: Tuple): number[] {
    return ordinals(this.inputs.length).filter((at) => this.options.isNeeded?.(outer, at) ?? true);
  }

  inputOf({ slots }: Tuple): number {
    return slots[this.slot] as number;
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    let skipped = share === 0 ? 0 : share * this.size(outer);
    for (const at of this.inputsFor(outer)) {
      const size = skipped > 0 ? this.inputs[at]!.size(outer) : Infinity;
      if (skipped < size) yield* this.inputs[at]!.run(this.tagged(outer, at), skipped / size);
      skipped = Math.max(0, skipped - size);
    }
  }

  lookup(key: Expression): Lookup | undefined {
    const lookups = this.inputs.map((input, at) => input.lookup(this.options.keyIn?.(key, at) ?? key));
    if (!lookups.every((lookup) => lookup !== undefined)) return undefined;
    const spans: Lookup["spans"] = (value) => lookups.some((lookup) => lookup.spans(value));
    // A stand-in is chosen once for all the inputs. Each would otherwise find a match of its own.
    const existing: Lookup["existing"] = (value) =>
      spans(value) ? value : (lookups[seedOf(String(value)) % lookups.length]?.existing(value) ?? value);
    const find: Lookup["find"] = (wanted, outer, limit) => {
      countWork(lookups.length);
      const value = existing(wanted);
      const inputs = this.inputsFor(outer).filter((at) => lookups[at]!.spans(value));
      const each = Math.max(1, Math.min(limit, Math.ceil((4 * limit) / inputs.length)));
      return inputs.flatMap((at) => lookups[at]!.find(value, this.tagged(outer, at), each));
    };
    return { find, spans, existing, distinct: () => lookups[0]?.distinct() ?? 0 };
  }

  compare(a: Tuple, b: Tuple): number {
    return this.inputOf(a) - this.inputOf(b) || (this.inputs[this.inputOf(a)]?.compare(a, b) ?? 0);
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const needed = this.inputsFor(outer);
    const each = Math.min(limit, Math.max(MIN_SAMPLE_ROWS, Math.ceil((4 * limit) / needed.length)));
    return needed.flatMap((at) => this.inputs[at]!.sample(this.tagged(outer, at), each));
  }

  tagged(outer: Tuple, at: number): Tuple {
    return withSlot(outer, this.slot, at, outer.weight);
  }
}

export class AppendRows extends Concatenation {
  private readonly order: Comparison | undefined;

  constructor(evaluator: Evaluator, plan: Append, rowsOf: (plan: Plan) => Rows) {
    const keyIn = (key: Expression, at: number): Expression => inInput(key, plan, at);
    super(plan.inputs.map(rowsOf), evaluator.slotOf(plan.alias), { isNeeded: pruner(evaluator, plan), keyIn });
    this.order = plan.type === "Merge Append" ? evaluator.order(plan.keys, plan.alias) : undefined;
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    if (!this.order) return yield* super.run(outer, share);
    const runs = this.inputsFor(outer).map((at) =>
      this.inputs[at]!.run(this.tagged(outer, at), share)[Symbol.iterator](),
    );
    const heads = runs.map((run) => run.next().value as Tuple | undefined);
    for (;;) {
      countWork(4 * heads.length);
      const least = heads.reduce(
        (best, head, at) => (head && (best < 0 || this.order!(head, heads[best]!) < 0) ? at : best),
        -1,
      );
      if (least < 0) return;
      yield heads[least]!;
      heads[least] = runs[least]!.next().value as Tuple | undefined;
    }
  }

  override compare(a: Tuple, b: Tuple): number {
    return (this.order?.(a, b) ?? 0) || super.compare(a, b);
  }
}

function pruner(evaluator: Evaluator, { pruning }: Append): Options["isNeeded"] {
  const values = pruning?.values.map((value) => evaluator.value(value, ""));
  if (!pruning || !values?.every((read) => read !== undefined)) return undefined;
  let last: { outer: Tuple; partition: number | undefined } | undefined;
  return (outer, at) => {
    if (last?.outer !== outer)
      last = { outer, partition: pruning.table.partitioning!.partitionOf(values.map((read) => read(outer))) };
    return last.partition === pruning.partitions[at];
  };
}
