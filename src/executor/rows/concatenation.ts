/** The rows of several inputs, one after another. Each tuple records in a slot which input it came from. */
import { ordinals } from "../../data/layout/permutation";
import { seedOf } from "../../common/random";
import type { Expression } from "../../expression/expression";
import { countWork } from "../../common/work";
import { Rows, type Lookup } from "./rows";
import { withSlot, type Tuple } from "./tuple";

/** Each input adds at least this many rows to a sample, however many inputs there are. */
const MIN_SAMPLE_ROWS = 64;

export interface ConcatenationOptions {
  /** Whether an input is scanned for this outer row. All are, by default. */
  isNeeded?: (outer: Tuple, at: number) => boolean;
  /** Translates a key into the columns of one input. */
  keyIn?: (key: Expression, at: number) => Expression;
}

export class Concatenation extends Rows {
  constructor(
    protected readonly inputs: readonly Rows[],
    private readonly slot: number,
    private readonly options: ConcatenationOptions = {},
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

  /** The outer row, marked with the number of an input. */
  tagged(outer: Tuple, at: number): Tuple {
    return withSlot(outer, this.slot, at, outer.weight);
  }
}
