/** How many of a text column's values a pattern tends to match. It tells how alike they are, and nothing of what they say. */
import { PATTERN_KINDS, PATTERN_LENGTHS, type PatternKind } from "../../data/hidden/patterns";
import { spread } from "../../data/layout/permutation";

/** With fewer values, a share would tell of single ones. */
const LEAST_VALUES = 20;
const TRIED_VALUES = 100;
const TRIED_WORDS = 24;
/** Where most words are seen in no other value. */
const RARE_WORD_MATCHES = 0.25;
/** Prefixes that are fewer than this share of the values are taken to span a bucket or more. */
const COARSE_SHARE = 0.98;

/** For each kind and length: the typical share of the other values that match a pattern cut from one value. */
export function patternShares(all: readonly string[]): number[] | undefined {
  if (all.length < LEAST_VALUES) return undefined;
  const texts = spread(all.length, TRIED_VALUES).map((at) => all[at]!);
  return PATTERN_KINDS.flatMap((kind) =>
    PATTERN_LENGTHS.map((length) => Number((typicalMatches(texts, kind, length) / (texts.length - 1)).toPrecision(2))),
  );
}

function typicalMatches(texts: readonly string[], kind: PatternKind, length: number): number {
  if (kind === "infix") {
    // People search for words, so a pattern begins where a word does.
    const words = texts.flatMap((text) => text.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => word.length >= length);
    const patterns = spread(words.length, TRIED_WORDS).map((at) => words[at]!.slice(0, length));
    const counts = patterns.map((pattern) => texts.filter((text) => text.includes(pattern)).length - 1);
    // The mean would be that of a few words such as "the".
    return counts.sort((a, b) => a - b)[counts.length >> 1]! || Math.min(RARE_WORD_MATCHES, mean(counts));
  }
  const ends = texts
    .filter((text) => text.length >= length)
    .map((text) => (kind === "prefix" ? text.slice(0, length) : text.slice(-length)));
  const counts = new Map<string, number>();
  for (const end of ends) counts.set(end, (counts.get(end) ?? 0) + 1);
  // A histogram's bounds are evenly spaced, so a prefix that fills one bucket is seen only once.
  const isCoarse = kind === "prefix" && counts.size < COARSE_SHARE * ends.length;
  return mean(ends.map((end) => counts.get(end)! - Number(!isCoarse)));
}

function mean(counts: readonly number[]): number {
  return counts.reduce((sum, count) => sum + count, 0) / Math.max(1, counts.length);
}
