/** Estimates a column's distinct values and its distribution from a random sample of its rows. */
import { LAST_CHARACTER, textMarker, textOrder } from "../../types/collation";
import { unmarked } from "../../types/marked";
import { numberLine } from "../../types/number-line";
import type { DataType, Value } from "../../expression/expression";
import { isNumber, typeCategory } from "../../types/types";
import { compareValues } from "../../types/values";
import type { Column } from "./column";
import { ordinals, shuffle, startsOf } from "./permutation";
import { firstWhere } from "../../common/search";
import { extentKind } from "../../types/extent";

/** Up to `count` different integers below `limit`, at random. */
export function drawRows(limit: number, count: number): number[] {
  return limit <= count ? ordinals(limit) : ordinals(count).map((draw) => shuffle(3, limit, draw, 1));
}

export function tally<T>(values: readonly T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Chao and Lin's estimate of the distinct values among `rows`, from how many the sample met once and twice. */
export function estimateDistinct(counts: readonly number[], rows: number): number {
  const share = counts.reduce((sum, count) => sum + count, 0) / rows;
  const once = counts.filter((count) => count === 1).length;
  const twice = counts.filter((count) => count === 2).length;
  if (share >= 1 || once === 0) return counts.length;
  return Math.round(counts.length + once ** 2 / (2 * twice + (once * share) / (1 - share)));
}

/** A chi-square test. Differences in frequency that chance explains are noise, and are best smoothed away. */
export function looksUniform(counts: readonly number[], distinct: number): boolean {
  const sampled = startsOf(counts).at(-1)!;
  const chiSquare = (distinct / sampled) * counts.reduce((sum, count) => sum + count ** 2, 0) - sampled;
  return chiSquare <= distinct + 4 * Math.sqrt(2 * distinct);
}

/** A quantile function over `rows` with the sample's distribution, and as many distinct values as it suggests. */
export function quantileOfSample(type: DataType, sample: readonly Value[], rows: number): Column["quantile"] {
  const tallied = [...tally(sample.filter((value) => value !== null))].sort(([a], [b]) => compareValues(a, b));
  const values = tallied.map(([value]) => value);
  const counts = tallied.map(([, count]) => count);
  const ends = startsOf(counts);
  const sampled = ends.at(-1)!;
  const nonNull = Math.round((rows * sampled) / sample.length);
  const distinct = estimateDistinct(counts, nonNull);
  const between = interpolator(type, values);

  if (looksUniform(counts, distinct))
    return (rank) =>
      rank >= nonNull ? null : between((Math.floor((rank / nonNull) * distinct) * values.length) / distinct);

  // The values that the sample missed lie next to those that it met only once.
  const steps = 1 + (distinct - values.length) / Math.max(1, counts.filter((count) => count === 1).length);
  return (rank) => {
    if (rank >= nonNull) return null;
    const place = (rank / nonNull) * sampled;
    const at = firstWhere(0, values.length, (index) => ends[index + 1]! > place);
    return between(counts[at] === 1 ? at + Math.floor((place - ends[at]!) * steps) / steps : at);
  };
}

const COUNTER_DIGITS = 4;

/** A value for each real position in a sorted list, which never falls as the position rises. */
function interpolator(type: DataType, values: readonly Value[]): (position: number) => Value {
  const category = typeCategory(type);
  // Made-up text between two arrays, documents or addresses would be no value of the type.
  const hasSyntax =
    category === "other" &&
    (type.element !== undefined || extentKind(type) !== undefined || /json|tsvector/.test(type.name));
  if (category === "boolean" || category === "enum" || hasSyntax) return (position) => values[Math.floor(position)]!;
  if (typeof values[0] !== "string" || isNumber(type)) {
    const { positionOf, valueAt } = numberLine(type, values[0] ?? 0);
    const numbers = values.map(positionOf);
    return (position) => {
      const at = Math.floor(position);
      const blend = numbers[at]! + ((numbers[at + 1] ?? numbers[at]!) - numbers[at]!) * (position - at);
      return valueAt(category === "fractional" ? blend : Math.floor(blend));
    };
  }
  const mark = textMarker(type);
  // A tilde follows the letters by code point. In ICU it precedes them.
  const last = textOrder(type) === undefined ? "~" : LAST_CHARACTER;
  return (position) => {
    const at = Math.floor(position);
    const [value, next] = [unmarked(values[at]!), unmarked(values[at + 1] ?? values[at]!)];
    if (position === at || next.startsWith(value)) return values[at]!;
    const counter = Math.floor((position - at) * 36 ** COUNTER_DIGITS).toString(36);
    const raised = mark(textBetween(value, next, last, counter.padStart(COUNTER_DIGITS, "0")));
    return compareValues(raised, values[at + 1]!) < 0 ? raised : values[at]!;
  };
}

/** Text of about `value`'s length that lies between `value` and `next`, and sorts as `counter` does. */
function textBetween(value: string, next: string, last: string, counter: string): string {
  const kept = value.length - counter.length - 1;
  const differs = kept > 0 && !next.startsWith(value.slice(0, kept));
  return differs ? `${value.slice(0, kept)}${last}${counter}` : value + counter;
}
