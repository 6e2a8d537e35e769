/**
 * Carries out one split: chooses which rows take the lower values, and moves them to the front. A first prediction
 * spends most of its time here, so the loops allocate nothing, and add up comparisons where a branch would be a toss-up.
 */
import { mix } from "../../common/random";
import type { Quotas } from "./joint";
import { ALWAYS, EVEN, NEVER, ODDS_PER_LOGIT, type Level, type PageCounts } from "./placement";
import { countAbove, leastOfTop } from "./select";

/** The rows at [from, to) are in heap order. Afterwards so are those on either side of `cut`. */
export interface Dividing {
  from: number;
  cut: number;
  to: number;
  quotas: Quotas | undefined;
  /** The most rows of one page that each side can take. */
  pageRoom: [low: number, high: number] | undefined;
}

/**
 * The rows with the highest scores go to the lower side. A score is log odds plus noise. Where not all that a split says
 * can hold, these weights decide what gives way last.
 */
const PAGE_WEIGHT = 100;
const CERTAIN_WEIGHT = 1000;
/** A page that is less likely than this to hold both sides is not made to. */
const LEAST_MIXING = 1e-4;
/** Where a smaller share of the pages hold both sides, not even a rule that is certain divides another. */
const FEW_MIXED = 0.05;
/** Pages are made to hold both sides at most this many times as often as their odds say. */
const MAX_MIXING = 1.5;
/** A whole page is not given to a side for which its log odds are this much worse than those of all the rows. */
const MAX_CONTRARY_LOGIT = 1.5;
const NEARLY_ORDERED = 0.5;
/** Rounds of bisection for pages of the right size, and how close is close enough. */
const SIZE_ROUNDS = 6;
const FIRST_TILT = 4;
const SIZE_TOLERANCE = 0.05;
/** A count of mixed pages is taken for chance within so many standard deviations, and this share of either side's pages. */
const CHANCE_DEVIATIONS = 2.5;
const CHANCE_TOLERANCE = 0.03;
/** Of rows with equal scores, the earlier go first. */
const TIE_BREAK = 1e-9;

const LOGIT = Float64Array.from({ length: ALWAYS + 1 }, (_, odds) => (odds - EVEN) / ODDS_PER_LOGIT);
const LOG_LOW = LOGIT.map((logit, odds) => (odds === ALWAYS ? 0 : -Math.log1p(Math.exp(-logit))));
const LOG_HIGH = LOGIT.map((logit, odds) => (odds === NEVER ? 0 : -Math.log1p(Math.exp(logit))));
const CERTAINTY = LOGIT.map((_, odds) => CERTAIN_WEIGHT * (Number(odds === ALWAYS) - Number(odds === NEVER)));
const UNLESS_MIXED = Float64Array.of(0, -Infinity);
/** log(1 + exp(-x)), for the sums of log odds at which it is not nearly 0. */
const SOFTPLUS = Float64Array.from({ length: 20 * ODDS_PER_LOGIT }, (_, x) =>
  Math.log1p(Math.exp(-x / ODDS_PER_LOGIT)),
);
/** By a page's rows, of which there are at most MaxHeapTuplesPerPage. */
const LOG_ROWS = Float64Array.from({ length: 292 }, (_, rows) => Math.log(rows));

/** Quantiles of the logistic and the exponential distribution, since a lookup is quicker than a logarithm. */
const NOISE_BITS = 12;
const SHARES = Float64Array.from({ length: 2 ** NOISE_BITS }, (_, at) => (at + 0.5) / 2 ** NOISE_BITS);
const LOGISTIC = SHARES.map((share) => Math.log(share / (1 - share)));
const EXPONENTIAL = SHARES.map((share) => -Math.log(share));

export class Divider {
  /** By place in `rows`. The caller fills in the odds or the scores of the rows that are to be divided. */
  readonly odds: Uint8Array;
  readonly scores: Float64Array;
  readonly pages: Uint32Array;
  private readonly seed: number;
  private draws = 0;
  /** By page of the rows that are being divided: its first place, its rows' mean log odds, those with noise, and two keys to choose by. */
  private readonly starts: Uint32Array;
  private readonly meanLogits: Float64Array;
  private readonly logits: Float64Array;
  private readonly mixedKeys: Float64Array;
  private readonly lowKeys: Float64Array;
  private readonly scratch: Float64Array;
  /** The same memory, for the upper side's rows and their pages. */
  private readonly upper: Uint32Array;
  /** By group of the quotas: where its scores end in `scratch`, and the least that goes to the lower side. */
  private groups?: { ends: Uint32Array; leasts: Float64Array; scores: Float64Array };

