/** The selectivity of <, <=, > and >=: scalarineqsel and ineq_histogram_selectivity in PostgreSQL 18's selfuncs.c. */
import { accessMethodOf } from "../../access/methods";
import { isPatternKey } from "../../access/scan-key";
import { assumedShareBelow, placed } from "../../data/hidden/values";
import { DEFAULT_INEQ_SEL } from "../../data/matching";
import type { DataType, Value } from "../../expression/expression";
import { typeCategory } from "../../types/types";
import { compareValues, formatValue, SATISFIES, toDouble } from "../../types/values";
import { equal } from "../../expression/lists";
import type { Inequality } from "../plan";
import {
  clampProbability,
  distinctValues,
  histogramFraction,
  mcvSelectivity,
  nullFractionOf,
  uncommonValues,
  type VariableStatData,
} from "./variable";
import { isCtid } from "../../schema/system-columns";
import { blockOfTid } from "../../types/families/tid";

/** Further bytes are beyond the precision of a double. */
const SCALAR_BYTES = 12;

export function inequalitySelectivity(variable: VariableStatData, operator: Inequality, constant: Value): number {
  if (constant === null) return 0;
  if (isCtid(variable.expression) && variable.table) {
    const before = clampProbability(blockOfTid(Number(constant)) / Math.max(1, variable.table.statistics.pages - 0.5));
    return operator.startsWith("<") ? before : 1 - before;
  }
  if (!variable.statistics) return DEFAULT_INEQ_SEL;
  const value = placed(variable.statistics.hidden, operator, constant);
  if (value === undefined) return assumedSelectivity(variable, operator, String(constant));
  const common = mcvSelectivity(variable, (each) => SATISFIES[operator](compareValues(each, value)));
  return clampProbability(
    common + histogramFraction(variable) * (histogramSelectivity(variable, operator, value) ?? 0.5),
  );
}

/** The server has the values that a snapshot hides, and is taken to find what the simulator assumes of them. */
function assumedSelectivity(variable: VariableStatData, operator: Inequality, constant: string): number {
  const below = assumedShareBelow(variable.statistics!.hidden, variable.expression.type, operator, constant);
  const share = operator.startsWith("<") ? below + 1 / distinctValues(variable) : 1 - below;
  return clampProbability(share) * (1 - nullFractionOf(variable));
}

/** The share of the histogram's rows that pass, if there is a histogram. */
export function histogramSelectivity(
  variable: VariableStatData,
  operator: Inequality,
  value: Value,
): number | undefined {
  const bounds = [...(variable.statistics?.histogram ?? [])];
  const buckets = bounds.length - 1;
  if (buckets < 1) return undefined;
  // > is the complement of <=, and >= of <.
  const inclusive = operator === "<=" || operator === ">";
  const isBelow = (bound: Value): boolean => SATISFIES[inclusive ? "<=" : "<"](compareValues(bound, value));
  const extremes =
    buckets === 1 || !isBelow(bounds[1]!) || isBelow(bounds.at(-2)!) ? indexedExtremes(variable) : undefined;
  if (extremes) [bounds[0], bounds[buckets]] = extremes;
  const next = bounds.findIndex((bound) => !isBelow(bound));
  let below = next < 0 ? 1 : 0;
  if (next > 0) {
    const others = uncommonValues(variable);
    const oneValue = others > 1 ? 1 / others : 0;
    const within = interpolate(variable.expression.type, value, bounds[next - 1]!, bounds[next]!);
    // The first bucket alone includes its lower bound.
    below = (next - 1 + within) / buckets + (next === 1 ? oneValue * (1 - within) : 0) - (inclusive ? 0 : oneValue);
  }
  const share = operator.startsWith(">") ? 1 - below : below;
  return extremes ? clampProbability(share) : clampToHistogram(share, buckets);
}

/** For an operator that sorts differently from the histogram. Its bounds are then used as a sample. */
export function sampledSelectivity(variable: VariableStatData, passes: (value: Value) => boolean): number {
  if (!variable.statistics) return DEFAULT_INEQ_SEL;
  const { histogram } = variable.statistics;
  const share =
    histogram.length > 1
      ? clampToHistogram(histogram.filter(passes).length / histogram.length, histogram.length - 1)
      : 0.5;
  return clampProbability(mcvSelectivity(variable, passes) + histogramFraction(variable) * share);
}

/** The histogram's ends may be out of date, so the estimate stays a hundredth of a bucket away from 0 and 1. */
function clampToHistogram(share: number, buckets: number): number {
  const cutoff = 0.01 / buckets;
  return Math.min(1 - cutoff, Math.max(cutoff, share));
}

/** get_actual_variable_range */
function indexedExtremes({ table, expression }: VariableStatData): [Value, Value] | undefined {
  const indexed = table?.indexes.some((index) => {
    const first = index.keys[0]!;
    const isSorted = accessMethodOf(index).canOrder && !isPatternKey(first);
    return isSorted && index.predicate.length === 0 && equal(first.expression, expression);
  });
  return indexed ? table!.statistics.extremes(expression) : undefined;
}

/** Where in its bucket the value lies, from 0 to 1. */
function interpolate(type: DataType, ...values: [value: Value, low: Value, high: Value]): number {
  const category = typeCategory(type);
  if (category === "uuid" || category === "enum" || category === "other") return 0.5;
  const [value = 0, low = 0, high = 0] =
    category === "text" ? textScalars(values.map((each) => formatValue(type, each))) : values.map(toDouble);
  const share = (value - low) / (high - low);
  return high <= low || Number.isNaN(share) ? 0.5 : clampProbability(share);
}

/** Reads the value and its bounds, past their common prefix, as fractions in the base of the alphabet they seem to use. */
function textScalars(texts: string[]): number[] {
  const strings = texts.map((text) => [...new TextEncoder().encode(text)]);
  const [, low = [], high = []] = strings;
  const [least, greatest] = alphabet([high[0] ?? 0, ...low, ...high]);
  const base = greatest - least + 1;
  let shared = 0;
  while (shared < low.length && strings.every((bytes) => bytes[shared] === low[shared])) shared++;
  return strings.map((bytes) =>
    bytes
      .slice(shared, shared + SCALAR_BYTES)
      .reduceRight((rest, byte) => (Math.min(greatest + 1, Math.max(least - 1, byte)) - least + rest) / base, 0),
  );
}

/**
 * The range of bytes that convert_string_to_scalar assumes: those seen, widened to all letters or digits if one is
 * among them.
 */
function alphabet(bytes: number[]): [least: number, greatest: number] {
  let least = Math.min(...bytes);
  let greatest = Math.max(...bytes);
  for (const range of ["AZ", "az", "09"]) {
    const [first, last] = [range.charCodeAt(0), range.charCodeAt(1)];
    if (least <= last && greatest >= first) [least, greatest] = [Math.min(least, first), Math.max(greatest, last)];
  }
  // Too few characters to go by: take all of printable ASCII.
  return greatest - least < 9 ? [32, 127] : [least, greatest];
}
