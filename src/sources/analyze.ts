/** The statistics that ANALYZE would gather, as in analyze.c: the expectation of its random sample, not one draw. */
import type { Value } from "../expression/expression";
import { typeStorage } from "../types/types";
import type { ColumnStatistics } from "../schema/catalog";
import { groupsOf, nonNullRows, probeGroups, type Column } from "../data/layout/column";
import { risingCorrelation } from "../data/layout/correlation";
import { IDENTITY, ordinals, spread, startsOf } from "../data/layout/permutation";
import { firstNear } from "../common/search";
import { lazy } from "../common/lazy";
import { heapTuple } from "../data/heap/tuple";
import { drawRows, tally } from "../data/layout/sample";
import { elementsOf } from "../expression/search/elements";

export const STATISTICS_TARGET = 100;
export const SAMPLE_ROWS_PER_BUCKET = 300;
export const SAMPLE_ROWS = SAMPLE_ROWS_PER_BUCKET * STATISTICS_TARGET;
/** Enough to tell the correlation to about 0.02, and far closer near 1, where the planner cares. */
const CORRELATION_ROWS = 2000;
const WIDTH_ROWS = 200;

interface Group {
  from: number;
  size: number;
}

export function analyze(column: Column): ColumnStatistics {
  const values = nonNullRows(column);
  const nullFraction = 1 - values / Math.max(1, column.rows);
  if (values === 0)
    return { nullFraction, averageWidthBytes: 0, distinct: 0, mostCommon: [], histogram: [], correlation: 0 };
  const probes = probeGroups(column);
  const distinct = sampledDistinct(probes, values, Math.min(1, SAMPLE_ROWS / column.rows));
  const common = commonGroups(column, probes, values, distinct);
  const [bounds, correlationOf] = [
    lazy(() => histogram(column, common, values)),
    lazy(() => correlation(column, values)),
  ];
  const elements = lazy(() => commonElements(column, values));
  return {
    nullFraction,
    averageWidthBytes: averageWidthBytes(column, values),
    distinct: distinct > 0.1 * column.rows ? -distinct / column.rows : distinct,
    mostCommon: common.map(({ from, size }) => ({ value: column.quantile(from), frequency: size / column.rows })),
    hidden: column.hidden,
    get histogram() {
      return bounds();
    },
    get elements() {
      return elements();
    },
    get correlation() {
      return correlationOf();
    },
  };
}

/** With the default target, ANALYZE lists up to this many elements. */
const MOST_COMMON_ELEMENTS = 10 * STATISTICS_TARGET;

/** compute_array_stats and compute_tsvector_stats. */
function commonElements({ type, quantile, fidelity }: Column, values: number): ColumnStatistics["elements"] {
  if ((!type.element && type.name !== "tsvector") || fidelity === "guess" || fidelity === "sampled") return undefined;
  const ranks = drawRows(values, SAMPLE_ROWS);
  const counts = tally(ranks.flatMap((rank) => elementsOf(type.element ? "array" : "lexeme", quantile(rank))));
  const listed = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_COMMON_ELEMENTS);
  const frequencies = new Map(listed.map(([key, count]) => [key, count / ranks.length]));
  if (listed.length === 0) return undefined;
  return {
    frequencyOf: (key) => frequencies.get(key),
    leastFrequency: listed.at(-1)![1] / ranks.length,
    keys: [...frequencies.keys()],
  };
}

/** Haas and Stokes' estimator, given how many values a sample of this share would meet, and meet only once. */
function sampledDistinct(probes: readonly { size: number; rows: number }[], values: number, share: number): number {
  let met = 0;
  let once = 0;
  for (const { size, rows } of probes) {
    met += (rows / size) * (1 - (1 - share) ** size);
    once += rows * share * (1 - share) ** (size - 1);
  }
  const sampled = values * share;
  return Math.max(1, Math.round(Math.min(values, (sampled * met) / (sampled - once + once * share))));
}

/** All values if they are few; otherwise those that the sample would show to be above the rest. */
function commonGroups(column: Column, probes: readonly Group[], values: number, distinct: number): Group[] {
  // A query's constant would not match a stand-in, and the planner would take it for a rare value.
  const isInvented = ["stand-in", "guess"].includes(column.fidelity) && typeof column.quantile(0) !== "boolean";
  if (isInvented && distinct <= STATISTICS_TARGET) return [];
  const share = Math.min(1, SAMPLE_ROWS / column.rows);
  const found = distinct <= STATISTICS_TARGET ? allGroups(column, values) : probes;
  const groups = [...new Map(found.map((group) => [group.from, group])).values()].sort((a, b) => b.size - a.size);
  const standsOut = ({ size }: Group): boolean =>
    distinct <= STATISTICS_TARGET ||
    (size - values / distinct) * share > 2 * Math.sqrt(size * share * (1 - share)) + 0.5;
  return groups.filter((group) => group.size * share >= 2 && standsOut(group)).slice(0, STATISTICS_TARGET);
}

function allGroups(column: Column, values: number): Group[] {
  const groups = groupsOf(column, SAMPLE_ROWS).filter(({ from }) => from < values);
  return groups.map(({ from, to }) => ({ from, size: to - from }));
}

function histogram(column: Column, common: readonly Group[], values: number): Value[] {
  const skipped = common.toSorted((a, b) => a.from - b.from);
  const rest = values - startsOf(skipped.map(({ size }) => size)).at(-1)!;
  const bounds = Math.min(STATISTICS_TARGET + 1, rest);
  if (bounds < 2) return [];
  return ordinals(bounds).map((bound) => {
    const place = Math.round((bound * (rest - 1)) / (bounds - 1));
    return column.quantile(skipped.reduce((rank, { from, size }) => (rank >= from ? rank + size : rank), place));
  });
}

/** Between the order of the values and that of the heap, in which equal values count as sorted. */
function correlation({ order, quantile }: Column, values: number): number {
  if (order === IDENTITY || values < 2) return 1;
  const ranks = spread(values, CORRELATION_ROWS);
  const rows = new Float64Array(ranks.map((rank) => order.rowAt(rank)));
  for (let from = 0, to; from < rows.length; from = to) {
    const value = quantile(ranks[from]!);
    to = firstNear(from + 1, rows.length, (at) => quantile(ranks[at]!) !== value);
    if (to - from > 1) rows.subarray(from, to).sort();
  }
  return risingCorrelation(rows);
}

function averageWidthBytes({ type, quantile }: Column, values: number): number {
  const { lengthBytes } = typeStorage(type);
  if (lengthBytes > 0) return lengthBytes;
  const widths = spread(values, WIDTH_ROWS).map((rank) => heapTuple([{ type, value: quantile(rank) }]).fieldBytes[0]!);
  return Math.floor(startsOf(widths).at(-1)! / widths.length);
}
