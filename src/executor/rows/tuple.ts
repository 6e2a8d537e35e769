/** A row that passes between nodes. It holds no column values, only which row of each table it was made from. */
import { spread } from "../../data/layout/permutation";
import type { Value } from "../../expression/expression";
import { countWork } from "../../common/work";

export interface Tuple {
  /** How many rows it stands for. Above 1, it is part of a sample. */
  readonly weight: number;
  /** A heap row for each scan, the current input for each Append, and a value for each aggregate. */
  readonly slots: readonly Slot[];
}

/** An aggregate is worked out only if it is read, since its argument may be a column that nothing else needs. */
export type Slot = Value | (() => Value) | undefined;

export function valueIn(slot: Slot): Value {
  return typeof slot === "function" ? slot() : (slot ?? null);
}

/** What making a tuple counts against the work budget, apart from its slots. */
const TUPLE_WORK = 6;

/** The parameters of a plan that has none. */
export const NO_ROW: Tuple = { weight: 1, slots: [] };

export function withSlot({ slots }: Tuple, slot: number, value: Slot, weight: number): Tuple {
  countWork(TUPLE_WORK + slots.length / 4);
  const filled = slots.slice();
  filled[slot] = value;
  return { weight, slots: filled };
}

export function withWeight(tuple: Tuple, weight: number): Tuple {
  return tuple.weight === weight ? tuple : { weight, slots: tuple.slots };
}

export function joined(outer: Tuple, inner: Tuple): Tuple {
  countWork(TUPLE_WORK + inner.slots.length);
  const slots = outer.slots.slice();
  inner.slots.forEach((value, slot) => (slots[slot] = value));
  return { weight: outer.weight * inner.weight, slots };
}

export function weightOf(tuples: readonly Tuple[]): number {
  return tuples.reduce((sum, { weight }) => sum + weight, 0);
}

/** Whether the tuples are the rows themselves, and not a sample of them. */
export function isExact(tuples: readonly Tuple[]): boolean {
  return tuples.every(({ weight }) => weight === 1);
}

/** At most `limit` of the tuples, with their weights raised to keep the total. */
export function subsample(tuples: readonly Tuple[], limit: number): readonly Tuple[] {
  if (tuples.length <= limit) return tuples;
  const kept = spread(tuples.length, limit).map((at) => tuples[at]!);
  const scale = weightOf(tuples) / weightOf(kept);
  return kept.map((tuple) => withWeight(tuple, tuple.weight * scale));
}

/**
 * Yields as many rows as the tuples stand for, starting a share of the way through. It cycles through a sample, so that
 * consecutive rows differ as real ones would.
 */
export function* repeatByWeight(tuples: readonly Tuple[], share = 0): Generator<Tuple, void> {
  const first = Math.floor(share * tuples.length);
  const count = Math.round(weightOf(tuples) * (1 - first / tuples.length));
  for (let at = first; at < first + count; at++) {
    countWork(TUPLE_WORK);
    yield withWeight(tuples[at % tuples.length]!, 1);
  }
}
