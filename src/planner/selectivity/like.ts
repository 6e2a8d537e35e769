/** The selectivity of LIKE and its kin: patternsel in PostgreSQL 18's like_support.c. */
import { commonValuesIn } from "../../schema/hidden/values";
import { sum } from "../cost";
import { histogramShare, inequalityShare } from "./histogram";
import { afterPrefix, type Pattern } from "./pattern";
import { clampShare, commonShare, equalShare, isRanked, nullShare, uncommonShare, type Variable } from "./variable";

export const DEFAULT_MATCH_SEL = 0.005;
const MIN_MATCH_SEL = 0.0001;
const FIXED_CHAR_SEL = 0.2;
const ANY_CHAR_SEL = 0.9;
const FULL_WILDCARD_SEL = 5;

/** A histogram is a usable sample of the column from the first size, and is trusted alone from the second. */
const MIN_SAMPLE = 10;
const FULL_SAMPLE = 100;

export function patternShare(variable: Variable, pattern: Pattern): number {
  const share = matchShare(variable, pattern);
  return clampShare(pattern.negated ? 1 - share - nullShare(variable) : share);
}

function matchShare(variable: Variable, pattern: Pattern): number {
  const { prefix, rest, matches } = pattern;
  if (rest.length === 0) return equalShare(variable, prefix);
  if (!isRanked(variable))
    return commonShare(variable, matches) + uncommonShare(variable) * uncommonMatches(variable, pattern);
  const present = 1 - nullShare(variable);
  if (prefix === "") {
    const spelled = commonValuesIn(variable.statistics!.hidden!, rest.join("")).filter(matches);
    const guessed = uncommonShare(variable) * restShare(rest);
    if (spelled.length > 0) return sum(spelled.map((value) => equalShare(variable, value))) + guessed;
    return present * Math.max(MIN_MATCH_SEL, restShare(rest));
  }
  const within =
    inequalityShare(variable, ">=", prefix) + inequalityShare(variable, "<", afterPrefix(prefix)) - present;
  return Math.max(present * MIN_MATCH_SEL, within);
}

function uncommonMatches(variable: Variable, { prefix, rest, matches }: Pattern): number {
  const histogram = variable.statistics?.histogram ?? [];
  const sample = histogram.slice(1, -1);
  const weight = histogram.length < MIN_SAMPLE ? 0 : Math.min(1, histogram.length / FULL_SAMPLE);
  const sampled = weight > 0 ? sample.filter(matches).length / sample.length : 0;
  const guessed = weight < 1 ? prefixShare(variable, prefix) * restShare(rest) : 0;
  return Math.min(1 - MIN_MATCH_SEL, Math.max(MIN_MATCH_SEL, sampled * weight + guessed * (1 - weight)));
}

function prefixShare(variable: Variable, prefix: string): number {
  if (prefix === "") return 1;
  const from = histogramShare(variable, ">=", prefix);
  const to = histogramShare(variable, "<", afterPrefix(prefix));
  if (from === undefined || to === undefined) return DEFAULT_MATCH_SEL;
  return Math.max(from + to - 1, equalShare(variable, prefix));
}

function restShare(tokens: string[]): number {
  const first = tokens.findIndex((token) => token !== "%" && token !== "_");
  const shares = tokens
    .slice(first < 0 ? tokens.length : first)
    .map((token) => (token === "%" ? FULL_WILDCARD_SEL : token === "_" ? ANY_CHAR_SEL : FIXED_CHAR_SEL));
  return Math.min(
    1,
    shares.reduce((product, share) => product * share, 1),
  );
}
