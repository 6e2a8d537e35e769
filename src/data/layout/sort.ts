/** Sorting a table's rows by several keys, for ORDER BY in a load, CLUSTER and indexes. */
import type { Value } from "../../expression/expression";
import { compareValues } from "../../types/values";
import { countWork } from "../../common/work";
import { countDistinct, groupAround, nonNullRows, type Column } from "./column";
import { compose, cyclic, IDENTITY, ordinals, reversed, spread, type Permutation } from "./permutation";
import { reordered } from "./rearrange";

/** A sort key. `order` and `quantile` are the column's, in the key's direction and with its place for NULLs. */
export interface Key extends Pick<Column, "rows" | "order" | "quantile" | "valueAt"> {
  column: Column;
  compare: (a: Value, b: Value) => number;
}

export function keyOn(column: Column, { descending, nullsFirst }: { descending: boolean; nullsFirst: boolean }): Key {
  const { rows, valueAt } = column;
  if (!descending && !nullsFirst) return { ...column, column, compare: compareValues };
  const values = nonNullRows(column);
  // Reversing the ranks brings the NULLs to the front. If they belong at the other end, the ranks are rotated.
  const leading = descending ? rows - values : values;
  const turn = descending === nullsFirst ? 0 : leading;
  const rotation: Permutation = { rowAt: (at) => (at + turn) % rows, rankOf: (at) => (at + rows - turn) % rows };
  const ranks = compose(descending ? reversed(rows) : IDENTITY, turn % rows === 0 ? IDENTITY : rotation);
  return {
    column,
    rows,
    valueAt,
    order: compose(column.order, ranks),
    quantile: (rank) => column.quantile(ranks.rowAt(rank)),
    compare: (a, b) =>
      (a === null || b === null ? nullsFirst : descending) ? compareValues(b, a) : compareValues(a, b),
  };
}

/** Sorts rows by the keys, and then by their place in the heap. */
export function sortRows(rows: number[], keys: readonly Key[]): number[] {
  countWork(rows.length * (1 + keys.length * Math.log2(rows.length + 1)));
  if (keys.length === 0 || rows.length < 2) {
    sortBetween(rows, 0, rows.length);
    return rows;
  }
  const values = keys.map((key) => rows.map(key.valueAt));
  const compare = (a: number, b: number): number => {
    for (let key = 0; key < keys.length; key++) {
      const sign = keys[key]!.compare(values[key]![a]!, values[key]![b]!);
      if (sign !== 0) return sign;
    }
    return rows[a]! - rows[b]!;
  };
  return ordinals(rows.length)
    .sort(compare)
    .map((at) => rows[at]!);
}

const MAX_INSERTION_SORT = 64;

/** Most groups of equal keys are short, or in order already. Either way an insertion sort is several times quicker. */
export function sortBetween(numbers: number[] | Uint32Array, from: number, to: number): void {
  for (let next = from + 1; next < to; next++) {
    const number = numbers[next]!;
    if (numbers[next - 1]! <= number) continue;
    if (to - from > MAX_INSERTION_SORT) {
      const sorted = new Float64Array(numbers.slice(from, to)).sort();
      for (let at = from; at < to; at++) numbers[at] = sorted[at - from]!;
      return;
    }
    let at = next;
    for (; at > from && numbers[at - 1]! > number; at--) numbers[at] = numbers[at - 1]!;
    numbers[at] = number;
  }
}

export interface Sorting {
  apply(column: Column): Column;
  /** False where large groups of the first key could not be put in the order of the later keys. */
  exact: boolean;
}

const SORTED_GROUP_ROWS = 512;
const REMEMBERED_GROUPS = 4096;
const PROBES = 256;

/** Sorts a whole table without listing its rows. The result puts any of its columns in the new order. */
export function sorting([first, ...rest]: readonly Key[]): Sorting {
  const { rows, column: firstColumn } = first!;
  const inOrder = (order: Permutation): boolean =>
    spread(rows - 1, PROBES).every((rank) => {
      const pair = [order.rowAt(rank), order.rowAt(rank + 1)];
      return sortRows([...pair], [first!, ...rest])[0] === pair[0];
    });
  const by = (order: Permutation, exact: boolean): Sorting => ({
    apply: (column) => (column === firstColumn ? reordered(column, first!.order) : reordered(column, order)),
    exact,
  });
  if (inOrder(first!.order)) return by(first!.order, true);

  // A random key tells nothing about the other columns, so any even sample of the rows will do for each group.
  const groups = Math.max(1, countDistinct(firstColumn));
  if (firstColumn.random && rows / groups > SORTED_GROUP_ROWS)
    return by(compose(rest[0]?.order ?? IDENTITY, cyclic(rows, { length: groups, phase: 0 })), true);

  const order = withGroupsSorted(first!, rest);
  return by(order, rest.length === 0 || inOrder(order));
}

/** The first key's order, with each small group of equal values sorted by the other keys when it is asked for. */
function withGroupsSorted(first: Key, rest: readonly Key[]): Permutation {
  const remembered = new Map<number, number[]>();
  const groupAt = (rank: number): { from: number; rows?: number[] } => {
    const { from, to } = groupAround(first, rank);
    if (to - from === 1 || to - from > SORTED_GROUP_ROWS) return { from };
    if (remembered.size > REMEMBERED_GROUPS) remembered.clear();
    const members = (): number[] => ordinals(to - from).map((at) => first.order.rowAt(from + at));
    const rows = remembered.get(from) ?? sortRows(members(), rest);
    remembered.set(from, rows);
    return { from, rows };
  };
  return {
    rowAt(rank) {
      const { from, rows } = groupAt(rank);
      return rows?.[rank - from] ?? first.order.rowAt(rank);
    },
    rankOf(row) {
      const rank = first.order.rankOf(row);
      const { from, rows } = groupAt(rank);
      return rows ? from + rows.indexOf(row) : rank;
    },
  };
}
