/**
 * A B-tree as a scan in one direction sees it. Positions and leaves count from where that scan starts, so the same code
 * serves forward and backward scans. It plays the part of ScanDirection in nbtsearch.c.
 */
import type { Btree } from "../pages/btree";
import type { BtreeIndex } from "../build";
import { groupAround } from "../../../data/layout/column";
import type { Value } from "../../../expression/expression";
import type { DeadEntries } from "../../scan";
import type { ScanKey } from "../../scan-key";

/** Index entries from `from` up to, but not including, `to`. */
export interface Range {
  from: number;
  to: number;
}

export class OrientedBtree {
  readonly btree: Btree;
  private leadingValue: Value | undefined;

  constructor(
    readonly index: BtreeIndex,
    readonly backward: boolean,
  ) {
    this.btree = index.btree;
  }

  /** Whether the scan meets this key's values from the greatest down, and its NULLs before them. */
  directionOf(key: number): { descending: boolean; nullsFirst: boolean } {
    const { descending, nullsFirst } = this.index.keys[key]!;
    return { descending: descending !== this.backward, nullsFirst: nullsFirst !== this.backward };
  }

  compareValues(key: number, a: Value, b: Value): number {
    const { compare } = this.btree.keys[key]!;
    return this.backward ? compare(b, a) : compare(a, b);
  }

  /** Which of two heap rows the scan meets first. */
  compareRows(a: number, b: number): number {
    for (const { compare, valueAt } of this.btree.keys) {
      const sign = compare(valueAt(a), valueAt(b));
      if (sign !== 0) return this.backward ? -sign : sign;
    }
    return this.backward ? b - a : a - b;
  }

  /** A test for the rows that the scan meets from `first` on, and before `end`. Most are settled by their rank. */
  between(first: number, end: number): (row: number) => boolean {
    const leading = this.btree.keys[0]!;
    const [low, high] = (this.backward ? [end, first] : [first, end]).map((row) =>
      groupAround(leading, leading.order.rankOf(row)),
    );
    return (row) => {
      const rank = leading.order.rankOf(row);
      if (rank < low!.from || rank >= high!.to) return false;
      return (
        (rank >= low!.to && rank < high!.from) || (this.compareRows(row, first) >= 0 && this.compareRows(row, end) < 0)
      );
    };
  }

  locate(prefix: readonly Value[], after: boolean): number {
    const { btree } = this;
    const position =
      after === this.backward ? btree.pastGap(btree.locate(prefix, false), prefix) : btree.locate(prefix, true);
    return this.backward ? btree.size - position : position;
  }

  /** The position of a heap row's entry. Among equal keys, rows are taken to be spread evenly over the heap. */
  positionOf(row: number): number {
    const values = this.btree.keys.map(({ valueAt }) => valueAt(row));
    const [from, to] = [this.locate(values, false), this.locate(values, true)];
    const share = row / this.btree.keys[0]!.rows;
    return from + (to - from) * (this.backward ? 1 - share : share);
  }

  /** The heap rows of some entries, in the index's own order. */
  rowsIn({ from, to }: Range): number[] {
    const { btree } = this;
    return this.backward ? btree.rowsBetween(btree.size - to, btree.size - from) : btree.rowsBetween(from, to);
  }

  /** The first row at or after a position. Positions can be fractional, so a short range may hold none. */
  rowFrom(from: number): number | undefined {
    for (let length = 1; ; length *= 4) {
      const to = Math.min(this.btree.size, from + length);
      const row = this.rowsIn({ from, to }).at(this.backward ? -1 : 0);
      if (row !== undefined || to === this.btree.size) return row;
    }
  }

  /** A key's value in the first entry at or after a position. The first key's needs no row. */
  valueFrom(from: number, key: number): Value | undefined {
    const { btree } = this;
    const position = this.backward ? Math.ceil(btree.size - from) - 1 : Math.floor(from);
    const leading = key === 0 && position >= 0 ? btree.leadingValueAt(position) : undefined;
    if (leading !== undefined) return leading;
    const row = this.rowFrom(from);
    return row === undefined ? undefined : btree.keys[key]!.valueAt(row);
  }

  /** The rows that the simulator must sort for a search. None if its first key equals that of the search before. */
  rowsToSortFor(scanKeys: readonly ScanKey[]): number {
    const [leading, next] = [0, 1].map((key) => scanKeys.find((each) => each.key === key && each.kind === "equal"));
    const value = leading?.kind === "equal" ? leading.values[0] : undefined;
    if (value === undefined || value === this.leadingValue) return 0;
    this.leadingValue = value;
    const isLookup = next && this.btree.keys.slice(0, 2).some(({ column }) => column.random);
    return isLookup ? 0 : this.btree.groupSortRows;
  }

  leafAt(position: number): number {
    const { btree } = this;
    return this.backward
      ? this.mirrored(btree.paging.leafBefore(btree.size - position))
      : btree.paging.leafAt(position);
  }

  leafEnd(leaf: number): number {
    const { btree } = this;
    return this.backward ? btree.size - btree.paging.leafStart(this.mirrored(leaf)) : btree.paging.leafStart(leaf + 1);
  }

  unkilledIn({ from, to }: Range): DeadEntries[] {
    const { paging, size } = this.btree;
    return this.backward ? paging.unkilledBetween(size - to, size - from) : paging.unkilledBetween(from, to);
  }

  blockOf(leaf: number): number {
    return this.btree.blockOf(0, this.mirrored(leaf));
  }

  pathTo(leaf: number): number[] {
    return this.btree.pathTo(this.mirrored(leaf));
  }

  private mirrored(leaf: number): number {
    return this.backward ? this.btree.leaves - 1 - leaf : leaf;
  }
}
