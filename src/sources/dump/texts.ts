/**
 * Text and uuids between a histogram's bounds. A string is read as a number whose digits, at each place, are the
 * characters that the bounds have there. So what is invented looks like the real values, and a prefix finds its share.
 */
import { marked, orderOf, unmarked } from "../../types/marked";
import { compareValues } from "../../types/values";
import { memoize } from "../../common/lazy";
import { levelOf, type Population } from "./numbers";

/** For places where the bounds leave too little room. */
const SPARE_DIGITS = Array.from("0123456789abcdef");
/** Finer steps than values, so that rounding does not bunch them. */
const STEPS_PER_VALUE = 4;

export function spreadTexts(bounds: readonly string[], population: Population): (rank: number) => string {
  const [{ distinct }, buckets] = [population, bounds.length - 1];
  const order = orderOf(bounds[0]!);
  const mark = (text: string): string => (order === undefined ? text : marked(order, text));
  // A collation looks at case and accents only where the letters are all the same.
  const plain = order === undefined ? bounds : bounds.map((bound) => baseLetters(unmarked(bound)));
  const digitsAt = memoize((place: number) => {
    const seen = [...new Set(plain.flatMap((bound) => bound[place] ?? []))].sort((a, b) =>
      compareValues(mark(a), mark(b)),
    );
    return seen.length > 0 ? seen : SPARE_DIGITS;
  });
  const inBucket = memoize((bucket: number) =>
    between(plain[bucket]!, plain[bucket + 1]!, (STEPS_PER_VALUE * distinct) / buckets, digitsAt),
  );
  return (rank) => {
    const position = (levelOf(rank, population) / Math.max(1, distinct - 1)) * buckets;
    const bucket = Math.floor(position);
    if (position === bucket) return bounds[bucket]!;
    const text = inBucket(bucket)(position - bucket);
    return order === undefined ? text : [bounds[bucket]!, mark(text), bounds[bucket + 1]!].sort(compareValues)[1]!;
  };
}

function baseLetters(text: string): string {
  return text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
}

function between(
  low: string,
  high: string,
  steps: number,
  digitsAt: (place: number) => string[],
): (share: number) => string {
  if (low === high) return () => low;
  let start = 0;
  while (low[start] === high[start]) start++;
  const digitOf = (text: string, place: number): number => Math.max(0, digitsAt(place).indexOf(text[place]!));
  let [end, width] = [start, 0];
  for (const limit = Math.max(low.length, high.length) + 12; width < steps && end < limit; end++)
    width = width * digitsAt(end).length + digitOf(high, end) - digitOf(low, end);
  if (width <= 0) return () => low;
  const places = Array.from({ length: end - start }, (_, at) => end - 1 - at).map((place) => ({
    digits: digitsAt(place),
    first: digitOf(low, place),
  }));
  return (share) => {
    let [carry, middle] = [Math.floor(share * width), ""];
    for (const { digits, first } of places) {
      middle = digits[(first + carry) % digits.length]! + middle;
      carry = Math.floor((first + carry) / digits.length);
    }
    return low.slice(0, start) + middle + low.slice(end);
  };
}
