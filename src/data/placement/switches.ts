/**
 * How often an index scan changes its heap page within a range of values. The splits put a range on the right pages, but
 * say little of the order among neighbouring values, which decides the scan's buffer accesses. So the share of steps
 * that change page is measured, and neighbours are regrouped until it holds. No row leaves its bucket.
 */
import { groupBy } from "../../common/group-by";
import { sortBetween } from "../layout/sort";
import { uniform } from "../../common/random";
import { countWork } from "../../common/work";
import { shuffle, startsOf } from "../layout/permutation";
import type { SampledColumn } from "./sampled-rows";
import { bucketAt, type Buckets } from "./placement";

/** Fewer steps tell too little. */
const LEAST_STEPS = 200;
const TOLERANCE = 0.01;
const STRAY_SHARE = 0.002;
/** The values that are regrouped together, tried in turn. */
const WINDOW_VALUES = [4, 16, 64, 256, 1024];
/** Where values are unique, this many rows from across a window are put in a row. */
const LEAST_PILE_ROWS = 4;

/** Of the steps from one sampled row to the next in the column's order, within its ranges. `pages` is by row. */
export function switchShare({ buckets, codes, ranks }: SampledColumn, pages: Uint32Array): number | undefined {
  const counts = new Uint32Array(codes.reduce((most, code) => Math.max(most, code), 0) + 1);
  for (const code of codes) counts[code]! += 1;
  const next = startsOf([...counts]);
  const rows = new Uint32Array(codes.length);
  codes.forEach((code, row) => (rows[next[code]!++] = row));
  let [steps, switches, before] = [0, 0, -1];
  rows.forEach((row, at) => {
    const bucket = bucketAt(buckets, ranks[row]!);
    if (bucket === before && buckets.distinct[bucket]! > 1) {
      steps += 1;
      switches += Number(pages[row] !== pages[rows[at - 1]!]);
    }
    before = bucket;
  });
  return steps < LEAST_STEPS ? undefined : Number((switches / steps).toPrecision(3));
}

/** Whether values repeat, but hardly ever on one page, as where they come in cycles. `pages` is by row. */
export function isOncePerPage({ codes }: SampledColumn, pages: Uint32Array): boolean {
  const lastPages = new Int32Array(codes.reduce((most, code) => Math.max(most, code), 0) + 1).fill(-1);
  let [repeats, onOnePage] = [0, 0];
  codes.forEach((code, row) => {
    repeats += Number(lastPages[code]! >= 0);
    onOnePage += Number(lastPages[code] === pages[row]);
    lastPages[code] = pages[row]!;
  });
  return repeats >= LEAST_STEPS && onOnePage <= STRAY_SHARE * repeats;
}

/** The ranks of a bucket. Its first value begins `lead` ranks before it. */
interface Range {
  from: number;
  to: number;
  valueRows: number;
  lead: number;
}

/** Changes `rows`, the row of each rank. */
export function matchSwitches(
  rows: Uint32Array,
  { starts, distinct }: Buckets,
  { pages, scale }: { pages: Uint32Array; scale: number },
  share: number,
): Uint32Array {
  const ranges = distinct.flatMap((count, at): Range | [] => {
    const [from, to] = [starts[at]!, starts[at + 1]!];
    const valueRows = Math.max(1, (scale * (to - from)) / count);
    // Once zones are repeated, a value may begin at any rank.
    const lead = scale === 1 ? 0 : Math.floor(uniform(scale, at) * valueRows);
    return count > 1 && to - from > 1 ? { from, to, valueRows, lead } : [];
  });
  const own = new Uint32Array(Math.max(0, ...ranges.map(({ from, to }) => to - from)));
  /** Over some values of a range. An index keeps the rows of each in heap order. */
  const switchesIn = (range: Range, first: number, end: number): number => {
    const from = startOf(range, first);
    const length = startOf(range, end) - from;
    countWork(length);
    for (let value = first, at = 0; at < length; value++) {
      const stop = range.valueRows > 1 ? startOf(range, value + 1) - from : length;
      const start = at;
      for (; at < stop; at++) own[at] = pages[rows[from + at]!]!;
      if (range.valueRows > 1) sortBetween(own, start, stop);
    }
    let count = 0;
    for (let at = 1; at < length; at++) count += +(own[at] !== own[at - 1]);
    return count;
  };
  const wanted = share * ranges.reduce((sum, { from, to }) => sum + to - from - 1, 0);
  let excess = ranges.reduce((sum, range) => sum + switchesIn(range, 0, valuesIn(range)), -wanted);
  const sign = Math.sign(excess);
  for (const size of WINDOW_VALUES) {
    if (sign * excess <= TOLERANCE * wanted) break;
    const firsts = startsOf(ranges.map((range) => Math.ceil(valuesIn(range) / size)));
    for (let turn = 0; turn < firsts.at(-1)! && sign * excess > 0; turn++) {
      const window = shuffle(size, firsts.at(-1)!, turn, 1);
      const at = bucketAt({ starts: firsts }, window);
      const [range, first] = [ranges[at]!, (window - firsts[at]!) * size];
      const end = Math.min(valuesIn(range), first + size);
      const from = startOf(range, first);
      const [old, before] = [rows.slice(from, startOf(range, end)), switchesIn(range, first - 1, end + 1)];
      if (sign < 0) rows.set(dealt(old, Math.max(LEAST_PILE_ROWS, range.valueRows)), from);
      else rows.set(range.valueRows > 1 ? old.toSorted() : gathered(old, pages), from);
      const change = switchesIn(range, first - 1, end + 1) - before;
      if (sign * change < 0) excess += change;
      else rows.set(old, from);
    }
  }
  return rows;
}

function valuesIn({ from, to, valueRows, lead }: Range): number {
  return Math.ceil((to - from + lead) / valueRows - 1e-6);
}

function startOf({ from, to, valueRows, lead }: Range, value: number): number {
  return Math.max(from, Math.min(to, from - lead + Math.ceil(value * valueRows - 1e-6)));
}

/** Each page's rows together, with the pages in the order in which they first come. */
function gathered(rows: Uint32Array, pages: Uint32Array): number[] {
  const all: number[] = [];
  for (const own of groupBy(rows, (row) => pages[row]).values()) for (const row of own) all.push(row);
  return all;
}

/** The rows in heap order are dealt out like cards, so that each pile takes few of any page. */
function dealt(rows: Uint32Array, pileRows: number): number[] {
  const [sorted, piles] = [rows.toSorted(), Math.max(1, Math.round(rows.length / pileRows))];
  const all: number[] = [];
  for (let pile = 0; pile < piles; pile++) for (let at = pile; at < rows.length; at += piles) all.push(sorted[at]!);
  return all;
}
