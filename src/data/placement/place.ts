/** Puts a table's rows in the order of a column, by following its placement from the root down. */
import { mix } from "../../common/random";
import { countKeptBytes, countWork } from "../../common/work";
import { startsOf } from "../layout/permutation";
import { Divider, type Dividing } from "./divide";
import { quotaFinder, type Feature, type QuotaFinder } from "./joint";
import {
  heapOrder,
  lookUp,
  moveBelowToFront,
  scoreAtRandom,
  scoreByRank,
  setOdds,
  settleByQuotas,
  setTypicalOdds,
  shuffle,
} from "./passes";
import {
  bucketAt,
  type PageCounts,
  cutBetween,
  levelOf,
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
  features: readonly Feature[];
  /** No page holds a value twice, as where the values come in cycles. */
  isOncePerPage?: boolean;
}

/** Levels this close to chance, or to perfect order, are taken to be just that, which saves splitting them. */
const CHANCE_ORDER = 0.06;
const CHANCE_MIXING = 0.9;
const PERFECT_ORDER = 0.995;

/** The row of each rank. */
export function placeRows(placement: Placement, buckets: Buckets, table: PlacedTable, seed: number): Uint32Array {
  countKeptBytes(table.pages.byteLength);
  const placer = new Placer(placement, buckets, table, seed);
  placer.place(placement.root, 0, table.pages.length);
  return placer.rows;
}

class Placer {
  readonly rows: Uint32Array;
  private readonly divider: Divider;
  /** Places in `rows`, which a rule sorts by its leaves. */
  private readonly places: Uint32Array;
  private readonly heapOrder: Uint32Array;
  private readonly quotasOf: QuotaFinder | undefined;
  private readonly valuesBefore: ((rank: number) => number) | undefined;
  /** How many of the lowest levels are in order, at random, and in no order but perhaps together on pages. */
  private readonly sortedLevels: number;
  private readonly randomLevels: number;
  private readonly unorderedLevels: number;

  constructor(
    private readonly placement: Placement,
    private readonly buckets: Buckets,
    private readonly table: PlacedTable,
    private readonly seed: number,
  ) {
    const { levels, joint } = placement;
    const countFirst = (holds: (level: Level, at: number) => boolean): number =>
      levels.every(holds) ? Infinity : levels.findIndex((level, at) => !holds(level, at));
    this.rows = heapOrder(table.pages.length);
    this.heapOrder = this.rows.slice();
    this.places = new Uint32Array(this.rows.length);
    this.divider = new Divider(this.rows, table.pages, seed);
    this.quotasOf = joint && quotaFinder(joint, buckets, table.features.slice(0, joint.features));
    this.valuesBefore = table.isOncePerPage ? valueCounter(buckets) : undefined;
    this.sortedLevels = countFirst(({ order, overlap }, at) => order >= PERFECT_ORDER && overlap * 2 ** at < 1);
    this.randomLevels = countFirst(isRandom);
    this.unorderedLevels = countFirst(({ order }) => Math.abs(order) <= CHANCE_ORDER);
  }

  place(split: Split, from: number, to: number): void {
    const dividing = this.dividingOf(from, to);
    if (!dividing) return;
    countWork(to - from);
    if (split.kind === "ordered") this.divideInOrder(dividing, split);
    else if (split.kind === "rule") this.divideByRule(dividing, split.rule, split);
    else if (dividing.quotas) this.divideByQuotas(dividing);
    else if (this.placeWhole(dividing)) return;
    else this.divideTypically(dividing);
    this.place(split.kind === "typical" ? TYPICAL : split.low, from, dividing.cut);
    this.place(split.kind === "typical" ? TYPICAL : split.high, dividing.cut, to);
  }

  private dividingOf(from: number, to: number): Dividing | undefined {
    const { buckets, quotasOf, valuesBefore } = this;
    const cut = to - from > 1 ? cutBetween(buckets, from, to) : undefined;
    if (cut === undefined) return undefined;
    const spansBuckets = quotasOf && bucketAt(buckets, from) !== bucketAt(buckets, to - 1);
    return {
      from,
      // V8 would otherwise keep it as a double, and so count the loops below in doubles.
      cut: cut | 0,
      to,
      quotas: spansBuckets ? quotasOf(this.rows, from, cut, to) : undefined,
      pageRoom: valuesBefore && [valuesBefore(cut) - valuesBefore(from), valuesBefore(to) - valuesBefore(cut)],
    };
  }

  private ranksIn(feature: number): Uint32Array {
    return feature === PLACE ? this.heapOrder : this.table.features[feature - 1]!.placed().ranks;
  }

  private divideInOrder(dividing: Dividing, { feature, descending }: Direction): void {
    if (feature === PLACE && !descending && !dividing.quotas) return;
    const { rows, divider } = this;
    scoreByRank(divider.scores, dividing, rows, this.ranksIn(feature), descending ? 1 : -1);
    divider.byScores(dividing);
  }

  private divideByRule(dividing: Dividing, rule: Rule, counts: PageCounts): void {
    const { divider, places } = this;
    const { from, to, quotas } = dividing;
    if (typeof rule === "number" && divider.isByChance(dividing, counts)) return divider.byChance(dividing);
    places.set(this.heapOrder.subarray(from, to), from);
    this.applyRule(rule, from, to);
    if (quotas) settleByQuotas(divider.odds, from, to, quotas);
    divider.byOdds(dividing, counts.mixedPages, counts);
  }

  /** Sets the odds of the rows at some of `places`. Each test runs over all its rows at once. */
  private applyRule(rule: Rule, from: number, to: number): void {
    if (from === to) return;
    if (typeof rule === "number") return setOdds(this.divider.odds, this.places, from, to, rule);
    const below = moveBelowToFront(this.places, from, to, this.rows, this.ranksIn(rule.feature), rule.threshold);
    this.applyRule(rule.below, from, below);
    this.applyRule(rule.above, below, to);
  }

  private divideByQuotas(dividing: Dividing): void {
    const { divider } = this;
    scoreAtRandom(divider.scores, dividing, mix(this.seed, dividing.cut));
    divider.byScores(dividing);
  }

  /** Puts the rows in their final order at once, if the splits below would only sort them or shuffle them. */
  private placeWhole(dividing: Dividing): boolean {
    const { divider, rows } = this;
    const { from, to } = dividing;
    const { follows } = this.placement;
    const level = levelOf(to - from);
    if (follows) this.sortBy(follows, rows.subarray(from, to));
    if (follows || level < this.sortedLevels || divider.pages[from] === divider.pages[to - 1]) return true;
    const isShuffled =
      level < this.randomLevels || (level < this.unorderedLevels && divider.pagesIn(dividing) === to - from);
    if (isShuffled) shuffle(rows, from, to, mix(this.seed, from));
    return isShuffled;
  }

  private sortBy({ feature, descending }: Direction, rows: Uint32Array): void {
    if (feature !== PLACE) {
      const placed = this.table.features[feature - 1]!.placed();
      lookUp(lookUp(rows, placed.ranks).sort(), placed.rows);
    }
    if (descending) rows.reverse();
  }

  private divideTypically(dividing: Dividing): void {
    const { divider } = this;
    const { levels } = this.placement;
    const level = levels[Math.min(levelOf(dividing.to - dividing.from), levels.length - 1)]!;
    const mixedPages = divider.mixedAtLevel(dividing, level);
    if (mixedPages === "in order") return;
    setTypicalOdds(divider.odds, dividing, level);
    divider.byOdds(dividing, mixedPages);
  }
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
