/**
 * An index's entries in key order, then heap order, produced lazily. Each entry has a position, from which page
 * arithmetic gives its leaf.
 *
 * The first key's order gives groups of equal values. A small group is sorted by the remaining keys. A large one is
 * found by walking the next key's order and keeping its members; their positions are then spread by a sample, so
 * they are fractional, and a leaf holds the right number of entries on average.
 */
import type { Value } from "../../expression/expression";
import { countWork } from "../../common/work";
import { groupAround, type RankRange } from "./column";
import { Occupancy } from "./occupancy";
import { IDENTITY } from "./permutation";
import { rangeOf } from "./ranks";
import { RowSet } from "./row-set";
import { firstNear, firstWhere } from "../../common/search";
import { sortRows, type Key } from "./sort";
import { lazy } from "../../common/lazy";

export interface Entries {
  /** The position just before, or just after, the entries that begin with these values. */
  locate(prefix: readonly Value[], after: boolean): number;
  /** Appends the rows of the entries in [from, to). */
  collect(from: number, to: number, rows: number[]): void;
}

/** The entries of `members`, at positions from `start` to `end`. */
export function entriesOf(members: RowSet, keys: readonly Key[], start: number, end: number): Entries {
  if (isSortable(members)) return new SortedEntries(members.list(), keys, start, end);
  return new WalkedEntries(members, keys, start, end);
}

/** A set is sorted whole if that costs no more than a walk would for this many entries, about half a leaf. */
const ENTRIES_WORTH_A_SORT = 200;

/** Sorting takes a step for each candidate. A walk tests tableRows / candidates rows to find each entry. */
export function isSortable({ candidates, tableRows }: Pick<RowSet, "candidates" | "tableRows">): boolean {
  return candidates ** 2 <= ENTRIES_WORTH_A_SORT * tableRows;
}

/** The members are put in the order of the first key's ranks, and rows that tie on it are sorted when they are read. */
class SortedEntries implements Entries {
  private readonly rows: Float64Array;
  private readonly spacing: number;
  /** Marks the rows that are in their final place. */
  private readonly isSorted: Uint8Array;

  constructor(
    members: number[],
    private readonly keys: readonly Key[],
    private readonly start: number,
    end: number,
  ) {
    const [first] = keys;
    // An order that merges runs is slower to ask than the values are to compare.
    const order = first && first.column.order === first.column.basis ? first.order : undefined;
    this.rows = order
      ? new Float64Array(members.map(order.rankOf)).sort().map(order.rowAt)
      : new Float64Array(sortRows(members, keys));
    this.isSorted = new Uint8Array(members.length).fill(order ? 0 : 1);
    this.spacing = (end - start) / Math.max(1, members.length);
  }

  locate(prefix: readonly Value[], after: boolean): number {
    const isPast = (at: number): boolean => {
      const row = prefix.length > 1 ? this.rowAt(at) : this.rows[at]!;
      for (let key = 0; key < prefix.length; key++) {
        const sign = this.keys[key]!.compare(this.keys[key]!.valueAt(row), prefix[key] as Value);
        if (sign !== 0) return sign > 0;
      }
      return !after;
    };
    return this.start + firstWhere(0, this.rows.length, isPast) * this.spacing;
  }

  collect(from: number, to: number, rows: number[]): void {
    const indexAt = (position: number): number => Math.ceil((position - this.start) / this.spacing - 0.5);
    const end = Math.min(this.rows.length, indexAt(to));
    for (let at = Math.max(0, indexAt(from)); at < end; at++) rows.push(this.rowAt(at));
  }

  private rowAt(at: number): number {
    const { rows, keys, isSorted } = this;
    if (!isSorted[at]) {
      const { from, to } = groupAround({ rows: rows.length, quantile: (each) => keys[0]!.valueAt(rows[each]!) }, at);
      if (to - from > 1) rows.set(sortRows([...rows.subarray(from, to)], keys.slice(1)), from);
      isSorted.fill(1, from, to);
    }
    return rows[at]!;
  }
}