  /** `rows` start in heap order, and `pageOf` is by row. */
  constructor(
    private readonly rows: Uint32Array,
    pageOf: Uint32Array,
    seed: number,
  ) {
    this.seed = seed | 0;
    const pages = Math.min(rows.length, (pageOf.at(-1) ?? 0) + 1);
    this.pages = pageOf.slice();
    this.odds = new Uint8Array(rows.length);
    this.scores = new Float64Array(rows.length);
    this.scratch = new Float64Array(rows.length);
    this.upper = new Uint32Array(this.scratch.buffer);
    this.starts = new Uint32Array(pages + 2);
    this.meanLogits = new Float64Array(pages);
    this.logits = new Float64Array(pages);
    this.mixedKeys = new Float64Array(pages);
    this.lowKeys = new Float64Array(pages);
  }

  /** The rows with the highest scores go to the lower side. */
  byScores(dividing: Dividing): void {
    const { from, cut, to, quotas } = dividing;
    if (quotas) this.shiftByGroup(dividing, quotas);
    const isFilled = quotas && countAbove(this.scores, from, to, -Number.MIN_VALUE) === cut - from;
    const least = isFilled ? 0 : leastOfTop(this.scores, from, to, cut - from, this.scratch);
    this.keepHighest(from, to, least, cut - from - countAbove(this.scores, from, to, least));
    this.appendUpper(cut, to);
  }

  byChance({ from, cut, to }: Dividing): void {
    this.keepAtRandom(from, cut, to, mix(this.seed, cut) | 0);
    this.appendUpper(cut, to);
  }

  /** Whether `byChance` would give these counts, or near enough. */
  isByChance(dividing: Dividing, { mixedPages, lowPages, pageNoise }: PageCounts): boolean {
    if (dividing.quotas || dividing.pageRoom || pageNoise > 0) return false;
    const mixed = this.mixedByChance(dividing);
    const fewest = Math.min(lowPages + mixedPages, this.pagesIn(dividing) - lowPages);
    const margin = Math.min(CHANCE_DEVIATIONS * Math.sqrt(mixed), CHANCE_TOLERANCE * fewest);
    return Math.abs(mixedPages - mixed) <= margin;
  }

  /** First chooses the pages that hold both sides and the side of each other page, and then the rows on the former. */
  byOdds(dividing: Dividing, wantedMixed: number, counts?: PageCounts): void {
    const pages = this.findPages(dividing);
    const mixedPages = Math.min(wantedMixed, Math.ceil(this.weighPages(pages, dividing)));
    this.drawLogits(pages, Math.max(Number.MIN_VALUE, leastOfTop(this.mixedKeys, 0, pages, mixedPages, this.scratch)));
    const leastLow = counts ? this.chooseLowPages(pages, counts) : undefined;
    const goesByPage = !dividing.quotas && mixedPages < FEW_MIXED * pages;
    this.scorePages(pages, dividing, leastLow, counts?.pageNoise ?? 0, goesByPage);
    this.byScores(dividing);
  }

  /** The pages that a typical split mixes. Where a level is nearly in order, most of its splits are wholly so. */
  mixedAtLevel(dividing: Dividing, { order, mixing }: Level): number | "in order" {
    const inOrder = Number(this.pages[dividing.cut - 1] === this.pages[dividing.cut]);
    const more = Math.floor(mixing * (this.mixedByChance(dividing) - inOrder) + this.draw(SHARES));
    return more <= 0 && order > NEARLY_ORDERED && this.draw(SHARES) < order ? "in order" : inOrder + more;
  }

  pagesIn({ from, to }: Dividing): number {
    const { pages } = this;
    let count = 1;
    for (let at = from + 1; at < to; at++) count += +(pages[at] !== pages[at - 1]);
    return count;
  }

  /** How many pages would hold both sides if the rows were divided by chance. */
  private mixedByChance({ from, cut, to }: Dividing): number {
    const { pages } = this;
    const lowShare = (cut - from) / (to - from);
    let mixed = 0;
    for (let at = from; at < to;) {
      let allLow = lowShare;
      let allHigh = 1 - lowShare;
      for (const page = pages[at++]; at < to && pages[at] === page; at++) {
        allLow *= lowShare;
        allHigh *= 1 - lowShare;
      }
      mixed += 1 - allLow - allHigh;
    }
    return mixed;
  }

  /** Fills `starts`, and returns the number of pages. */
  private findPages({ from, to }: Dividing): number {
    const { pages, starts } = this;
    let count = 0;
    starts[0] = from;
    for (let at = from + 1; at <= to; at++) {
      starts[count + 1] = at;
      count += at === to ? 1 : +(pages[at] !== pages[at - 1]);
    }
    return count;
  }

