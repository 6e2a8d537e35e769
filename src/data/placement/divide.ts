/** Carries out one split: chooses which rows take the lower values, and moves them to the front. */
import quickselect from "quickselect";
import { mix } from "../../common/random";
import type { Quotas } from "./joint";
import { ALWAYS, EVEN, mixingChance, NEVER, ODDS_PER_LOGIT, type Level, type Odds, type PageCounts } from "./placement";

/** The rows at [from, to) are in heap order. Afterwards so are those on either side of `cut`. */
export interface Dividing {
  from: number;
  cut: number;
  to: number;
  quotas?: Quotas;
  /** The most rows of one page that each side can take. */
  pageRoom?: [low: number, high: number];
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
const SIZE_TOLERANCE = 0.05;
/** Of rows with equal scores, the earlier go first. */
const TIE_BREAK = 1e-9;

const LOGIT = Float64Array.from({ length: ALWAYS + 1 }, (_, odds) => (odds - EVEN) / ODDS_PER_LOGIT);
const LOG_LOW = LOGIT.map((logit, odds) => (odds === ALWAYS ? 0 : -Math.log1p(Math.exp(-logit))));
const LOG_HIGH = LOGIT.map((logit, odds) => (odds === NEVER ? 0 : -Math.log1p(Math.exp(logit))));
const CERTAINTY = LOGIT.map((_, odds) => CERTAIN_WEIGHT * (Number(odds === ALWAYS) - Number(odds === NEVER)));

/** Quantiles of the logistic and the exponential distribution, since a lookup is quicker than a logarithm. */
const NOISE_BITS = 12;
const SHARES = Float64Array.from({ length: 2 ** NOISE_BITS }, (_, at) => (at + 0.5) / 2 ** NOISE_BITS);
const LOGISTIC = SHARES.map((share) => Math.log(share / (1 - share)));
const EXPONENTIAL = SHARES.map((share) => -Math.log(share));

export class Divider {
  private draws = 0;
  /** By place in `rows`. */
  private readonly odds: Uint8Array;
  private readonly scores: Float64Array;
  /** By page of the rows that are being divided: its first place, its rows' mean log odds, those with noise, and two keys to choose by. */
  private readonly starts: Uint32Array;
  private readonly meanLogits: Float64Array;
  private readonly logits: Float64Array;
  private readonly mixedKeys: Float64Array;
  private readonly lowKeys: Float64Array;
  private readonly scratch: Float64Array;
  /** By group of the quotas: where its scores end in `scratch`, and the least that goes to the lower side. */
  private groupEnds?: Uint32Array;
  private groupLeasts?: Float64Array;

  constructor(
    private readonly rows: Uint32Array,
    private readonly pageOf: Uint32Array,
    private readonly seed: number,
  ) {
    const pages = Math.min(rows.length, (pageOf.at(-1) ?? 0) + 1);
    this.odds = new Uint8Array(rows.length);
    this.scores = new Float64Array(rows.length);
    this.scratch = new Float64Array(rows.length);
    this.starts = new Uint32Array(pages + 1);
    this.meanLogits = new Float64Array(pages);
    this.logits = new Float64Array(pages);
    this.mixedKeys = new Float64Array(pages);
    this.lowKeys = new Float64Array(pages);
  }

  byScore(dividing: Dividing, scoreOf: (row: number) => number): void {
    for (let at = dividing.from; at < dividing.to; at++) this.scores[at] = scoreOf(this.rows[at]!);
    this.partition(dividing);
  }

