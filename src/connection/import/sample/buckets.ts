/**
 * Cuts a column's values into buckets: one for each common value, and ranges of the others between them. Where the whole
 * table was read, the counts are exact. Otherwise pg_stats counts too, since ANALYZE draws its rows from more places.
 */
import { firstWhere } from "../../../common/search";
import { spread, startsOf } from "../../../data/layout/permutation";
import type { DataType, Value } from "../../../expression/expression";
import type { ColumnStatistics } from "../../../schema/catalog";
import { SAMPLE_ROWS } from "../../../sources/analyze";
import type { BucketKind } from "../../../sources/snapshot/sample-format";
import { isDiscrete, isOnNumberLine } from "../../../sources/snapshot/bucket-values";
import { compareValues, toDouble } from "../../../types/values";
import { roundedBounds } from "../rounding";

/** A column's sampled values other than NULL, in order. */
export interface Counted {
  type: DataType;
  values: readonly Value[];
  /** For each: the table's rows that the sample suggests, and the stretches of sampled blocks that it was seen in. */
  rows: Float64Array;
  zones: Uint32Array;
}

export interface Limits {
  commonValues: number;
  /** A value with fewer rows is not listed as common. */
  leastCommonRows: number;
  ranges: number;
  leastRangeRows: number;
  /** The bounds of ranges are to be rounded. */
  rounds: boolean;
}

/** What ANALYZE found, for a table that was not read whole. */
export interface Prior extends Pick<ColumnStatistics, "mostCommon" | "histogram"> {
  tableRows: number;
  valueRows: number;
  distinct: number;
}

export interface Bucket {
  kind: BucketKind;
  /** The common value, or the range's bound. For an open range, the common value after it. */
  value: Value;
  rows: number;
  distinct: number;
  /** The sampled values in it end at this one. */
  end: number;
}

interface Edge {
  value: Value;
  commonRows?: number;
  /** For the bound of a range: the share of the uncommon rows that lie up to it. */
  share?: number;
}

/** Seen in this many stretches, a value's count is good to about 40%. */
const TELLING_ZONES = 6;
/** Kolmogorov and Smirnov's bound at the 1% level, for ANALYZE's sample. */
const CHANCE_DEVIATION = 1.63 / Math.sqrt(SAMPLE_ROWS);

export function chooseBuckets(counted: Counted, limits: Limits, prior: Prior | undefined): Bucket[] {
  const common = commonValues(counted, limits, prior);
  const isCommon = new Set(common.map(({ value }) => value));
  const rest = [...counted.values.keys()].filter((at) => !isCommon.has(counted.values[at]!));
  const hasHistogram = prior !== undefined && prior.histogram.length > 1;
  const bounds = hasHistogram ? histogramBounds(counted, rest, prior) : sampleBounds(counted, rest, limits);
  const edges = merged([...common, ...(limits.rounds ? rounded(counted.type, bounds) : bounds)]);

  const buckets: (Bucket & Pick<Edge, "share">)[] = [];
  let at = 0;
  const take = (holds: (value: Value) => boolean): Pick<Bucket, "rows" | "distinct" | "end"> => {
    const start = at;
    let rows = 0;
    for (; at < counted.values.length && holds(counted.values[at]!); at++) rows += counted.rows[at]!;
    return { rows, distinct: at - start, end: at };
  };
  for (const [place, { value, commonRows, share }] of edges.entries()) {
    const isLast = place === edges.length - 1;
    const upTo = (each: Value): boolean => isLast || compareValues(each, value) <= 0;
    if (commonRows === undefined) buckets.push({ kind: "bound", value, share, ...take(upTo) });
    else
      buckets.push(
        { kind: "open", value, share, ...take((each) => compareValues(each, value) < 0) },
        { kind: "common", value, ...take(upTo), rows: commonRows, distinct: 1 },
      );
  }
  if (prior) estimateRanges(buckets, counted.type, prior, hasHistogram);
  return buckets.filter(({ kind, rows }) => kind !== "open" || rows > 0);
}

