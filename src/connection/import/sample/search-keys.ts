/** Describes the sampled keys of a GIN, GiST or SP-GiST index: their common elements, or the cells that they lie in. */
import { storedPlace, type StoredKey, type StoredPlace } from "../../../sources/snapshot/search-format";
import { isNotable, placeOf, stretchesOf, type Place } from "../../../data/search/occurrence";
import type { ElementKind } from "../../../expression/search/element-query";
import { elementsOf } from "../../../expression/search/elements";
import { LEAST_ELEMENT_ROWS } from "../hiding";
import { fingerprint } from "../../../data/hidden/values";
import { TEXT } from "../../../types/types";
import { estimateDistinct } from "../../../data/layout/sample";
import type { DataType } from "../../../expression/expression";
import { extentOf } from "../../../types/extent";
import { splitIntoCells } from "../../../data/search/cells";

export interface KeySample {
  /** By row, in heap order. */
  values: readonly (string | null)[];
  pages: Uint32Array;
  /** By sampled page, where it lies in the heap, as a share. */
  starts: readonly number[];
  tableRows: number;
  /** By row, its place in the order of the primary key, as a share. Absent unless that is one number. */
  ranks?: readonly number[];
}

export interface Describing {
  /** The most elements that a list may have. A cell takes the room of several. */
  mostListed: number;
  /** Absent if the user has asked for the values. */
  salt?: string;
}

/** Fewer rows than this may lie close by chance. */
const LEAST_PLACED_ROWS = 32;
/** By chance, the gap before the first of some rows is this many times the mean gap once in 3,000 times. */
const NOTABLE_GAPS = 8;

/** The place of some rows in the key's order, as if the heap were in that order. Undefined if they are all along it. */
function placeByKey(ranks: readonly number[], pageCount: number): Place | undefined {
  const sorted = ranks.toSorted((a, b) => a - b);
  const [from, to] = [sorted[0]!, sorted.at(-1)!];
  if (Math.max(from, 1 - to) * ranks.length < NOTABLE_GAPS) return undefined;
  const pages = sorted.map((rank) => Math.floor(rank * pageCount));
  return { ...placeOf(pages, []), from, to };
}

export function describeElements(
  of: ElementKind,
  { values, pages, starts, tableRows, ranks }: KeySample,
  { mostListed, salt }: Describing,
): StoredKey["elements"][number] {
  const rowsWith = new Map<string, number[]>();
  for (const [row, value] of values.entries())
    for (const element of elementsOf(of, value)) if (!rowsWith.get(element)?.push(row)) rowsWith.set(element, [row]);
  const all = [...rowsWith]
    .map(([element, found]) => ({ element, found }))
    .sort((a, b) => b.found.length - a.found.length);
  const leastRows = Math.max(LEAST_ELEMENT_ROWS, (all[mostListed]?.found.length ?? 0) + 1);
  const common = all
    .filter(({ found }) => found.length >= leastRows)
    .map(({ element, found }) => ({ text: salt === undefined ? element : fingerprint(salt, TEXT, element), found }))
    .sort((a, b) => b.found.length - a.found.length || (a.text < b.text ? -1 : 1));
  const total = (weight: (element: string) => number): number =>
    all.reduce((sum, { element, found }) => sum + weight(element) * found.length, 0);
  const places: Record<string, StoredPlace> = {};
  const keyPlaces: typeof places = {};
  for (const [at, { found }] of common.filter((each) => each.found.length >= LEAST_PLACED_ROWS).entries()) {
    const byKey =
      ranks &&
      placeByKey(
        found.map((row) => ranks[row]!),
        starts.length,
      );
    const place =
      byKey ??
      placeOf(
        found.map((row) => pages[row]!),
        starts,
      );
    if (byKey ?? isNotable(place)) (byKey ? keyPlaces : places)[at] = storedPlace(place);
  }
  const occurrences = total(() => 1);
  return {
    of,
    perRow: Number((occurrences / values.length).toPrecision(4)),
    elementBytes: Math.round(total(({ length }) => length) / Math.max(1, occurrences)),
    distinct: Math.round(
      estimateDistinct(
        all.map(({ found }) => found.length),
        (occurrences * tableRows) / values.length,
      ),
    ),
    listed: common.map(({ text }) => text),
    salt,
    counts: common.map(({ found }) => found.length),
    unlistedRows: leastRows - 1,
    places,
    keyPlaces,
  };
}

/** No cell is of fewer rows than half of this. */
const CELL_ROWS = 64;
const ELEMENTS_PER_CELL = 10;
/** A cell's edges are moved outwards to steps of at least this share of its own width, and this share of all the cells'. */
const OWN_STEP = 1 / 8;
const WHOLE_STEP = 1 / 1024;

/** Undefined for so few rows that a cell would tell of single ones. */
export function describeCells(
  type: DataType,
  { values, pages, starts }: KeySample,
  { mostListed }: Describing,
): StoredKey["cells"] {
  const items = values.flatMap((value, row) =>
    [extentOf(type, value) ?? []].filter(({ length }) => length > 0).map((extent) => ({ extent, page: pages[row]! })),
  );
  if (items.length < CELL_ROWS) return undefined;
  const cells = splitIntoCells(items, Math.max(CELL_ROWS, Math.ceil((items.length * ELEMENTS_PER_CELL) / mostListed)));
  const finite = (numbers: number[]): number[] => numbers.filter(Number.isFinite);
  const widthOf = (edges: number[]): number => Math.max(0, Math.max(...finite(edges)) - Math.min(...finite(edges)));
  const wholeWidths = cells[0]!.bounds.map((_, at) => widthOf(cells.flatMap(({ bounds }) => bounds[at]!)));
  return cells.map(({ bounds, items: inside }) => {
    const edges = bounds.flatMap(([least, greatest], at) => {
      const width =
        Math.max(OWN_STEP * widthOf([least, greatest]), WHOLE_STEP * wholeWidths[at]!) || Math.abs(least) * OWN_STEP;
      const step = Number.isFinite(width) && width > 0 ? 2 ** Math.ceil(Math.log2(width)) : 1;
      return [Math.floor(least / step) * step, (Math.floor(greatest / step) + 1) * step].map((edge) =>
        Number.isFinite(edge) ? edge : null,
      );
    });
    const stretches = stretchesOf(
      inside.map(({ page }) => page).sort((a, b) => a - b),
      starts,
    );
    return [edges, stretches.map(({ rows, place }) => [rows, storedPlace(place)])];
  });
}
