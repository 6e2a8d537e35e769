/** Counts how the two sides of a split share the sampled pages. */
import type { SampledRows } from "./sampled-rows";
import type { Sides } from "./fit-rule";
import { mixingChance, type PageCounts } from "./placement";

/** The spread of a standard logistic variable. */
const LOGISTIC_DEVIATION = Math.PI / Math.sqrt(3);
const MAX_CORRELATION = 0.8;
/** Between stretches, one burst of a rare value gives this much. */
const LEAST_CORRELATION = 0.3;

/** `rows` are in heap order. The counts are scaled to the rows that each side has in the table. */
export function countPages(
  rows: Uint32Array,
  isLow: (row: number) => boolean,
  { pages, weights }: SampledRows,
  [lowRows, highRows]: [number, number],
): PageCounts {
  const sums = { pages: 0, low: 0, high: 0, mixedPages: 0, lowPages: 0, lowPageRows: 0 };
  const mixed = new Unevenness();
  for (let at = 0; at < rows.length; sums.pages++) {
    const start = at;
    const page = pages[rows[at]!]!;
    let low = 0;
    for (; at < rows.length && pages[rows[at]!] === page; at++) if (isLow(rows[at]!)) low++;
    const high = at - start - low;
    const weight = weights[page]!;
    sums.low += low * weight;
    sums.high += high * weight;
    if (low === 0) continue;
    if (high > 0) {
      sums.mixedPages += weight;
      mixed.add(low, low + high);
    } else {
      sums.lowPages += weight;
      sums.lowPageRows += low * weight;
    }
  }
  if (sums.low === 0 || sums.high === 0) return byChance(lowRows, highRows, rows.length / sums.pages);
  const [lowFactor, highFactor] = [lowRows / sums.low, highRows / sums.high];
  return {
    mixedPages: Math.round(sums.mixedPages * (lowRows < highRows ? lowFactor : highFactor)),
    lowPages: Math.round(sums.lowPages * lowFactor),
    lowPageRows: Math.round(sums.lowPageRows * lowFactor),
    pageNoise: mixed.noise(),
  };
}

/** Kish's design effect: the rows of one stretch of blocks are alike, so that a thin sample tells less than its size. */
export function designEffectOf(sides: Sides, { pages, zones }: SampledRows): number {
  const [lows, highs] = sides.map((rows) => {
    const counts = new Uint32Array(zones.at(-1)! + 1);
    for (let at = 0; at < rows.length; at++) counts[zones[pages[rows[at]!]!]!]! += 1;
    return counts;
  }) as [Uint32Array, Uint32Array];
  const seen = [...lows.keys()].filter((zone) => lows[zone]! + highs[zone]! > 0);
  const byZone = new Unevenness();
  for (const zone of seen) byZone.add(lows[zone]!, lows[zone]! + highs[zone]!);
  const correlation = byZone.correlation();
  return correlation < LEAST_CORRELATION
    ? 1
    : 1 + ((sides[0].length + sides[1].length) / seen.length - 1) * correlation;
}

/** For a side that the sample missed. */
function byChance(lowRows: number, highRows: number, rowsPerPage: number): PageCounts {
  const [pages, lowShare] = [(lowRows + highRows) / rowsPerPage, lowRows / (lowRows + highRows)];
  const lowPages = Math.round(pages * lowShare ** rowsPerPage);
  const mixedPages = Math.round(pages * mixingChance(rowsPerPage, lowShare));
  return { mixedPages, lowPages, lowPageRows: Math.round(lowPages * rowsPerPage), pageNoise: 0 };
}

/** How much more the lower side's share differs from one group of rows to the next than chance explains. Slow trends are left to the rule. */
class Unevenness {
  private low = 0;
  private rows = 0;
  private lastLow = 0;
  private lastRows = 0;
  private pairs = 0;
  private weight = 0;
  private squares = 0;

  add(low: number, rows: number): void {
    if (this.lastRows > 0) {
      const weight = 1 / (1 / rows + 1 / this.lastRows);
      this.squares += weight * (low / rows - this.lastLow / this.lastRows) ** 2;
      this.weight += 2 * weight;
      this.pairs += 1;
    }
    this.low += this.lastLow = low;
    this.rows += this.lastRows = rows;
  }

  /** The intraclass correlation, by the method of moments. */
  correlation(): number {
    const estimate = (this.squares / this.variance() - this.pairs) / (this.weight - this.pairs);
    return estimate > 0 ? Math.min(MAX_CORRELATION, estimate) : 0;
  }

  /** The scale of a logistic term in the log odds that would give that correlation. */
  noise(): number {
    const correlation = this.correlation();
    return Math.sqrt(Math.log1p(correlation / this.variance())) / (1 - correlation) / LOGISTIC_DEVIATION || 0;
  }

  private variance(): number {
    return (this.low / this.rows) * (1 - this.low / this.rows);
  }
}
