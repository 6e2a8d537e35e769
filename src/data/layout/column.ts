/**
 * The values of one column. They are computed on demand, never stored. A row is numbered by its place in the heap, and
 * its rank is its place in ORDER BY the column. So a column is two functions: from rank to value, and from rank to row.
 */
import type { DataType, Value } from "../../expression/expression";
import { compareValues, keyOfValue } from "../../types/values";
import type { Assumption } from "../../common/assumption";
import { mergedHidden, type HiddenValues } from "../hidden/values";
import { lazy } from "../../common/lazy";
import { merged } from "./merge";
import { compose, IDENTITY, listed, ordinals, spread, type Period, type Permutation } from "./permutation";
import { rangeOf } from "./ranks";
import { firstNear, firstWhere } from "../../common/search";

const FIDELITIES = ["derived", "sampled", "stand-in", "guess"] as const;

/** What is known of a column apart from its values. It passes from an expression's operands to its result. */
export interface Traits {
  type: DataType;
  /** Drawn at random for each row, so unrelated to heap order. */
  random: boolean;
  /**
   * How close the values are to the real ones. "derived": exact. "sampled": near them. "stand-in": distributed like
   * them, but a query's constant will not be among them. "guess": invented from the type alone.
   */
  fidelity: (typeof FIDELITIES)[number];
  assumptions: readonly Assumption[];
  /** Set if the values are a snapshot's stand-ins. */
  hidden?: HiddenValues;
  evidence?: Evidence;
}

/** Where a column's description came from. It is absent for a script's column, which is computed. */
export type Evidence =
  /** A row of pg_stats, which says little of the layout and nothing of the other columns. */
  | {
      kind: "statistics";
      correlation: number;
      common: ReadonlySet<Value>;
      /** Most values are common and hold nearly all rows, so a value that is not among them is seldom there. */
      isNearlyComplete: boolean;
    }
  /** The rows on `blocks` sampled blocks, which are `share` of the table's. */
  | {
      kind: "sample";
      blocks: number;
      share: number;
      /** The least and the most rows that a value may have, by the bucket that holds this rank. Equal if it is listed. */
      rowsPerValue(rank: number): [least: number, most: number];
      /** The value itself, or its neighbour if it would lie in a range, whose values are invented. */
      nearest(value: Value): Value;
      /** Its values are taken from the key that it references, so a key that it lacks has no children. */
      areKeys: boolean;
    };

export interface Column extends Traits {
  rows: number;
  valueAt: (row: number) => Value;
  /** The value of a rank: ascending, with NULLs last. It equals `valueAt(order.rowAt(rank))`. */
  quantile: (rank: number) => Value;
  order: Permutation;
  /** An order of the rows in which the values form a few ascending runs. `order` merges them, and so is slower. */
  basis: Permutation;
}

/** Ranks from `from` up to, but not including, `to`. */
export interface RankRange {
  from: number;
  to: number;
}

export function traitsOf({ type, random, fidelity, assumptions, hidden, evidence }: Traits): Traits {
  return { type, random, fidelity, assumptions, hidden, evidence };
}

export function plainTraits(type: DataType): Traits {
  return { type, random: false, fidelity: "derived", assumptions: [] };
}

/** The traits of an expression over these columns. It is no better known than the least known of them. */
export function combinedTraits(type: DataType, parts: readonly Column[]): Traits {
  const varying = parts.filter((part) => !isConstant(part));
  return {
    type,
    random: varying.length > 0 && varying.every((part) => part.random),
    fidelity: FIDELITIES.findLast((fidelity) => parts.some((part) => part.fidelity === fidelity)) ?? "derived",
    assumptions: [...new Set(parts.flatMap((part) => part.assumptions))],
    hidden: mergedHidden(parts.filter((part) => part.type.name === type.name).map((part) => part.hidden)),
  };
}

export function columnFromRanks(
  traits: Traits,
  rows: number,
  quantile: Column["quantile"],
  order: Permutation,
): Column {
  const valueAt = order === IDENTITY ? quantile : (row: number): Value => quantile(order.rankOf(row));
  return { ...traitsOf(traits), rows, valueAt, quantile, order, basis: order };
}

const DEFERRED_PARTS = [
  "random",
  "fidelity",
  "assumptions",
  "hidden",
  "evidence",
  "valueAt",
  "quantile",
  "order",
  "basis",
] as const;

/** Builds the column on first use, since queries name few of a wide table's. `valueAt` reads it without building. */
export function deferredColumn(type: DataType, rows: number, build: () => Column, valueAt?: Column["valueAt"]): Column {
  const column = { type, rows } as Column;
  // Once it is built, plain properties take the place of the getters, which a join would call millions of times.
  const built = lazy(() => {
    const whole = build();
    for (const part of DEFERRED_PARTS)
      Object.defineProperty(column, part, { value: (part === "valueAt" && valueAt) || whole[part] });
    return whole;
  });
  for (const part of DEFERRED_PARTS) {
    const get = (): unknown => (part === "valueAt" && valueAt) || built()[part];
    Object.defineProperty(column, part, { enumerable: true, configurable: true, get });
  }
  return column;
}

export function constantColumn(traits: Traits, rows: number, value: Value): Column {
  return columnFromRanks(traits, rows, () => value, IDENTITY);
}

