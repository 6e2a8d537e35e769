/** Where the ranges, networks or shapes of a column lie: a few hundred cells, each a box in the space of their coordinates. */
import type { Region } from "../../expression/search/regions";
import { ANYWHERE, exactlyFound, placedRows, type Found, type Place } from "./occurrence";
import { distanceBetween, extentOf, type Extent } from "../../types/extent";
import { Heap } from "../heap/heap";
import { anyOf } from "./elements";
import type { Column } from "../layout/column";
import { drawRows } from "../layout/sample";

export interface Cell {
  /** For each coordinate of an extent, the least and the greatest in the cell. */
  bounds: Region;
  rows: number;
  /** Absent if that is not known. */
  place?: Place;
}

/** Halves the items along their widest coordinate, as a k-d tree does, until no part has more than `most`. */
export function splitIntoCells<Item extends { extent: Extent }>(
  items: Item[],
  most: number,
): { bounds: Region; items: Item[] }[] {
  if (items.length === 0) return [];
  const bounds = items[0]!.extent.map((_, at): Region[0] =>
    items.reduce(
      ([least, greatest], { extent }) => [Math.min(least, extent[at]!), Math.max(greatest, extent[at]!)],
      [Infinity, -Infinity],
    ),
  );
  const widths = bounds.map(([least, greatest]) => greatest - least || 0);
  if (items.length <= most || Math.max(...widths) === 0) return [{ bounds, items }];
  const widest = widths.indexOf(Math.max(...widths));
  items.sort((a, b) => a.extent[widest]! - b.extent[widest]! || 0);
  return [items.slice(0, items.length >> 1), items.slice(items.length >> 1)].flatMap((half) =>
    splitIntoCells(half, most),
  );
}

/** Within a cell, the extents are taken to be spread evenly. A point's least and greatest coordinates are the same. */
function shareIn({ bounds }: Cell, region: Region): number {
  const shares = bounds.map(([least, greatest], at): [number, number] => {
    const along = (to: number, isEnd: boolean): number => {
      if (to >= greatest && (isEnd || to > least)) return 1;
      return to <= least ? 0 : (to - least) / (greatest - least) || 0.5;
    };
    return [along(region[at]![0], false), along(region[at]![1], true)];
  });
  // An extent's two ends on one axis rise together, so its place along the cell must suit both.
  const axes = bounds.length / 2;
  return shares.slice(0, axes).reduce((share, [from, to], axis) => {
    const [otherFrom, otherTo] = shares[axes + axis]!;
    return share * Math.max(0, Math.min(to, otherTo) - Math.max(from, otherFrom));
  }, 1);
}

/** A cell that the region cuts may have all its rows inside, or none. Errors of several such cells partly cancel. */
export function inRegion(cells: readonly Cell[], region: Region, heap: Heap): Found {
  const met = cells
    .map((cell, seed) => ({ cell, seed, share: shareIn(cell, region) }))
    .filter(({ share }) => share > 0);
  const parts = met.map(({ cell, seed, share }) =>
    exactlyFound(placedRows(heap, share * cell.rows, cell.place ?? ANYWHERE, seed)),
  );
  const { rows } = anyOf(parts, heap.rows);
  const error = Math.hypot(...met.map(({ cell, share }) => cell.rows * Math.sqrt(share * (1 - share))));
  return {
    rows,
    least: Math.max(0, rows.size - error),
    most: rows.size + error,
    isPlaced: cells.every(({ place }) => place),
  };
}

export function rowsInRegion(cells: readonly Cell[], region: Region): number {
  return cells.reduce((sum, cell) => sum + cell.rows * shareIn(cell, region), 0);
}

/** The rows of the cells around an extent, nearest first, up to `count`. */
export function nearestRows(cells: readonly Cell[], to: Extent, heap: Heap, count: number): number[] {
  const middleOf = ({ bounds }: Cell): Extent => bounds.map(([least, greatest]) => (least + greatest) / 2);
  const found = new Set<number>();
  const byDistance = cells.map((cell, seed) => ({ cell, seed, distance: distanceBetween(middleOf(cell), to) }));
  for (const { cell, seed } of byDistance.sort((a, b) => a.distance - b.distance))
    for (const row of found.size < count
      ? placedRows(heap, Math.min(count, cell.rows), cell.place ?? ANYWHERE, seed).list()
      : [])
      found.add(row);
  return [...found];
}

/** As many as a histogram has buckets, from as many rows as make those steady. */
const COMPUTED_CELLS = 100;
const SAMPLED_ROWS = 8192;

/** Of a column whose values can be read. */
export function computedCells({ type, rows, valueAt }: Column): Cell[] {
  const sample = drawRows(rows, SAMPLED_ROWS);
  const items = sample.flatMap((row) =>
    [extentOf(type, valueAt(row)) ?? []].filter(({ length }) => length > 0).map((extent) => ({ extent })),
  );
  return splitIntoCells(items, Math.ceil(sample.length / COMPUTED_CELLS)).map(({ bounds, items: inside }) => ({
    bounds,
    rows: (inside.length * rows) / sample.length,
  }));
}
