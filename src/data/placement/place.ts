/** Puts a table's rows in the order of a column, by following its placement from the root down. */
import { mix, uniform } from "../../common/random";
import { countKeptBytes, countWork } from "../../common/work";
import { startsOf } from "../layout/permutation";
import { Divider, type Dividing } from "./divide";
import { quotaFinder, type Grouping } from "./joint";
import {
  bucketAt,
  cutBetween,
  levelOf,
  oddsOf,
  PLACE,
  TYPICAL,
  type Buckets,
  type Direction,
  type Level,
  type Placement,
  type Rule,
  type Split,
} from "./placement";

export interface PlacedTable {
  /** The page of each row. */
  pages: Uint32Array;
  /** The columns that this one depends on. */
  features: readonly Grouping[];
  /** No page holds a value twice, as where the values come in cycles. */
  isOncePerPage?: boolean;
}

/** Levels this close to chance, or to perfect order, are taken to be just that, which saves splitting them. */
const CHANCE_ORDER = 0.06;
const CHANCE_MIXING = 0.9;
const PERFECT_ORDER = 0.995;

/** The row of each rank. */
export function placeRows(placement: Placement, buckets: Buckets, table: PlacedTable, seed: number): Uint32Array {
  const { levels, follows, joint } = placement;
  const { pages, features } = table;
  const ranks = features.map((feature) => feature.ranks);
  const quotasOf = joint && quotaFinder(joint, buckets, features.slice(0, joint.features));
  const valuesBefore = table.isOncePerPage ? valueCounter(buckets) : undefined;
  countKeptBytes(pages.byteLength);
  const rows = new Uint32Array(pages.length).map((_, row) => row);
  const divider = new Divider(rows, pages, seed);
  const featureOf = (feature: number, row: number): number => (feature === PLACE ? row : ranks[feature - 1]![row]!);
  const oddsFor = (root: Rule, row: number): number => {
    let rule = root;
    while (typeof rule !== "number") rule = featureOf(rule.feature, row) < rule.threshold ? rule.below : rule.above;
    return rule;
  };
  const inOrder = ({ feature, descending }: Direction, dividing: Dividing): void => {
    if (feature !== PLACE || descending || dividing.quotas)
      divider.byScore(dividing, (row) => (descending ? 1 : -1) * featureOf(feature, row));
  };
  const countFirst = (holds: (level: Level, at: number) => boolean): number =>
    levels.every(holds) ? Infinity : levels.findIndex((level, at) => !holds(level, at));
  const randomLevels = countFirst(isRandom);
  const sortedLevels = countFirst(({ order, overlap }, at) => order >= PERFECT_ORDER && overlap * 2 ** at < 1);

  function place(split: Split, from: number, to: number): void {
    const cut = cutBetween(buckets, from, to);
    if (cut === undefined) return;
    countWork(to - from);
    const spansBuckets = quotasOf && bucketAt(buckets, from) !== bucketAt(buckets, to - 1);
    const dividing: Dividing = { from, cut, to, quotas: spansBuckets ? quotasOf(rows, from, cut, to) : undefined };
    if (valuesBefore)
      dividing.pageRoom = [valuesBefore(cut) - valuesBefore(from), valuesBefore(to) - valuesBefore(cut)];
    if (split.kind === "ordered") inOrder(split, dividing);
    else if (split.kind === "rule") divider.byOdds(dividing, (row) => oddsFor(split.rule, row), split);
    else if (dividing.quotas) divider.byScore(dividing, (row) => uniform(mix(seed, cut), row));
    else if (follows) inOrder(follows, dividing);
    else {
      const level = levelOf(to - from);
      if (level < sortedLevels || pages[rows[from]!] === pages[rows[to - 1]!]) return;
      if (level < randomLevels) return shuffle(rows.subarray(from, to), mix(seed, from));
      const typical = levels[Math.min(level, levels.length - 1)]!;
      divider.byOdds(dividing, (_, at) => oddsOf(lowChance(typical, dividing, at)), typical);
    }
    place(split.kind === "typical" ? TYPICAL : split.low, from, cut);
    place(split.kind === "typical" ? TYPICAL : split.high, cut, to);
  }
  place(placement.root, 0, rows.length);
  return rows;
}

/** Returns a function that counts the values below a rank. The NULLs count as all different. */
function valueCounter({ starts, distinct, hasNulls }: Buckets): (rank: number) => number {
  const counts = distinct.map((count, at) =>
    hasNulls && at === distinct.length - 1 ? starts[at + 1]! - starts[at]! : count,
  );
  const firsts = startsOf(counts);
  return (rank) => {
    const at = bucketAt({ starts }, rank);
    return firsts[at]! + Math.round((counts[at]! * (rank - starts[at]!)) / (starts[at + 1]! - starts[at]! || 1));
  };
}

export function isRandom({ order, mixing }: Level): boolean {
  return Math.abs(order) <= CHANCE_ORDER && mixing >= CHANCE_MIXING;
}

/** For the row at this place among those that are being divided, which are in heap order. */
function lowChance({ order, overlap }: Level, { from, cut, to }: Dividing, at: number): number {
  const rows = to - from;
  const before = order > 0 ? at + 0.5 - from : to - at - 0.5;
  const ordered = Math.max(0, Math.min(1, 0.5 + (cut - from - before) / Math.max(1, overlap * rows)));
  return Math.abs(order) * ordered + ((1 - Math.abs(order)) * (cut - from)) / rows;
}

function shuffle(rows: Uint32Array, seed: number): void {
  for (let at = rows.length - 1; at > 0; at--) {
    const [other, row] = [Math.floor(uniform(seed, at) * (at + 1)), rows[at]!];
    rows[at] = rows[other]!;
    rows[other] = row;
  }
}