  /**
   * The highest `mixedKeys` become a sample weighted by how unlikely a page is to be all one side. Returns the most pages
   * that may hold both.
   */
  private weighPages(pages: number, { from, to, pageRoom }: Dividing): number {
    const { odds, starts, mixedKeys, meanLogits } = this;
    const mostRoom = pageRoom ? Math.max(...pageRoom) : to - from;
    let mostMixed = 0;
    for (let page = 0; page < pages; page++) {
      const rows = starts[page + 1]! - starts[page]!;
      let allLow = 0;
      let allHigh = 0;
      for (let at = starts[page]!; at < starts[page + 1]!; at++) {
        allLow += LOG_LOW[odds[at]!]!;
        allHigh += LOG_HIGH[odds[at]!]!;
      }
      meanLogits[page] = (allLow - allHigh) / rows;
      const gap = Math.min(SOFTPLUS.length - 1, Math.abs(allLow - allHigh) * ODDS_PER_LOGIT + 0.5) | 0;
      const surprise = rows === 1 ? 0 : -Math.max(allLow, allHigh) - SOFTPLUS[gap]!;
      const weight = rows > mostRoom ? CERTAIN_WEIGHT : 1;
      mixedKeys[page] = surprise < LEAST_MIXING ? 0 : weight * (surprise / this.draw(EXPONENTIAL) + page * 1e-15);
      mostMixed += Math.min(1, MAX_MIXING * surprise);
    }
    return mostMixed;
  }

  /** A page that is to hold both sides gets -Infinity. */
  private drawLogits(pages: number, leastMixed: number): void {
    const { logits, mixedKeys, meanLogits } = this;
    for (let page = 0; page < pages; page++)
      logits[page] = meanLogits[page]! + this.draw(LOGISTIC) + UNLESS_MIXED[+(mixedKeys[page]! >= leastMixed)]!;
  }

  /** Favours fuller or emptier pages until those chosen hold the rows that they should. Returns the least `lowKeys` chosen. */
  private chooseLowPages(pages: number, { lowPages, lowPageRows }: PageCounts): number {
    let least = Infinity;
    let tilt = 0;
    for (let round = 0; round < SIZE_ROUNDS; round++) {
      this.setLowKeys(pages, tilt);
      least = leastOfTop(this.lowKeys, 0, pages, lowPages, this.scratch);
      const lacking = lowPageRows - this.rowsOnLowPages(pages, least);
      if (Math.abs(lacking) <= SIZE_TOLERANCE * lowPageRows) break;
      tilt += (Math.sign(lacking) * FIRST_TILT) / 2 ** round;
    }
    return least;
  }

  private setLowKeys(pages: number, tilt: number): void {
    const { lowKeys, logits, starts } = this;
    for (let page = 0; page < pages; page++) {
      const rows = Math.min(LOG_ROWS.length - 1, starts[page + 1]! - starts[page]!);
      lowKeys[page] = logits[page]! + page * 1e-12 + tilt * LOG_ROWS[rows]!;
    }
  }

  private rowsOnLowPages(pages: number, least: number): number {
    const { lowKeys, starts } = this;
    let rows = 0;
    for (let page = 0; page < pages; page++) rows += +(lowKeys[page]! >= least) * (starts[page + 1]! - starts[page]!);
    return rows;
  }

  /** Without `leastLow`, no page is given to a side, and each goes by its odds. */
  private scorePages(
    pages: number,
    dividing: Dividing,
    leastLow: number | undefined,
    pageNoise: number,
    goesByPage: boolean,
  ): void {
    const { starts, lowKeys, logits, meanLogits } = this;
    const overall = Math.log((dividing.cut - dividing.from) / (dividing.to - dividing.cut));
    const weight = leastLow === undefined ? 0 : PAGE_WEIGHT;
    const least = leastLow ?? 0;
    for (let page = 0; page < pages; page++) {
      const logit = logits[page]!;
      const chosen = 2 * +(lowKeys[page]! >= least) - 1;
      const side = chosen * weight * +(chosen * (overall - meanLogits[page]!) <= MAX_CONTRARY_LOGIT);
      if (logit === -Infinity)
        this.scoreMixed(starts[page]!, starts[page + 1]!, pageNoise * this.draw(LOGISTIC), dividing);
      else this.scoreWhole(starts[page]!, starts[page + 1]!, side + logit, goesByPage);
    }
  }

  /** A row that is certain to go to the other side still does, unless the page must stay whole. */
  private scoreWhole(start: number, end: number, score: number, staysWhole: boolean): void {
    const { odds, scores } = this;
    let sum = 0;
    for (let at = start; at < end; at++) sum += scores[at] = score + CERTAINTY[odds[at]!]!;
    if (staysWhole) for (let at = start; at < end; at++) scores[at] = sum / (end - start);
  }