export function listedColumn(traits: Traits, values: readonly Value[]): Column {
  const rowsByRank = ordinals(values.length).sort((a, b) => compareValues(values[a]!, values[b]!));
  return columnFromRanks(traits, values.length, (rank) => values[rowsByRank[rank]!]!, listed(rowsByRank));
}

/** Several sorted runs of values, as from several INSERTs. `along` gives the value at each position of `basis`. */
export interface Runs {
  basis: Permutation;
  starts: number[];
  along: (position: number) => Value;
}

/** A column whose order is found by merging sorted runs. */
export function mergedColumn(traits: Traits, rows: number, valueAt: Column["valueAt"], runs: Runs): Column {
  const { basis, starts, along } = runs;
  const merge = merged(rows, starts, along);
  const quantile = merge === IDENTITY ? along : (rank: number): Value => along(merge.rowAt(rank));
  return { ...traitsOf(traits), rows, valueAt, quantile, order: compose(basis, merge), basis };
}

export function isConstant({ rows, quantile }: Column): boolean {
  return rows === 0 || quantile(0) === quantile(rows - 1);
}

/** The ranks that hold `value`; an empty range marks where it would be. */
export function ranksOf(column: Pick<Column, "rows" | "quantile">, value: Value): RankRange {
  return rangeOf(column, value, compareValues);
}

/** The ranks that share this rank's value. */
export function groupAround({ rows, quantile }: Pick<Column, "rows" | "quantile">, rank: number): RankRange {
  const key = keyOfValue(quantile(rank));
  return {
    from: rank + 1 - firstNear(1, rank + 1, (back) => keyOfValue(quantile(rank - back)) !== key),
    to: firstNear(rank + 1, rows, (next) => keyOfValue(quantile(next)) !== key),
  };
}

/** The first groups of equal values. */
export function groupsOf(column: Column, most: number): RankRange[] {
  const groups: RankRange[] = [];
  for (let from = 0; from < column.rows && groups.length < most; from = groups.at(-1)!.to)
    groups.push(groupAround(column, from));
  return groups;
}

/** A value that the column lacks is replaced by the rarer of its neighbours, unless it is a number out of range. */
export function nearestValue(column: Column, value: Value): Value {
  const { from, to } = ranksOf(column, value);
  const values = nonNullRows(column);
  // A value that is not listed as common is none of those that are.
  const common = column.evidence?.kind === "statistics" ? column.evidence.common : undefined;
  const uncommon = (start: number, step: 1 | -1): number => {
    let rank = start;
    while (rank >= 0 && rank < values && common?.has(column.quantile(rank)))
      rank = step > 0 ? groupAround(column, rank).to : groupAround(column, rank).from - 1;
    return rank >= 0 && rank < values ? rank : start;
  };
  const neighbours = (from < to ? [] : [uncommon(from - 1, -1), uncommon(from, 1)])
    .filter((rank) => rank >= 0 && rank < values)
    .map((rank) => groupAround(column, rank));
  if (from < to || neighbours.length < (typeof value === "string" ? 1 : 2)) return value;
  return column.quantile(neighbours.reduce((a, b) => (b.to - b.from < a.to - a.from ? b : a)).from);
}

export function nonNullRows({ rows, quantile }: Column): number {
  if (rows === 0 || quantile(rows - 1) !== null) return rows;
  return firstWhere(0, rows, (rank) => quantile(rank) === null);
}

/** A share that is counted from so many probes is good to 5%, 19 times in 20. */
const GROUP_PROBES = 400;

/** Groups of equal values met at evenly spread ranks. Each probe stands for `rows` rows. */
export function probeGroups(column: Column): { size: number; from: number; rows: number }[] {
  const rows = nonNullRows(column);
  const ranks = spread(rows, GROUP_PROBES);
  let group: RankRange = { from: 0, to: 0 };
  return ranks.map((rank) => {
    if (rank >= group.to) group = groupLike(column, rank, group);
    return { size: group.to - group.from, from: group.from, rows: rows / ranks.length };
  });
}

/** As groupAround, but quick where all the groups after an earlier one are as long as it is. */
function groupLike(column: Column, rank: number, earlier: RankRange): RankRange {
  const { rows, quantile } = column;
  const size = earlier.to - earlier.from;
  const from = rank - ((rank - earlier.to) % size);
  if (size > 1 && from + size < rows) {
    const value = quantile(from);
    if (quantile(from + size - 1) === value && quantile(from - 1) !== value && quantile(from + size) !== value)
      return { from, to: from + size };
  }
  return groupAround(column, rank);
}

export function countDistinct(column: Column): number {
  return Math.round(probeGroups(column).reduce((sum, { size, rows }) => sum + rows / size, 0));
}

/** The period of a column in which every value but the first and last has the same number of rows. */
export function equalGroups(column: Column): Period | undefined {
  const first = groupAround(column, 0).to;
  if (first === column.rows) return undefined;
  const length = groupAround(column, first).to - first;
  const fits = ({ from, size }: { from: number; size: number }): boolean =>
    from === 0 ? size <= length : (from - first) % length === 0 && (size === length || from + size === column.rows);
  return probeGroups(column).every(fits) ? { length, phase: first % length } : undefined;
}
