/** The selectivity of an equality between two relations: eqjoinsel in PostgreSQL 18's selfuncs.c. */
import { sum } from "../cost";
import {
  clampProbability,
  mcvSelectivity,
  distinctValues,
  knownDistinct,
  nullFractionOf,
  histogramFraction,
  uncommonValues,
  type VariableStatData,
} from "./variable";

/**
 * eqjoinsel_inner: the share of all pairs of rows that match. The most common values are matched exactly, and the
 * others are taken to be spread evenly. That is estimated from each side, and the lower figure wins.
 */
export function equalJoinSelectivity(a: VariableStatData, b: VariableStatData): number {
  const pairs = commonPairs(a, b);
  if (!pairs)
    return ((1 - nullFractionOf(a)) * (1 - nullFractionOf(b))) / Math.max(distinctValues(a), distinctValues(b));
  const matched = sum(pairs.map(([x, y]) => x * y));
  const [restA, restB] = [a, b].map((variable, side) => ({
    unmatched: clampProbability(mcvSelectivity(variable, () => true) - sum(pairs.map((pair) => pair[side]!))),
    uncommon: clampProbability(histogramFraction(variable)),
    variable,
  }));
  const from = (own: typeof restA, other: typeof restA): number => {
    const { unmatched, uncommon, variable } = other!;
    const per = (share: number, values: number): number => (values > 0 ? share / values : 0);
    return (
      matched +
      per(own!.unmatched * uncommon, uncommonValues(variable)) +
      per(own!.uncommon * (uncommon + unmatched), distinctValues(variable) - pairs.length)
    );
  };
  return clampProbability(Math.min(from(restA, restB), from(restB, restA)));
}

/** eqjoinsel_semi: the share of the outer rows that have a match among so many inner ones. */
export function semiJoinSelectivity(outer: VariableStatData, inner: VariableStatData, innerRows: number): number {
  const pairs = commonPairs(outer, inner) ?? [];
  const innerValues = Math.min(distinctValues(inner), innerRows);
  const isGuess = knownDistinct(outer) === undefined || (knownDistinct(inner) === undefined && innerValues < innerRows);
  const matched = clampProbability(sum(pairs.map(([frequency]) => frequency)));
  const [outerLeft, innerLeft] = [distinctValues(outer) - pairs.length, innerValues - pairs.length];
  const overlap = outerLeft <= innerLeft || innerLeft < 0 ? 1 : innerLeft / outerLeft;
  const found = isGuess ? 0.5 : overlap;
  return Math.min(
    matched + found * clampProbability(1 - matched - nullFractionOf(outer)),
    innerRows * equalJoinSelectivity(outer, inner),
  );
}

/** The frequencies of the values that are common on both sides. Undefined unless both have a list. */
function commonPairs(
  { statistics: a }: VariableStatData,
  { statistics: b }: VariableStatData,
): [number, number][] | undefined {
  if (!a?.mostCommon.length || !b?.mostCommon.length) return undefined;
  // A snapshot may hide the values of one side only.
  const others = new Map(b.mostCommon.map(({ value, frequency }) => [a.hidden?.standInOf(value) ?? value, frequency]));
  return a.mostCommon.flatMap(({ value, frequency }) => {
    const other = others.get(b.hidden?.standInOf(value) ?? value);
    return other === undefined ? [] : [[frequency, other] as [number, number]];
  });
}