  /** First chooses the pages that hold both sides and the side of each other page, and then the rows on the former. */
  byOdds(dividing: Dividing, oddsOf: (row: number, at: number) => Odds, wanted: PageCounts | Level): void {
    const { odds, scores, starts, mixedKeys, lowKeys } = this;
    const counted = "mixing" in wanted ? this.mixedAtLevel(dividing, wanted) : wanted.mixedPages;
    if (counted === "in order") return;
    const { pages, mostMixed } = this.weighPages(dividing, oddsOf);
    const mixedPages = Math.min(counted, Math.ceil(mostMixed));
    const leastMixed = Math.max(Number.MIN_VALUE, this.leastOfTop(mixedKeys, 0, pages, mixedPages));
    for (let page = 0; page < pages; page++)
      this.logits[page] = mixedKeys[page]! >= leastMixed ? -Infinity : this.meanLogits[page]! + this.draw(LOGISTIC);
    const leastLow = "mixing" in wanted ? undefined : this.chooseLowPages(pages, wanted);
    const overall = Math.log((dividing.cut - dividing.from) / (dividing.to - dividing.cut));
    const goesByPage = !dividing.quotas && mixedPages < FEW_MIXED * pages;
    for (let page = 0; page < pages; page++) {
      const start = starts[page]!;
      const end = starts[page + 1]!;
      const logit = this.logits[page]!;
      if (logit === -Infinity)
        this.scoreMixed(start, end, "mixing" in wanted ? 0 : wanted.pageNoise * this.draw(LOGISTIC), dividing);
      else {
        const chosen = leastLow === undefined ? 0 : Math.sign(Number(lowKeys[page]! >= leastLow) - 0.5);
        const side = chosen * (overall - this.meanLogits[page]!) > MAX_CONTRARY_LOGIT ? 0 : chosen * PAGE_WEIGHT;
        for (let at = start; at < end; at++) scores[at] = side + logit + CERTAINTY[odds[at]!]!;
        if (goesByPage) scores.fill(scores.subarray(start, end).reduce((a, b) => a + b) / (end - start), start, end);
      }
    }
    this.partition(dividing);
  }

  /** The highest `mixedKeys` are a sample weighted by how unlikely a page is to be all one side. */
  private weighPages(
    { from, to, quotas, pageRoom }: Dividing,
    oddsOf: (row: number, at: number) => Odds,
  ): { pages: number; mostMixed: number } {
    const { rows, pageOf, odds, starts } = this;
    let [pages, mostMixed] = [0, 0];
    for (let at = from; at < to; pages++) {
      const start = (starts[pages] = at);
      let allLow = 0;
      let allHigh = 0;
      for (const page = pageOf[rows[at]!]; at < to && pageOf[rows[at]!] === page; at++) {
        const own = (odds[at] = (quotas && certainOdds(quotas, rows[at]!)) ?? oddsOf(rows[at]!, at));
        allLow += LOG_LOW[own]!;
        allHigh += LOG_HIGH[own]!;
      }
      const surprise =
        at - start === 1 ? 0 : -Math.max(allLow, allHigh) - Math.log1p(Math.exp(-Math.abs(allLow - allHigh)));
      this.mixedKeys[pages] = surprise < LEAST_MIXING ? 0 : surprise / this.draw(EXPONENTIAL) + this.draws * 1e-15;
      mostMixed += Math.min(1, MAX_MIXING * surprise);
      if (pageRoom && at - start > Math.max(...pageRoom)) this.mixedKeys[pages]! *= CERTAIN_WEIGHT;
      this.meanLogits[pages] = (allLow - allHigh) / (at - start);
    }
    starts[pages] = to;
    return { pages, mostMixed };
  }

  /** Where a level is nearly in order, most of its splits are wholly so. */
  private mixedAtLevel({ from, cut, to }: Dividing, { order, mixing }: Level): number | "in order" {
    const { rows, pageOf } = this;
    const inOrder = Number(pageOf[rows[cut - 1]!] === pageOf[rows[cut]!]);
    let byChance = 0;
    for (let start = from, at = from + 1; at <= to; at++) {
      if (at < to && pageOf[rows[at]!] === pageOf[rows[start]!]) continue;
      if (at - start > 1) byChance += mixingChance(at - start, (cut - from) / (to - from));
      start = at;
    }
    const more = Math.floor(mixing * (byChance - inOrder) + this.draw(SHARES));
    return more <= 0 && order > NEARLY_ORDERED && this.draw(SHARES) < order ? "in order" : inOrder + more;
  }

