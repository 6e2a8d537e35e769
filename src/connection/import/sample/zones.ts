/** Which blocks of a table are read, and the zones that its heap is described in. */
import { startsOf } from "../../../data/layout/permutation";
import { MAX_PLACED_ROWS, type Zone } from "../../../sources/snapshot/sample-format";

/** Consecutive blocks that are read. They stand for `zoneBlocks` of the table's. */
export interface Extent {
  from: number;
  blocks: number;
  zoneBlocks: number;
}

export interface BlockPlan {
  /** The table is described at one part in so many of its size. */
  scale: number;
  extents: Extent[];
  isWhole: boolean;
}

/** As many as ANALYZE reads at the default statistics target. */
export const DEFAULT_TABLE_BLOCKS = 30_000;
/** By default the tables share this many, 800 MB, though each may have the least. */
const DEFAULT_DATABASE_BLOCKS = 100_000;
const LEAST_DEFAULT_BLOCKS = 300;
/** Bounds the importer's memory, at some 20 bytes each. */
const MAX_SAMPLED_VALUES = 24_000_000;
export const MAX_ZONES = 256;
/** Fewer would not show whether a run of values goes on into the next page. */
const LEAST_EXTENT_BLOCKS = 3;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** The limit for each table: what small tables leave of the database's blocks goes to the large ones. */
export function defaultMaxBlocks(tableBlocks: readonly number[]): number {
  let left = DEFAULT_DATABASE_BLOCKS;
  for (const [at, blocks] of tableBlocks.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (tableBlocks.length - at));
    if (blocks > share) return Math.max(LEAST_DEFAULT_BLOCKS, Math.min(DEFAULT_TABLE_BLOCKS, share));
    left -= blocks;
  }
  return DEFAULT_TABLE_BLOCKS;
}

/** An unchanged table gives the same plan. */
export function planBlocks(table: { pages: number; rows: number }, columns: number, maxBlocks: number): BlockPlan {
  const { pages, rows } = table;
  const budget = Math.min(maxBlocks, Math.ceil((pages * MAX_SAMPLED_VALUES) / Math.max(1, rows * (columns + 4))));
  const scale = Math.max(1, Math.ceil(rows / MAX_PLACED_ROWS));
  const isWhole = pages <= budget;
  if (isWhole && scale === 1) return { scale, isWhole, extents: [{ from: 0, blocks: pages, zoneBlocks: pages }] };

  const scaled = Math.floor(pages / scale);
  const count = Math.max(1, Math.min(MAX_ZONES, scaled, isWhole ? Infinity : Math.floor(budget / LEAST_EXTENT_BLOCKS)));
  const length = isWhole ? Infinity : Math.floor(budget / count);
  // The newest rows are asked for most, so the zones halve in size towards the end.
  const halvings = Math.max(
    0,
    Math.min(count >> 3, Math.floor(Math.log2(scaled / count / Math.max(1, length / scale)))),
  );
  const even = count - halvings;
  const starts = [
    ...Array.from({ length: even }, (_, zone) => Math.floor((zone * scaled) / even)),
    ...Array.from({ length: halvings }, (_, step) => scaled - Math.floor(scaled / even / 2 ** (step + 1))),
  ].map((start) => start * scale);
  const extents = starts.map((start, zone) => {
    const zoneBlocks = (starts[zone + 1] ?? pages) - start;
    const blocks = Math.min(length, zoneBlocks);
    const place = zone === count - 1 ? 1 : (zone * GOLDEN_RATIO) % 1;
    return { from: start + Math.floor(place * (zoneBlocks - blocks)), blocks, zoneBlocks };
  });
  return { scale, isWhole, extents };
}

/** What was seen on each sampled page. */
export interface PageFacts {
  rows: Uint16Array;
  isAllVisible: Uint8Array;
}

/** One zone for each extent, at the plan's scale. A table that was read in one piece is cut where its pages change. */
export function zonesOf({ extents, scale }: BlockPlan, pages: PageFacts): Zone[] {
  const [rows, visible] = [pages.rows, pages.isAllVisible].map((each) => startsOf([...each])) as [number[], number[]];
  const zoneOf = (from: number, to: number, blocks: number): Zone => ({
    blocks,
    rows: Math.round(((rows[to]! - rows[from]!) * blocks) / (to - from)),
    allVisibleBlocks: Math.round(((visible[to]! - visible[from]!) * blocks) / (to - from)),
  });
  if (extents.length === 1 && extents[0]!.blocks === extents[0]!.zoneBlocks) {
    const cuts = changePoints([rows, visible]);
    return cuts.slice(1).map((to, at) => zoneOf(cuts[at]!, to, to - cuts[at]!));
  }
  const starts = startsOf(extents.map(({ blocks }) => blocks));
  return extents.map(({ zoneBlocks }, at) => zoneOf(starts[at]!, starts[at + 1]!, Math.floor(zoneBlocks / scale)));
}

/** A cut must explain as much as one page that differs from the rest by half the mean. */
const LEAST_EXPLAINED = 0.25;

/** Binary segmentation of some series, which are given as running sums. Returns the cuts, with both ends. */
function changePoints(series: readonly number[][]): number[] {
  const pages = series[0]!.length - 1;
  const units = [series[0]![pages]! / pages || 1, 1];
  const bestCut = (from: number, to: number): { from: number; at: number; to: number; explained: number } => {
    const best = { from, at: from, to, explained: 0 };
    for (let at = from + 1; at < to; at++) {
      let explained = 0;
      for (const [which, sums] of series.entries()) {
        const step = (sums[at]! - sums[from]!) / (at - from) - (sums[to]! - sums[at]!) / (to - at);
        explained += ((step / units[which]!) ** 2 * (at - from) * (to - at)) / (to - from);
      }
      if (explained > best.explained) Object.assign(best, { at, explained });
    }
    return best;
  };
  const zones = [bestCut(0, pages)];
  while (zones.length < MAX_ZONES) {
    const next = zones.reduce((best, zone) => (zone.explained > best.explained ? zone : best));
    if (next.explained < LEAST_EXPLAINED) break;
    zones.splice(zones.indexOf(next), 1, bestCut(next.from, next.at), bestCut(next.at, next.to));
  }
  return [...zones.map(({ from }) => from), pages];
}
