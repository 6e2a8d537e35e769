/** The selectivity of LIKE and its kin: patternsel in PostgreSQL 18's like_support.c. */
import { patternShare } from "../../data/hidden/patterns";
import { commonValuesIn, type HiddenValues } from "../../data/hidden/values";
import { sum } from "../cost";
import { histogramSelectivity, inequalitySelectivity } from "./histogram";
import { afterPrefix, type Pattern } from "../../expression/like-prefix";
import {
  clampProbability,
  equalSelectivity,
  histogramFraction,
  isRanked,
  mcvSelectivity,
  nullFractionOf,
  type VariableStatData,
} from "./variable";
import type { Call, Value } from "../../expression/expression";

export const DEFAULT_MATCH_SEL = 0.005;
const MIN_MATCH_SEL = 0.0001;
const FIXED_CHAR_SEL = 0.2;
const ANY_CHAR_SEL = 0.9;
const FULL_WILDCARD_SEL = 5;

/** A histogram is a usable sample of the column from the first size, and is trusted alone from the second. */
const MIN_SAMPLE = 10;
const FULL_SAMPLE = 100;

export function patternSelectivity(variable: VariableStatData, pattern: Pattern): number {
  const share = matchSelectivity(variable, pattern);
  return clampProbability(pattern.negated ? 1 - share - nullFractionOf(variable) : share);
}

/**
 * For a pattern that is not negated. Where a snapshot hides the values, the pattern cannot be tried on them. The
 * estimate then comes from its prefix, from a common value that it spells out, or from the length of its fixed parts.
 */
function matchSelectivity(variable: VariableStatData, pattern: Pattern): number {
  const { prefix, rest, matches } = pattern;
  if (rest.length === 0) return equalSelectivity(variable, prefix);
  if (!isRanked(variable))
    return mcvSelectivity(variable, matches) + histogramFraction(variable) * uncommonMatches(variable, pattern);
  const present = 1 - nullFractionOf(variable);
  if (prefix === "") {
    const hidden = variable.statistics!.hidden!;
    const spelled = commonValuesIn(hidden, rest.join("")).filter(matches);
    const guessed = histogramFraction(variable) * restSelectivity(rest);
    if (spelled.length > 0) return sum(spelled.map((value) => equalSelectivity(variable, value))) + guessed;
    return present * Math.max(MIN_MATCH_SEL, typicalSelectivity(hidden, rest) || restSelectivity(rest));
  }
  const within =
    inequalitySelectivity(variable, ">=", prefix) + inequalitySelectivity(variable, "<", afterPrefix(prefix)) - present;
  return Math.max(present * MIN_MATCH_SEL, within);
}

/** Each run of characters between wildcards is taken to match independently. 0 where the snapshot does not tell. */
function typicalSelectivity({ patternShares }: HiddenValues, tokens: readonly string[]): number {
  const lengths = [0];
  for (const token of tokens)
    if (token === "%") lengths.push(0);
    else if (token !== "_") lengths[lengths.length - 1]! += 1;
  return lengths.reduce((share, length, at) => {
    const kind = ({ 0: "prefix", [lengths.length - 1]: "suffix" } as const)[at] ?? "infix";
    return length === 0 ? share : share * patternShare(patternShares, kind, length);
  }, 1);
}

function uncommonMatches(variable: VariableStatData, { prefix, rest, matches }: Pattern): number {
  return triedOnHistogram(variable, matches, () => prefixSelectivity(variable, prefix) * restSelectivity(rest));
}

/** The share of the histogram's rows that match: histogram_selectivity, blended with a guess if the histogram is short. */
export function triedOnHistogram(
  variable: VariableStatData,
  matches: (value: Value) => boolean,
  guess: () => number,
): number {
  const histogram = variable.statistics?.histogram ?? [];
  const sample = histogram.slice(1, -1);
  const weight = histogram.length < MIN_SAMPLE ? 0 : Math.min(1, histogram.length / FULL_SAMPLE);
  const sampled = weight > 0 ? sample.filter(matches).length / sample.length : 0;
  const guessed = weight < 1 ? guess() : 0;
  return Math.min(1 - MIN_MATCH_SEL, Math.max(MIN_MATCH_SEL, sampled * weight + guessed * (1 - weight)));
}

/** What the server most likely finds on values that a snapshot hides: a whole number of the histogram's bounds. */
export function triedOnHiddenValues({ table, statistics }: VariableStatData, call: Call): number | undefined {
  const share = table?.statistics.searchedShare?.(call);
  const tried = (statistics?.histogram.length ?? 0) - 2;
  if (share === undefined || tried < MIN_SAMPLE) return share;
  return Math.max(MIN_MATCH_SEL, Math.round(share * tried) / tried);
}

/** prefix_selectivity */
function prefixSelectivity(variable: VariableStatData, prefix: string): number {
  if (prefix === "") return 1;
  const from = histogramSelectivity(variable, ">=", prefix);
  const to = histogramSelectivity(variable, "<", afterPrefix(prefix));
  if (from === undefined || to === undefined) return DEFAULT_MATCH_SEL;
  return Math.max(from + to - 1, equalSelectivity(variable, prefix));
}

/** like_selectivity: a guess from the length of the pattern after its prefix. */
function restSelectivity(tokens: string[]): number {
  const first = tokens.findIndex((token) => token !== "%" && token !== "_");
  const shares = tokens.slice(first < 0 ? tokens.length : first).map((token) => {
    if (token === "%") return FULL_WILDCARD_SEL;
    return token === "_" ? ANY_CHAR_SEL : FIXED_CHAR_SEL;
  });
  return Math.min(
    1,
    shares.reduce((product, share) => product * share, 1),
  );
}
