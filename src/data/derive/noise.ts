/** The layout of an ordered column (the trend) plus or minus a random one (the noise), such as `i + 20000 * random()`. */
import type { Value } from "../../expression/expression";
import { numberLine } from "../../types/number-line";
import { typeCategory } from "../../types/types";
import { equalGroups, columnFromRanks, type Column } from "../layout/column";
import { jitter } from "../layout/jitter";
import { compose, IDENTITY, ordinals, reversed, runAround, scatteredWithinRuns } from "../layout/permutation";
import { mix, sortedUniform } from "../../common/random";
import type { Formula } from "./formula";

/** The trend is approximated by a polyline through this many points. */
const TREND_KNOTS = 64;

/**
 * Each row lands near the place that the trend gives it, off by as many rows as its noise is worth at the trend's
 * slope. Undefined for any other kind of expression.
 */
export function withNoise(formula: Formula): Column | undefined {
  const { expression, varying, rows, traits } = formula;
  if (expression.kind !== "call" || !["+", "-"].includes(expression.name)) return undefined;
  const noise = varying.find((part) => part.random);
  const trend = varying.find((part) => !part.random);
  if (!noise || !trend || varying.some((part) => part.quantile(rows - 1) === null)) return undefined;

  // Both operands are read so that the result rises with them, whichever is subtracted.
  const subtracted = expression.name === "-" ? formula.parts[1] : undefined;
  const flip = (part: Column, rank: number): number => (part === subtracted ? rows - 1 - rank : rank);
  let noiseRank = 0;
  const combine = formula.compileWith((part) => (rank) => part.quantile(flip(part, part === noise ? noiseRank : rank)));
  const first = combine(0);
  if (first === null || typeCategory(traits.type) === "other") return undefined;
  const { positionOf, valueAt } = numberLine(traits.type, first);
  const result = (trendRank: number, noiseShare: number): number => {
    noiseRank = Math.min(rows - 1, Math.floor(noiseShare * rows));
    return positionOf(combine(trendRank));
  };
  const base = compose(trend.order, trend === subtracted ? reversed(rows) : IDENTITY);
  const slope = (result(rows - 1, 0.5) - result(0, 0.5)) / (rows - 1);
  const seed = formula.derivation.nextSeed();

  // Noise that is smaller than the trend's steps only shuffles the rows within each step.
  const step = trend === subtracted ? undefined : equalGroups(trend);
  if (step && staysWithinSteps(result, rows, step.length)) {
    const quantile = (rank: number): Value => {
      const [start, count] = runAround(rows, step, rank);
      return valueAt(result(start, sortedUniform(mix(seed, start), count, rank - start)));
    };
    return columnFromRanks(traits, rows, quantile, compose(base, scatteredWithinRuns(rows, step, seed)));
  }

  const middle = result(0, 0.5);
  const order = jitter(rows, (share) => (result(0, share) - middle) / slope, seed);
  const line = polyline(rows, (rank) => result(rank, 0.5), slope);
  const whole = typeCategory(traits.type) !== "fractional";
  const quantile = (rank: number): Value => {
    const value = line(order.positionAt(rank));
    return valueAt(whole ? Math.round(value) : value);
  };
  return columnFromRanks(traits, rows, quantile, compose(base, order));
}

/** Whether even the greatest noise leaves a value at or below the least value of the trend's next step. */
function staysWithinSteps(result: (rank: number, share: number) => number, rows: number, length: number): boolean {
  const ranks = ordinals(TREND_KNOTS).map((knot) => Math.floor((knot * (rows - length)) / TREND_KNOTS));
  return ranks.every((rank) => result(rank, 1) <= result(rank + length, 0));
}

/** The trend as a continuous function of position, which carries on at its mean slope beyond both ends. */
function polyline(rows: number, valueAt: (rank: number) => number, slope: number): (position: number) => number {
  const last = rows - 1;
  const straight = (position: number): number => first + position * slope;
  const first = valueAt(0);
  const knots = ordinals(TREND_KNOTS + 1).map((knot) => valueAt(Math.round((knot * last) / TREND_KNOTS)));
  // With few distinct values, neighbouring knots are equal. Noise smooths such steps out, so a straight line fits better.
  if (knots.some((value, knot) => value === knots[knot + 1])) return straight;
  return (position) => {
    if (position <= 0 || position >= last) return straight(position);
    const place = (position / last) * TREND_KNOTS;
    const knot = Math.floor(place);
    return knots[knot]! + (knots[knot + 1]! - knots[knot]!) * (place - knot);
  };
}