/** All the values that are frequent enough, if there is room. Otherwise those that stand out from the rest. */
function commonValues({ type, values, rows, zones }: Counted, limits: Limits, prior: Prior | undefined): Edge[] {
  const byRows = [...values.keys()]
    .filter((at) => rows[at]! >= limits.leastCommonRows && (!prior || zones[at]! >= TELLING_ZONES))
    .sort((a, b) => rows[b]! - rows[a]! || a - b);
  let count = byRows.length;
  if (count > limits.commonValues) {
    const [listed, all] = [startsOf(byRows.map((at) => rows[at]!)), rows.reduce((sum, each) => sum + each, 0)];
    const standsOut = (last: number): boolean => {
      const mean = (all - listed[last + 1]!) / (values.length - last - 1);
      return rows[byRows[last]!]! >= Math.max(1.5 * mean, mean + 3 * Math.sqrt(mean));
    };
    // Each may bring a range with it.
    for (count = Math.floor((2 * limits.commonValues) / 3); count > 0 && !standsOut(count - 1);) count--;
  }
  // No range can end at NaN or infinity.
  const endless = isOnNumberLine(type) ? [0, ...[2, 1].map((back) => values.length - back)] : [];
  const chosen = [...byRows.slice(0, count), ...endless.filter((at) => !Number.isFinite(toDouble(values[at] ?? 0)))];
  const found = new Map<Value, number>(chosen.map((at) => [values[at]!, rows[at]!]));

  for (const { value, frequency } of prior?.mostCommon ?? []) {
    const at = firstWhere(0, values.length, (each) => compareValues(values[each]!, value) >= 0);
    const [seenRows, seenZones] = values[at] === value ? [rows[at]!, zones[at]!] : [0, 0];
    const [believed, draws] = [frequency * prior!.tableRows, frequency * SAMPLE_ROWS];
    const isStale = seenZones >= TELLING_ZONES && Math.abs(Math.log(seenRows / believed)) > 3 / Math.sqrt(seenZones);
    found.set(value, isStale ? seenRows : (believed * draws + seenRows * seenZones) / (draws + seenZones));
  }
  return [...found].map(([value, commonRows]) => ({ value, commonRows }));
}

/** Ranges of equal rows, except that they halve towards each end, where a query's threshold often lies. */
function sampleBounds({ values, rows }: Counted, rest: readonly number[], limits: Limits): Edge[] {
  if (rest.length === 0) return [];
  const before = startsOf(rest.map((at) => rows[at]!));
  const total = before.at(-1)!;
  const count = Math.max(1, Math.min(limits.ranges, Math.floor(total / limits.leastRangeRows)));
  const marks = Array.from({ length: count }, (_, range) => ((range + 1) * total) / count);
  for (let size = total / count / 2; size >= limits.leastRangeRows; size /= 2) marks.push(size, total - size);
  const places = marks.map((mark) => firstWhere(0, rest.length - 1, (at) => before[at + 1]! >= mark - 1e-6));
  return [...new Set([0, ...places])].sort((a, b) => a - b).map((at) => ({ value: values[rest[at]!]! }));
}

/** The histogram's bounds, and more for the sampled values beyond it, which may be newer than the last ANALYZE. */
function histogramBounds({ type, values, rows }: Counted, rest: readonly number[], prior: Prior): Edge[] {
  const histogram = prior.histogram.filter((value) => !isOnNumberLine(type) || Number.isFinite(toDouble(value)));
  const [first = null, last = null] = [histogram[0], histogram.at(-1)];
  const span = isOnNumberLine(type) ? toDouble(last) - toDouble(first) : NaN;
  const evenShare = (value: Value): number => (toDouble(value) - toDouble(first)) / span;
  const isEven = histogram.every(
    (value, at) => Math.abs(evenShare(value) - at / (histogram.length - 1)) < CHANCE_DEVIATION,
  );
  const edges = histogram.map((value, at) => ({
    value,
    share: isEven ? evenShare(value) : at / (histogram.length - 1),
  }));
  const [least, greatest] = [values[rest[0]!], values[rest.at(-1)!]];
  if (least !== undefined && edges[0] && compareValues(least, first) < 0) edges[0].value = least;
  const beyond = rest.filter((at) => compareValues(values[at]!, last) > 0).reduce((sum, at) => sum + rows[at]!, 0);
  if (beyond === 0) return edges;
  const share = Math.min(1, beyond / rest.reduce((sum, at) => sum + rows[at]!, 0));
  return [...edges.map((edge) => ({ ...edge, share: edge.share * (1 - share) })), { value: greatest!, share: 1 }];
}