/** The simulator's own work for one rank, in the units of countWork. */
const RANK_WORK = 3;
/** Groups up to this size are not worth a set of their own. */
const INLINE_GROUP_ROWS = 256;
/** The groups of an index's first key are remembered up to about this many rows in all, which is some 20 MB. */
export const REMEMBERED_ROWS = 2_000_000;
/** A larger group is walked and never listed, so it takes no more memory than this many rows. */
const MAX_GROUP_ROWS = REMEMBERED_ROWS / 8;
/** Listing a sparse set is cheaper than a walk over more ranks than this share of its rows. */
const LONG_WALK_SHARE = 1 / 8;
/** Positions are doubles. Neighbouring ranks must be this many of their least steps apart to be told from each other. */
const LEAST_STEPS_PER_RANK = 64;
/** What a group takes beside its rows, in rows. */
const GROUP_OVERHEAD_ROWS = 64;

/** Finds entries by going through the first key's values in order, and keeping the rows that are members. */
class WalkedEntries implements Entries {
  private readonly key: Pick<Key, "rows" | "order" | "quantile" | "compare">;
  private readonly rest: readonly Key[];
  private readonly occupancy: Occupancy;
  private readonly scale: number;
  /** Caches the value after the last group, which is the next one that a walk asks for. */
  private readonly next: { rank: number; value: Value } = { rank: -1, value: null };
  private groupRows = 2;
  private recent?: RankRange & { entries: Entries };
  /** The cached groups, by their first rank. */
  private readonly groups = new Map<number, Entries>();
  private rememberedRows = 0;
  private readonly memberRanks = lazy(() => new Float64Array(this.members.list().map(this.key.order.rankOf)).sort());

  constructor(
    private readonly members: RowSet,
    private readonly keys: readonly Key[],
    private readonly start: number,
    end: number,
    /** The members are few and lie evenly along the key, so they need be listed only for a long walk. */
    private readonly isSparse = false,
  ) {
    this.key = keys[0] ?? { rows: members.tableRows, order: IDENTITY, quantile: IDENTITY.rowAt, compare: () => 0 };
    this.rest = keys.slice(1);
    this.occupancy = isSparse ? Occupancy.even(members.tableRows, members.size) : members.occupancy(this.key.order);
    this.scale = (end - start) / Math.max(1, members.size);
  }

  locate(prefix: readonly Value[], after: boolean): number {
    const { rows, compare } = this.key;
    const [value, ...more] = prefix;
    if (value === undefined) return this.positionOf(after ? rows : 0);
    const { from, to } = rangeOf(this.key, value, compare);
    if (more.length === 0 || from === to) return this.positionOf(after ? to : from);
    return this.group(from, to).locate(more, after);
  }

  collect(from: number, to: number, rows: number[]): void {
    const { key, members } = this;
    const [first, last] = [this.rankAt(from), this.rankAt(to)];
    if (!this.isSparse || last - first < LONG_WALK_SHARE * members.candidates) return this.walk(from, to, rows);
    // The two ends may cut through a group of equal values. Between them lie whole groups.
    const low = groupAround(key, Math.floor(first)).to;
    const high = groupAround(key, Math.min(key.rows - 1, Math.floor(last))).from;
    if (low > high) return this.walk(from, to, rows);
    const ranks = this.memberRanks();
    const [start, end] = [low, high].map((rank) => firstWhere(0, ranks.length, (at) => ranks[at]! >= rank));
    this.walk(from, this.positionOf(low), rows);
    for (const row of sortRows([...ranks.subarray(start, end)].map(key.order.rowAt), this.keys)) rows.push(row);
    this.walk(this.positionOf(high), to, rows);
  }

