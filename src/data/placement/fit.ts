/** Finds a column's placement from the rows of some sampled blocks, within an allowance of characters. */
import { encode } from "vlq";
import { placementNumbers } from "./encoding";
import { fitJoint } from "./fit-joint";
import { fitTypical } from "./fit-levels";
import { countPages, designEffectOf } from "./fit-pages";
import { pruned, RuleGrower, type Feature, type GrownRule, type Sides } from "./fit-rule";
import { bucketAt, cutBetween, oddsOf, type Direction, type PageCounts, type Placement, type Split } from "./placement";
import type { FeatureColumn, SampledColumn, SampledRows } from "./sampled-rows";

/** A split before its rule is pruned. */
type Grown =
  | { kind: "typical" }
  | ({ kind: "ordered"; low: Grown; high: Grown } & Direction)
  | ({ kind: "rule"; rule: GrownRule; low: Grown; high: Grown } & PageCounts);

/** In a thin sample, a split needs rows from this many stretches. Fewer would show where the stretches lie, and no more. */
const LEAST_ZONES = 6;
/** The price of a test in a rule starts here, and rises by a step until the placement fits its allowance. */
const FIRST_PRICE = 0.5;
const PRICE_STEP = 1.4;
const MAX_PRICE = 1e4;

/** The share of the allowance that a contingency table may take. */
const JOINT_SHARE = 0.75;

export function fitPlacement(
  column: SampledColumn,
  features: readonly FeatureColumn[],
  sample: SampledRows,
  allowance: number,
): Placement {
  const { buckets, ranks } = column;
  const all = [
    { values: sample.places, comesFirst: false },
    ...features.map((each) => ({ ...each, values: each.ranks })),
  ];
  const grower = new RuleGrower(all, (sides) => (sample.isWhole ? 1 : designEffectOf(sides, sample)));
  const typical: Uint32Array[] = [];
  const scratch = new Uint32Array(ranks.length);

  /** `rows` are in heap order, and so are those that it passes on. */
  function grow(rows: Uint32Array, from: number, to: number): Grown {
    const isOneBucket = bucketAt(buckets, from) === bucketAt(buckets, to - 1);
    if (isOneBucket || rows.length === 0 || (!sample.isWhole && zonesOf(rows, sample) < LEAST_ZONES)) {
      typical.push(rows);
      return { kind: "typical" };
    }
    const cut = cutBetween(buckets, from, to)!;
    const counts = countPages(rows, (row) => ranks[row]! < cut, sample, [cut - from, to - cut]);
    let [lows, highs] = [0, 0];
    for (let at = 0; at < rows.length; at++)
      if (ranks[rows[at]!]! < cut) rows[lows++] = rows[at]!;
      else scratch[highs++] = rows[at]!;
    rows.set(scratch.subarray(0, highs), lows);
    const sidesOf = (list: Uint32Array): Sides => [list.subarray(0, lows), list.subarray(lows, rows.length)];
    const [low, high] = sidesOf(rows);
    const isSeen = lows > 0 && highs > 0;
    const direction = isSeen ? directionOf([low, high], all) : undefined;
    scratch.set(rows);
    const rule = isSeen && !direction ? grower.grow(sidesOf(scratch)) : { odds: oddsOf((cut - from) / (to - from)) };
    const below = { low: grow(low, from, cut), high: grow(high, cut, to) };
    return direction ? { kind: "ordered", ...direction, ...below } : { kind: "rule", rule, ...counts, ...below };
  }
  const grown = grow(
    ranks.map((_, row) => row),
    0,
    buckets.starts.at(-1)!,
  );
  const counted = features.filter(({ isCounted }) => isCounted);
  const joint = fitJoint(column, counted, sample, JOINT_SHARE * allowance);
  const rest = { ...fitTypical(typical, column, features, sample), joint };
  for (let price = FIRST_PRICE; ; price *= PRICE_STEP) {
    const placement = { ...rest, root: prunedSplit(grown, price) };
    if (price > MAX_PRICE || encode(placementNumbers(placement)).length <= allowance) return placement;
  }
}

function prunedSplit(grown: Grown, price: number): Split {
  if (grown.kind === "typical") return grown;
  const [low, high] = [prunedSplit(grown.low, price), prunedSplit(grown.high, price)];
  return grown.kind === "ordered"
    ? { ...grown, low, high }
    : { ...grown, rule: pruned(grown.rule, price).rule, low, high };
}

/** Counts no further than is asked for. */
function zonesOf(rows: Uint32Array, { pages, zones }: SampledRows): number {
  let count = 1;
  for (let at = 1; at < rows.length && count < LEAST_ZONES; at++)
    count += Number(zones[pages[rows[at]!]!] !== zones[pages[rows[at - 1]!]!]);
  return count;
}

/** The feature, if there is one, in whose order all the rows of one side come before those of the other. */
function directionOf([low, high]: Sides, features: readonly Feature[]): Direction | undefined {
  for (const [feature, { values }] of features.entries())
    for (const descending of [false, true]) {
      const [first, second] = descending ? [high, low] : [low, high];
      let [most, least] = [0, Infinity];
      for (let at = 0; most < least && at < Math.max(first.length, second.length); at++) {
        most = Math.max(most, values[first[at % first.length]!]!);
        least = Math.min(least, values[second[at % second.length]!]!);
      }
      if (most < least) return { feature, descending };
    }
  return undefined;
}