  /** Favours fuller or emptier pages until those chosen hold the rows that they should. Returns the least `lowKeys` chosen. */
  private chooseLowPages(pages: number, { lowPages, lowPageRows }: PageCounts): number {
    const { lowKeys, logits } = this;
    let least = Infinity;
    for (let [round, tilt, step] = [0, 0, 4]; round < SIZE_ROUNDS; round++, step /= 2) {
      for (let page = 0; page < pages; page++)
        lowKeys[page] = logits[page]! + page * 1e-12 + (tilt === 0 ? 0 : tilt * Math.log(this.rowsOn(page)));
      least = this.leastOfTop(lowKeys, 0, pages, lowPages);
      let rows = 0;
      for (let page = 0; page < pages; page++) if (lowKeys[page]! >= least) rows += this.rowsOn(page);
      if (Math.abs(rows - lowPageRows) <= SIZE_TOLERANCE * lowPageRows) break;
      tilt += rows < lowPageRows ? step : -step;
    }
    return least;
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
    const { scores } = this;
    const rows = end - start;
    const stretch = Math.max(1, rows / (lowRoom + highRoom));
    const leastLow = this.leastOfTop(scores, start, end, Math.max(1, Math.floor(rows - stretch * highRoom)));
    const leastFree = this.leastOfTop(scores, start, end, Math.min(rows - 1, Math.ceil(stretch * lowRoom)));
    for (let at = start; at < end; at++)
      scores[at]! += 2 * PAGE_WEIGHT * (Number(scores[at]! >= leastLow) - Number(scores[at]! < leastFree));
  }

  /** Shifts each group's scores so that those above 0 fill its quota. */
  private shiftByGroup({ from, to }: Dividing, { groups, present, rows: sizes, lowRows }: Quotas): void {
    const { rows, scores, scratch } = this;
    const ends = (this.groupEnds ??= new Uint32Array(sizes.length));
    const leasts = (this.groupLeasts ??= new Float64Array(sizes.length));
    present.reduce((start, group) => (ends[group] = start) + sizes[group]!, 0);
    for (let at = from; at < to; at++) scratch[ends[groups[rows[at]!]!]!++] = scores[at]! -= at * TIE_BREAK;
    for (const group of present) {
      const [end, low] = [ends[group]!, lowRows[group]!];
      if (low > 0) quickselect(scratch as unknown as number[], end - low, end - sizes[group]!, end - 1);
      leasts[group] = low > 0 ? scratch[end - low]! : Number.MAX_VALUE;
    }
    for (let at = from; at < to; at++) scores[at]! -= leasts[groups[rows[at]!]!]!;
  }

  private partition(dividing: Dividing): void {
    const { rows, scores, scratch } = this;
    const { from, cut, to, quotas } = dividing;
    if (quotas) this.shiftByGroup(dividing, quotas);
    const least = this.leastOfTop(scores, from, to, cut - from);
    let ties = cut - from;
    for (let at = from; at < to; at++) if (scores[at]! > least) ties--;
    let [low, high] = [from, 0];
    for (let at = from; at < to; at++)
      if (scores[at]! > least || (scores[at] === least && ties-- > 0)) rows[low++] = rows[at]!;
      else scratch[high++] = rows[at]!;
    for (let at = 0; at < high; at++) rows[low + at] = scratch[at]!;
  }

  /** The least of the `count` greatest keys in [from, to). */
  private leastOfTop(keys: Float64Array, from: number, to: number, count: number): number {
    if (count <= 0 || count > to - from) return count <= 0 ? Infinity : -Number.MAX_VALUE;
    const { scratch } = this;
    for (let at = from; at < to; at++) scratch[at - from] = keys[at]!;
    quickselect(scratch as unknown as number[], to - from - count, 0, to - from - 1);
    return Math.max(-Number.MAX_VALUE, scratch[to - from - count]!);
  }

  private rowsOn(page: number): number {
    return this.starts[page + 1]! - this.starts[page]!;
  }

  private draw(quantiles: Float64Array): number {
    return quantiles[mix(this.seed, this.draws++) >>> (32 - NOISE_BITS)]!;
  }
}

function certainOdds({ groups, rows, lowRows }: Quotas, row: number): Odds | undefined {
  const group = groups[row]!;
  if (lowRows[group] === 0) return NEVER;
  return lowRows[group] === rows[group] ? ALWAYS : undefined;
}