  private walk(from: number, to: number, rows: number[]): void {
    const { key, members } = this;
    const first = this.rankAt(from);
    const last = this.rankAt(to);
    if (first >= last) return;
    if (this.keys.length === 0) return this.walkHeap(Math.max(0, Math.ceil(first - 0.5)), Math.ceil(last - 0.5), rows);
    for (let rank = this.groupStart(Math.floor(first)); rank < last;) {
      countWork(RANK_WORK);
      const end = this.groupEnd(rank);
      if (end - rank === 1) {
        const row = key.order.rowAt(rank);
        if (rank + 0.5 >= first && rank + 0.5 < last && members.has(row)) rows.push(row);
      } else if (rank >= first && end <= last && end - rank <= INLINE_GROUP_ROWS) {
        const group: number[] = [];
        for (let at = rank; at < end; at++) group.push(key.order.rowAt(at));
        rows.push(...sortRows(members.isAll ? group : group.filter(members.has), this.rest));
      } else {
        this.group(rank, end).collect(from, to, rows);
      }
      rank = end;
    }
  }

  private walkHeap(from: number, to: number, rows: number[]): void {
    const { has } = this.members;
    countWork(RANK_WORK * (to - from));
    for (let row = from; row < to; row++) if (has(row)) rows.push(row);
  }

  private groupStart(rank: number): number {
    const { recent } = this;
    return recent && rank >= recent.from && rank < recent.to ? recent.from : groupAround(this.key, rank).from;
  }

  private groupEnd(start: number): number {
    if (this.recent?.from === start) return this.recent.to;
    const { rows, quantile } = this.key;
    const value = start === this.next.rank ? this.next.value : quantile(start);
    if (start + 1 === rows) return rows;
    this.next.rank = start + 1;
    if ((this.next.value = quantile(start + 1)) !== value) return start + 1;
    // Groups are often as long as the one before.
    const guess = start + this.groupRows;
    const isRight = guess < rows && quantile(guess - 1) === value && quantile(guess) !== value;
    const end = isRight ? guess : firstNear(start + 2, rows, (rank) => quantile(rank) !== value);
    this.groupRows = end - start;
    return end;
  }

  private group(from: number, to: number): Entries {
    if (this.recent?.from !== from)
      this.recent = { from, to, entries: this.groups.get(from) ?? this.newGroup(from, to) };
    return this.recent.entries;
  }

  private newGroup(from: number, to: number): Entries {
    const { rows, order, column, valueAt, quantile, compare } = this.keys[0]!;
    // In a column that is merged from several loads, a row's value is far quicker to find than its rank.
    const value = column.basis === column.order ? undefined : quantile(from);
    const inGroup = (row: number): boolean => {
      if (value !== undefined) return compare(valueAt(row), value) === 0;
      const rank = order.rankOf(row);
      return rank >= from && rank < to;
    };
    const members = this.members.intersect(RowSet.ranked(rows, order, [{ from, to }], inGroup));
    const [start, end] = [this.positionOf(from), this.positionOf(to)];
    const entries = this.isSparseGroup(members)
      ? new WalkedEntries(members, this.rest, start, end, true)
      : entriesOf(members, this.rest, start, end);
    if (this.rememberedRows > Math.min(REMEMBERED_ROWS, 2 * this.members.candidates)) {
      this.groups.clear();
      this.rememberedRows = 0;
    }
    this.groups.set(from, entries);
    this.rememberedRows += Math.min(members.candidates, MAX_GROUP_ROWS) + GROUP_OVERHEAD_ROWS;
    return entries;
  }

  /** Where groups are too many to remember, a lookup must not sort its own. A random key lies evenly in any group. */
  private isSparseGroup(group: RowSet): boolean {
    const { members, keys } = this;
    if (!members.isAll || members.size <= REMEMBERED_ROWS || !keys[1] || !isSortable(group)) return false;
    const rankWidth = group.size / members.size;
    const isResolved = rankWidth > LEAST_STEPS_PER_RANK * Number.EPSILON * members.size;
    return group.size > INLINE_GROUP_ROWS && isResolved && (keys[0]!.column.random || keys[1].column.random);
  }

  private positionOf(rank: number): number {
    return this.start + this.occupancy.countBefore(rank) * this.scale;
  }

  private rankAt(position: number): number {
    return this.occupancy.positionOf((position - this.start) / this.scale);
  }
}