  /** The page's likeliest row goes to the lower side, and its least likely to the upper. */
  private scoreMixed(start: number, end: number, noise: number, { pageRoom }: Dividing): void {
    const { odds, scores } = this;
    let best = start;
    let worst = end - 1;
    for (let at = start; at < end; at++)
      scores[at] = LOGIT[odds[at]!]! + CERTAINTY[odds[at]!]! + noise + this.draw(LOGISTIC);
    if (pageRoom && end - start > Math.min(...pageRoom) + 1) return this.keepWithin(start, end, pageRoom);
    for (let at = start; at < end; at++) {
      if (scores[at]! > scores[best]!) best = at;
      if (scores[at]! < scores[worst]!) worst = at;
    }
    scores[best]! += 2 * PAGE_WEIGHT;
    scores[worst]! -= 2 * PAGE_WEIGHT;
  }

  /** The rows that one side has no room for go to the other. */
  private keepWithin(start: number, end: number, [lowRoom, highRoom]: [number, number]): void {
    const { scores, scratch } = this;
    const rows = end - start;
    const stretch = Math.max(1, rows / (lowRoom + highRoom));
    const leastLow = leastOfTop(scores, start, end, Math.max(1, Math.floor(rows - stretch * highRoom)), scratch);
    const leastFree = leastOfTop(scores, start, end, Math.min(rows - 1, Math.ceil(stretch * lowRoom)), scratch);
    for (let at = start; at < end; at++)
      scores[at]! += 2 * PAGE_WEIGHT * (Number(scores[at]! >= leastLow) - Number(scores[at]! < leastFree));
  }

  /** Shifts each group's scores so that those from 0 up fill its quota. */
  private shiftByGroup({ from, to }: Dividing, { groups, present, rows: sizes, lowRows }: Quotas): void {
    const {
      ends,
      leasts,
      scores: grouped,
    } = (this.groups ??= {
      ends: new Uint32Array(sizes.length),
      leasts: new Float64Array(sizes.length),
      scores: new Float64Array(this.scores.length),
    });
    present.reduce((start, group) => (ends[group] = start) + sizes[group]!, 0);
    copyByGroup(this.scores, from, to, groups, ends, grouped);
    present.forEach((group) => {
      const least = leastOfTop(grouped, ends[group]! - sizes[group]!, ends[group]!, lowRows[group]!, this.scratch);
      leasts[group] = Math.min(Number.MAX_VALUE, least);
    });
    subtractByGroup(this.scores, from, to, groups, leasts);
  }

  /** Moves the lower side to the front, and the rest to `upper`. Of the rows that score just `least`, `ties` are low. */
  private keepHighest(from: number, to: number, least: number, ties: number): void {
    const { rows, pages, scores, upper } = this;
    for (let at = from, low = from, tied = 0; at < to; at++) {
      const isTie = +(scores[at] === least);
      const isLow = +(scores[at]! > least) | (isTie & +(tied < ties));
      rows[low] = upper[2 * (at - low)] = rows[at]!;
      pages[low] = upper[2 * (at - low) + 1] = pages[at]!;
      low += isLow;
      tied += isTie;
    }
  }

  /** The same by Knuth's selection sampling: each row is low with the chance that is left for it. */
  private keepAtRandom(from: number, cut: number, to: number, seed: number): void {
    const { rows, pages, upper } = this;
    for (let at = from, low = from; at < to; at++) {
      rows[low] = upper[2 * (at - low)] = rows[at]!;
      pages[low] = upper[2 * (at - low) + 1] = pages[at]!;
      low += +((mix(seed, at) / 2 ** 32) * (to - at) < cut - low);
    }
  }

  private appendUpper(cut: number, to: number): void {
    const { rows, pages, upper } = this;
    for (let at = cut, high = 0; at < to; at++, high += 2) {
      rows[at] = upper[high]!;
      pages[at] = upper[high + 1]!;
    }
  }

  private draw(quantiles: Float64Array): number {
    return quantiles[mix(this.seed, (this.draws = (this.draws + 1) | 0)) >>> (32 - NOISE_BITS)]!;
  }
}

function copyByGroup(
  scores: Float64Array,
  from: number,
  to: number,
  groups: Uint32Array,
  ends: Uint32Array,
  into: Float64Array,
): void {
  for (let at = from; at < to; at++) into[ends[groups[at]!]!++] = scores[at]! -= at * TIE_BREAK;
}

function subtractByGroup(
  scores: Float64Array,
  from: number,
  to: number,
  groups: Uint32Array,
  amounts: Float64Array,
): void {
  for (let at = from; at < to; at++) scores[at]! -= amounts[groups[at]!]!;
}
