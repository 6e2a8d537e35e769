/**
 * Guesses where a column's values lie in the heap from pg_stats.correlation, as compute_scalar_stats() in analyze.c
 * computes it. One correlation says little, so those of the table's other columns are consulted too.
 */
import { seedOf } from "../../common/random";
import { CORRELATION_DEVIATIONS, correlated, type CorrelatedLayout } from "../../data/layout/correlation";
import { jitter } from "../../data/layout/jitter";
import { compose, cyclic, invert, reversed, IDENTITY, type Permutation } from "../../data/layout/permutation";
import type { ColumnStatistics } from "../../schema/catalog";
import { typeCategory } from "../../types/types";
import { SAMPLE_ROWS } from "../analyze";
import { attributeOf, type AttributeDefinition, type TableDefinition } from "../definition";
import { distinctCount } from "./distribution";
import { columnStatistics } from "./statistics";

export interface InferredLayout extends CorrelatedLayout {
  /** The part of the correlation that is due to order, from -1 to 1. */
  correlation: number;
  /** The rows of each value lie together. */
  grouped: boolean;
  /** For a column that rises as rows arrive: the share of the rows that are newer than the rest, but lie before them. */
  wrappedShare?: number;
}

/** A float4 near 1 has steps of 6e-8, and pg_stats' sum loses a few. */
const PERFECT_CORRELATION = 1 - 3e-7;
/** From here up, a column is in order but for noise. */
const ORDERED_CORRELATION = 0.95;
/** Unrelated columns' correlations differ by about 0.008 at the least, so one pair in 100 comes this close by chance. */
const SAME_CORRELATION = 1e-4;
/** A table whose halves have changed places has the least correlation that a rotation can give. */
const LEAST_ROTATED_CORRELATION = -0.5;

/** For a column that is known only by its own statistics. */
export function layoutOf(statistics: ColumnStatistics, rows: number, seed: number): InferredLayout {
  const { correlation, sampleRows } = withoutTies(statistics, rows);
  const layout = { ...correlated(rows, correlation, sampleRows, seed), correlation };
  const strength = Math.abs(correlation);
  if (layout.random || strength >= ORDERED_CORRELATION || 2 * distinctCount(statistics, rows) > rows)
    return { ...layout, grouped: strength >= ORDERED_CORRELATION };
  // Values that repeat, such as a tenant's key, grow more or less common over time. Logistic noise of scale s, in
  // lengths of the table, leaves a correlation of about 1 / √(1 + (2πs)²).
  const scaleRows = (rows * Math.sqrt(1 / strength ** 2 - 1)) / (2 * Math.PI);
  const drift = jitter(rows, (share) => scaleRows * Math.log(share / (1 - share)), seed);
  return {
    ...layout,
    order: compose(correlation < 0 ? reversed(rows) : IDENTITY, drift),
    label: `scattered, with the ${correlation < 0 ? "lower" : "higher"} values more often near the end`,
    grouped: false,
  };
}

export function layoutInTable(table: TableDefinition, name: string, rows: number): InferredLayout {
  const column = attributeOf(table, name);
  const own = arrivalLayout(table, column, rows);
  if (Math.abs(own.correlation) >= ORDERED_CORRELATION) return own;
  return leaderOf(table, column, rows) ?? withinGroups(table, column, own, rows) ?? own;
}

/**
 * The best ordered timestamp of a table tells when its rows arrived, and rows that arrive together are stored together.
 * If its correlation is low all the same, the newest rows have taken the room of old ones that were deleted.
 */
function arrivalLayout(table: TableDefinition, column: AttributeDefinition, rows: number): InferredLayout {
  const layout = layoutOf(statisticsOf(column), rows, seedOf(`${table.name}.${column.name}`));
  const { correlation, random, grouped } = layout;
  const times = table.attributes.filter(isTime);
  const isArrival = isTime(column) && times.every((other) => strengthOf(other) <= strengthOf(column));
  if (!isArrival || random || grouped || correlation < LEAST_ROTATED_CORRELATION) return layout;
  // Moving a share p of the rows from the end to the start gives a correlation of 1 - 6p(1 - p).
  const moved = (1 - Math.sqrt(1 - (2 * (1 - correlation)) / 3)) / 2;
  const label = `in ascending order, with the newest ${Math.round(100 * moved)}% of the rows first`;
  return { ...layout, order: rotated(rows, Math.round(moved * rows)), label, grouped: true, wrappedShare: moved };
}

/** Columns with one and the same correlation rise together, as an id does with the time of its insert. */
function riseTogether(column: AttributeDefinition, other: AttributeDefinition): boolean {
  const correlation = numberOf(column, "correlation");
  return Math.abs(numberOf(other, "correlation") - correlation) <= SAME_CORRELATION * (1 - Math.abs(correlation));
}

