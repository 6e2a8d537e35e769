/** Rows that come from no table: those of VALUES, of a function, of a work table, or the one row of a SELECT without FROM. */
import type { Expression, Value } from "../../expression/expression";
import { Rows, type Lookup } from "./rows";
import { withSlot, type Tuple } from "./tuple";
import { spread } from "../../data/layout/permutation";
import type { FunctionRows } from "../../data/layout/sets";

/** The rows for one outer row. */
export interface List {
  count: number;
  /** Puts a row's values in their slots. */
  fill?: (slots: (Value | undefined)[], row: number) => void;
  /** How many rows each stands for, if the list is itself a sample. */
  weight?: number;
}

export class ListRows extends Rows {
  constructor(
    private readonly slot: number,
    protected readonly listFor: (outer: Tuple) => List,
  ) {
    super();
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    const list = this.listFor(outer);
    if ((list.weight ?? 1) !== 1) yield* super.run(outer, share);
    else
      for (let row = Math.floor(share * list.count); row < list.count; row++) yield this.tupleAt(outer, list, row, 1);
  }

  lookup(key: Expression): Lookup | undefined;
  lookup(): undefined {
    return undefined;
  }

  compare(a: Tuple, b: Tuple): number {
    return Number(a.slots[this.slot]) - Number(b.slots[this.slot]);
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const list = this.listFor(outer);
    const rows = spread(list.count, limit);
    return rows.map((row) => this.tupleAt(outer, list, row, ((list.weight ?? 1) * list.count) / rows.length));
  }

  protected tupleAt(outer: Tuple, { fill }: List, row: number, weight: number): Tuple {
    const tuple = withSlot(outer, this.slot, row, weight);
    fill?.(tuple.slots as (Value | undefined)[], row);
    return tuple;
  }
}

/** The rows of several functions side by side, as many as the longest has. Each has a slot for each of its columns. */
export function sideBySide(
  sets: readonly { rows: FunctionRows; slots: readonly number[] }[],
  ordinalitySlot?: number,
): List {
  return {
    count: Math.max(...sets.map(({ rows }) => rows.rows)),
    fill(filled, row) {
      for (const { rows, slots } of sets)
        for (const [column, slot] of slots.entries()) filled[slot] = row < rows.rows ? rows.valueAt(row, column) : null;
      if (ordinalitySlot !== undefined) filled[ordinalitySlot] = row + 1;
    },
  };
}