function rounded(type: DataType, bounds: readonly Edge[]): Edge[] {
  const values = roundedBounds(
    type,
    bounds.map(({ value }) => toDouble(value)),
  );
  return bounds.map((bound, at) => ({ ...bound, value: values[at]! }));
}

function merged(edges: readonly Edge[]): Edge[] {
  const all: Edge[] = [];
  for (const edge of edges.toSorted((a, b) => compareValues(a.value, b.value)))
    if (all.length > 0 && compareValues(all.at(-1)!.value, edge.value) === 0)
      Object.assign(all.at(-1)!, { ...edge, value: all.at(-1)!.value });
    else all.push({ ...edge });
  return all;
}

/** The rows between two of the histogram's bounds are shared among the ranges there, by width or else as sampled. */
function estimateRanges(
  buckets: (Bucket & Pick<Edge, "share">)[],
  type: DataType,
  prior: Prior,
  hasHistogram: boolean,
): void {
  const common = buckets.filter(({ kind }) => kind === "common");
  const ranges = buckets.filter(({ kind }) => kind !== "common");
  const sampled = rowsIn(ranges);
  const restRows = Math.max(sampled / 2, prior.valueRows - rowsIn(common));
  // The histogram also counts the values that are common only in the sample.
  const listed = new Set(prior.mostCommon.map(({ value }) => value));
  const unlisted = common.filter(({ value }) => !listed.has(value));
  const histogramRows = restRows + rowsIn(unlisted);
  const widths = ranges.map(({ kind, value }, at) =>
    at === 0 ? 0 : toDouble(value) - toDouble(ranges[at - 1]!.value) - Number(kind === "open" && isDiscrete(type)),
  );
  for (let [from, to, before] = [0, 0, 0]; hasHistogram && to < ranges.length; to++) {
    const { share } = ranges[to]!;
    if (share === undefined) continue;
    const weights = ranges
      .slice(from, to + 1)
      .map(({ rows }, at) => (isOnNumberLine(type) && from > 0 ? widths[from + at]! : rows + Number(from + at === to)));
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    const isWithin = ({ value }: Bucket): boolean => compareValues(value, ranges[to]!.value) <= 0;
    const taken = unlisted.splice(
      0,
      firstWhere(0, unlisted.length, (at) => !isWithin(unlisted[at]!)),
    );
    const rows = histogramRows * (share - before) - rowsIn(taken);
    for (const [at, weight] of weights.entries()) {
      const range = ranges[from + at]!;
      range.rows = Math.max(range.distinct, (rows * weight) / total || 0);
    }
    [from, before] = [to + 1, share];
  }
  const valuesPerRow = Math.min(1, (prior.distinct - common.length) / Math.max(1, restRows));
  for (const [at, range] of ranges.entries()) {
    const estimate = Math.min(isDiscrete(type) ? widths[at]! : Infinity, Math.round(range.rows * valuesPerRow));
    range.distinct = Math.max(range.distinct, Math.floor(estimate) || 0);
  }
}

function rowsIn(buckets: readonly Bucket[]): number {
  return buckets.reduce((sum, { rows }) => sum + rows, 0);
}

/** By how many times an uncommon value's rows differ from the mean of its range, for nine rows in ten. */
export function spreadOfValues({ rows }: Counted, buckets: readonly Bucket[]): [number, number] {
  const ratios = buckets.flatMap(({ kind, end }, at) => {
    const own = kind === "common" ? [] : [...rows.subarray(buckets[at - 1]?.end ?? 0, end)];
    const mean = own.reduce((sum, each) => sum + each, 0) / own.length;
    const tried = spread(own.length, TRIED_VALUES);
    return tried.map((each) => ({ ratio: own[each]! / mean, rows: (own[each]! * own.length) / tried.length }));
  });
  const before = startsOf(ratios.sort((a, b) => a.ratio - b.ratio).map((each) => each.rows));
  const at = (share: number): number =>
    Number(
      (
        ratios[firstWhere(0, ratios.length, (each) => before[each + 1]! >= share * before.at(-1)!)]?.ratio ?? 1
      ).toPrecision(2),
    );
  return [at(0.05), at(0.95)];
}

const TRIED_VALUES = 64;