function leaderOf(table: TableDefinition, column: AttributeDefinition, rows: number): InferredLayout | undefined {
  const leader = table.attributes.find((other) => other !== column && isTime(other) && riseTogether(column, other));
  const layout = leader && arrivalLayout(table, leader, rows);
  return layout?.grouped ? { ...layout, label: `in the order of ${leader!.name}` } : undefined;
}

/** A column may start afresh for each value of another: the day in each month, or the line in each order. */
function withinGroups(
  table: TableDefinition,
  column: AttributeDefinition,
  own: InferredLayout,
  rows: number,
): InferredLayout | undefined {
  const statistics = statisticsOf(column);
  if (own.random) {
    const length = distinctCount(statistics, rows);
    if (length > rows || !countsWithinKey(table, column, rows)) return undefined;
    return { ...own, order: cyclic(rows, { length, phase: 0 }), random: false, label: "in a cycle" };
  }
  // Rising n times over gives a correlation of 1 / n. For a large n, ANALYZE's sample cannot tell that from 0.
  const noise = CORRELATION_DEVIATIONS / Math.sqrt(withoutTies(statistics, rows).sampleRows);
  for (const other of table.attributes) {
    const groups = numberOf(other, "n_distinct");
    if (other === column || !(groups > 1 && 1 / groups > noise) || Math.abs(own.correlation - 1 / groups) > noise)
      continue;
    if (riseTogether(column, other)) continue;
    const outer = leaderOf(table, other, rows) ?? arrivalLayout(table, other, rows);
    if (!outer.grouped) continue;
    const order = compose(outer.order, invert(cyclic(rows, { length: groups, phase: 0 })));
    return { ...own, order, wrappedShare: undefined, label: `in ascending order within each value of ${other.name}` };
  }
  return undefined;
}

/** In a unique key of two columns that has about as many pairs as the table has rows, the second counts. */
function countsWithinKey(table: TableDefinition, column: AttributeDefinition, rows: number): boolean {
  return table.indexes.some(({ unique, keys }) => {
    const [first, second, ...more] = keys.map(({ expression }) =>
      expression.kind === "column" ? attributeOf(table, expression.name) : undefined,
    );
    if (!unique || !first?.statistics || second !== column || more.length > 0) return false;
    return distinctCount(statisticsOf(first), rows) * distinctCount(statisticsOf(column), rows) <= 2 * rows;
  });
}

/**
 * ANALYZE sorts equal values by their place in the heap, so ties alone give a correlation: the sum of the squares of
 * their shares. Only what goes beyond that is order, and the fewer rows differ, the fewer tell of it.
 */
function withoutTies(statistics: ColumnStatistics, rows: number): { correlation: number; sampleRows: number } {
  const { correlation, nullFraction, mostCommon } = statistics;
  const shares = mostCommon.map(({ frequency }) => frequency / (1 - nullFraction));
  const others = Math.max(1, (distinctCount(statistics, rows) || rows) - shares.length);
  const rest = Math.max(0, 1 - shares.reduce((sum, share) => sum + share, 0));
  const moment = (power: number): number =>
    shares.reduce((sum, share) => sum + share ** power, others * (rest / others) ** power);
  const [ofScattered, ofDescending] = [moment(2), 2 * moment(3) - 1];
  const room = correlation > ofScattered ? 1 - ofScattered : ofScattered - ofDescending;
  const beyondTies = room > 1e-6 ? (correlation - ofScattered) / room : 1;
  return {
    correlation: Math.abs(beyondTies) > PERFECT_CORRELATION ? Math.sign(beyondTies) : beyondTies,
    sampleRows: Math.min(SAMPLE_ROWS, rows) * (1 - nullFraction) * room,
  };
}

function rotated(rows: number, by: number): Permutation {
  return { rowAt: (rank) => (rank + by) % rows, rankOf: (row) => (row + rows - by) % rows };
}

export function isTime(column: AttributeDefinition): boolean {
  return typeCategory(column.type) === "timestamp" && numberOf(column, "null_frac") === 0 && strengthOf(column) > 0;
}

function strengthOf(column: AttributeDefinition): number {
  return Math.abs(numberOf(column, "correlation"));
}

/** NaN where it is not given. */
export function numberOf({ statistics }: AttributeDefinition, name: string): number {
  return Number(statistics?.get(name));
}

function statisticsOf({ type, statistics }: AttributeDefinition): ColumnStatistics {
  return columnStatistics(type, statistics!);
}
