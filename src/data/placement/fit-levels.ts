/** Measures the splits that are not described one by one, and averages those of about the same size. */
import quickselect from "quickselect";
import { mix } from "../../common/random";
import type { SampledColumn, SampledRows } from "./sampled-rows";
import { levelOf, mixingChance, PLACE, type Direction, type Level, type Placement } from "./placement";

/** A level with fewer rows than this takes the figures of the next. */
const LEAST_LEVEL_ROWS = 200;
/** A feature is followed if it orders this share of pairs of rows rightly, and has half the errors of heap order. */
const FOLLOWED_PAIRS = 0.9;
const TRIED_PAIRS = 20_000;
const TRIED_ROWS = 60_000;
const LEAST_PARTS = 64;
/** Where chance would mix no more pages than order does, the count tells nothing. */
const LEAST_MIXED_PAGES = 1;

/** Sums over a level's splits. A row is misplaced if it is on the other side than heap order would put it. */
interface Tally {
  rows: number;
  /** The misplaced rows, in all and far from the turn. Each has the count that chance would give beside it. */
  misplaced: [seen: number, byChance: number];
  misplacedFar: [seen: number, byChance: number];
  /** Both less those that the rows would have if they were in order. */
  mixedPages: [seen: number, byChance: number];
}

/** `parts` are the rows below each typical split, in heap order. */
export function fitTypical(
  parts: readonly Uint32Array[],
  column: SampledColumn,
  features: readonly SampledColumn[],
  sample: SampledRows,
): Omit<Placement, "root"> {
  const follows = followedFeature(parts, column, features);
  return follows ? { follows, levels: [] } : { levels: fitLevels(parts, column, sample) };
}

function followedFeature(
  parts: readonly Uint32Array[],
  { codes }: SampledColumn,
  features: readonly SampledColumn[],
): Direction | undefined {
  const share = TRIED_PAIRS / parts.reduce((sum, rows) => sum + rows.length, 0);
  const directions = [{ feature: PLACE, descending: false }].concat(
    features.flatMap((_, at) => [false, true].map((descending) => ({ feature: at + 1, descending }))),
  );
  const errors = directions.map(() => 0);
  let pairs = 0;
  for (const rows of parts)
    for (let draw = 0; draw < share * rows.length; draw++) {
      const [a, b] = [1, 2].map((seed) => rows[mix(seed, draw) % rows.length]!) as [number, number];
      if (codes[a] === codes[b]) continue;
      pairs += 1;
      for (const [at, { feature, descending }] of directions.entries()) {
        const other = features[feature - 1]?.codes;
        const difference = other ? (other[b]! - other[a]!) * (descending ? -1 : 1) : 0;
        if ((difference || b - a) > 0 !== codes[b]! > codes[a]!) errors[at]! += 1;
      }
    }
  const least = Math.min(...errors);
  return least < errors[PLACE]! / 2 && least < (1 - FOLLOWED_PAIRS) * pairs
    ? directions[errors.indexOf(least)]
    : undefined;
}

function fitLevels(parts: readonly Uint32Array[], { codes }: SampledColumn, sample: SampledRows): Level[] {
  const { pages, weights, zones } = sample;
  const tallies: Tally[] = [];
  const scratch = new Uint32Array(codes.length);

  function measure(rows: Uint32Array): void {
    const count = rows.length;
    const [first, last] = [pages[rows[0]!]!, pages[rows[count - 1]!]!];
    if (count < 2 || first === last) return;
    for (let at = 0; at < count; at++) scratch[at] = codes[rows[at]!]!;
    quickselect(scratch as unknown as number[], count >> 1, 0, count - 1);
    const median = scratch[count >> 1]!;
    let [below, upTo] = [0, 0];
    for (let at = 0; at < count; at++) {
      if (scratch[at]! < median) below++;
      if (scratch[at]! <= median) upTo++;
    }
    const [low, limit] = count - 2 * below <= 2 * upTo - count ? [below, median] : [upTo, median + 1];
    if (low === 0 || low === count) return;

    // Within one stretch of sampled blocks no row is missing. Across several, each stands for those that were not read.
    const level = levelOf(zones[first] === zones[last] ? count : Math.max(2, count * weights[first]!));
    const tally = (tallies[level] ??= { rows: 0, misplaced: [0, 0], misplacedFar: [0, 0], mixedPages: [0, 0] });
    const share = low / count;
    tally.rows += count;
    const inOrder = Number(pages[rows[low - 1]!] === pages[rows[low]!]);
    add(tally.mixedPages, -inOrder, -inOrder);
    let [lows, highs] = [0, 0];
    for (let at = 0; at < count;) {
      const start = at;
      const lowsBefore = lows;
      for (const page = pages[rows[at]!]; at < count && pages[rows[at]!] === page; at++) {
        const isLow = codes[rows[at]!]! < limit;
        const isEarly = at < low;
        const isFar = isEarly ? at < low / 2 : at >= Math.floor((low + count) / 2);
        const seen = Number(isLow !== isEarly);
        const byChance = isEarly ? 1 - share : share;
        add(tally.misplaced, seen, byChance);
        if (isFar) add(tally.misplacedFar, seen, byChance);
        if (isLow) rows[lows++] = rows[at]!;
        else scratch[highs++] = rows[at]!;
      }
      if (at - start > 1)
        add(
          tally.mixedPages,
          Number(lows > lowsBefore && lows - lowsBefore < at - start),
          mixingChance(at - start, share),
        );
    }
    rows.set(scratch.subarray(0, highs), lows);
    measure(rows.subarray(0, low));
    measure(rows.subarray(low));
  }
  // Every part is measured in a small table, and evenly spread ones in a large.
  const stride = Math.max(1, Math.min(Math.floor(parts.length / LEAST_PARTS), Math.floor(codes.length / TRIED_ROWS)));
  parts.filter((_, at) => mix(3, at) % stride === 0).forEach(measure);

  const enough = Math.min(LEAST_LEVEL_ROWS, Math.max(0, ...tallies.flatMap(({ rows }) => rows)));
  const isTelling = (tally: Tally | undefined): boolean => tally !== undefined && tally.rows >= enough;
  return Array.from({ length: tallies.findLastIndex(isTelling) + 1 }, (_, at) =>
    levelFrom(tallies.slice(at).find(isTelling)!),
  );
}

function add(sums: [number, number], seen: number, byChance: number): void {
  sums[0] += seen;
  sums[1] += byChance;
}

function levelFrom({ misplaced, misplacedFar, mixedPages }: Tally): Level {
  const [orderOfAll, order] = [misplaced, misplacedFar].map(([seen, byChance]) =>
    Math.max(-1, 1 - seen / byChance),
  ) as [number, number];
  // An overlap of w misplaces w / 4 of the rows, where chance misplaces half.
  const overlap = order === 0 ? 0 : Math.max(0, Math.min(1, 2 * (1 - orderOfAll / order)));
  return { order, overlap, mixing: mixedPages[1] < LEAST_MIXED_PAGES ? 0 : mixedPages[0] / mixedPages[1] };
}
