/** Which rows have an element, such as an array's item, a lexeme or a trigram: from the values, or from a list of the common ones. */
import { ANYWHERE, exactlyFound, placedRows, sampledCount, type Found, type Place } from "./occurrence";
import { Heap } from "../heap/heap";
import { lazy, memoize, memoizeLast } from "../../common/lazy";
import { seedOf } from "../../common/random";
import type { Column } from "../layout/column";
import type { ElementKind, ElementQuery } from "../../expression/search/element-query";
import { drawRows, estimateDistinct, tally } from "../layout/sample";
import { elementsOf } from "../../expression/search/elements";
import { RowSet } from "../layout/row-set";
import { IDENTITY } from "../layout/permutation";

export interface Elements {
  /** The mean number in a row, and the mean size of one. */
  perRow: number;
  elementBytes: number;
  distinct: number;
  /** The rows of each common element, most first. */
  commonCounts: readonly number[];
  /** They are read from each row's value, so all that is found is exact. */
  isExact: boolean;
  /** Undefined unless the element is common. */
  common(key: string): Found | undefined;
  rowsWith: (key: string) => Found;
  /** The common elements, where they are not hidden. */
  keys?: readonly string[];
}

/** What a sample or pg_stats tells of the elements. Counts are of the whole table. */
export interface ElementList extends Pick<Elements, "perRow" | "elementBytes" | "distinct"> {
  /** The common elements, most common first, as `spell` writes them. */
  listed: readonly string[];
  counts: readonly number[];
  /** Given if the elements are hidden. */
  spell?: (key: string) => string;
  /** By an element's place in the list. Absent if that is not known. */
  placeOf?: (at: number) => Place;
  /** The share of the rows that was looked at, and the most rows that an element which is not listed may have. */
  sampledShare: number;
  unlistedRows: number;
}

export function listedElements(heap: Heap, list: ElementList): Elements {
  const { listed, counts, spell, placeOf, sampledShare, unlistedRows, perRow, elementBytes, distinct } = list;
  const places = lazy(() => new Map(listed.map((key, at) => [key, at])));
  const common = memoize((key: string) => {
    const at = places().get(spell?.(key) ?? key);
    if (at === undefined) return undefined;
    const rows = placedRows(heap, counts[at]!, placeOf?.(at) ?? ANYWHERE, seedOf(key));
    return sampledCount(rows, sampledShare, placeOf !== undefined);
  });
  // Like any value that a query names, an element that is not listed is taken to exist, unless the list has them all.
  const others = distinct - listed.length;
  const meanRows = others >= 1 ? (perRow * heap.rows - counts.reduce((sum, count) => sum + count, 0)) / others : 0;
  const uncommon = (key: string): Found => ({
    rows: placedRows(heap, Math.max(0, Math.min(meanRows, unlistedRows)), ANYWHERE, seedOf(key)),
    least: 0,
    most: unlistedRows,
    isPlaced: placeOf !== undefined,
  });
  const rowsWith = (key: string): Found => common(key) ?? uncommon(key);
  return {
    perRow,
    elementBytes,
    distinct,
    commonCounts: counts,
    isExact: false,
    common,
    rowsWith,
    ...(!spell && { keys: listed }),
  };
}

/** Enough rows to size an index by. */
const TALLIED_ROWS = 8192;

/** Of a column whose values can be read. */
export function computedElements(column: Column, kind: ElementKind): Elements {
  const sample = drawRows(column.rows, TALLIED_ROWS).map((row) => elementsOf(kind, column.valueAt(row)));
  const all = sample.flat();
  const scale = column.rows / Math.max(1, sample.length);
  const counts = tally(all);
  const listed = [...counts].filter(([, count]) => count > 1 || scale === 1).sort((a, b) => b[1] - a[1]);
  const elementsAt = memoizeLast((row) => elementsOf(kind, column.valueAt(row)));
  const rowsWith = memoize((key: string): Found => {
    const rows = RowSet.all(column.rows).where((row) => elementsAt(row).includes(key));
    // Counting a set takes a pass over the table, so the sample stands in for that.
    const count = (counts.get(key) ?? 0) * scale;
    return { rows, least: count, most: count, isPlaced: true };
  });
  return {
    perRow: all.length / Math.max(1, sample.length),
    elementBytes: all.reduce((sum, key) => sum + key.length, 0) / Math.max(1, all.length),
    distinct: estimateDistinct([...counts.values()], all.length * scale),
    commonCounts: listed.map(([, count]) => count * scale),
    isExact: true,
    common: (key) => ((counts.get(key) ?? 0) > 1 ? rowsWith(key) : undefined),
    rowsWith,
    keys: listed.map(([key]) => key),
  };
}

/** The rows of an element, without a pass over the table. */
export function countOf({ isExact }: Elements, { rows, most }: Found): number {
  return isExact ? most : rows.size;
}

/** The share of all the elements that a hidden prefix may stand for, by the planner's own rule in ts_selfuncs.c. */
const ELEMENTS_PER_PREFIX = 4;

/** The rows whose elements satisfy a query. */
export function satisfying(elements: Elements, query: ElementQuery, tableRows: number): Found {
  const each = (parts: readonly ElementQuery[]): Found[] => parts.map((part) => satisfying(elements, part, tableRows));
  switch (query.kind) {
    case "element":
      return elements.rowsWith(query.key);
    case "prefix": {
      const longer = (elements.keys ?? []).filter((key) => key !== query.key && key.startsWith(query.key));
      const found = anyOf([query.key, ...longer].map(elements.rowsWith), tableRows);
      const others = elements.keys
        ? ELEMENTS_PER_PREFIX * (elements.commonCounts.at(-1) ?? 0)
        : (elements.commonCounts[0] ?? 0);
      return { ...found, most: found.most + others };
    }
    case "or":
      return anyOf(each(query.parts), tableRows);
    case "and":
      return allOf(each(query.parts), tableRows);
    case "not": {
      const { rows, least, most } = satisfying(elements, query.part, tableRows);
      return {
        rows: RowSet.all(tableRows).where((row) => !rows.has(row)),
        least: tableRows - most,
        most: tableRows - least,
        isPlaced: true,
      };
    }
  }
}

export function anyOf(parts: readonly Found[], tableRows: number): Found {
  const [only, another] = parts;
  if (!only) return exactlyFound(RowSet.ranked(tableRows, IDENTITY, [], () => false));
  if (!another) return only;
  const missed = (end: "least" | "most"): number =>
    parts.reduce((share, part) => share * Math.max(0, 1 - part[end] / tableRows), 1);
  return {
    rows: RowSet.union(parts.map(({ rows }) => rows)),
    least: tableRows * (1 - missed("least")),
    most: tableRows * (1 - missed("most")),
    isPlaced: parts.every(({ isPlaced }) => isPlaced),
  };
}

/** As far as the dependence between two columns of a snapshot is off. */
const LESS_TOGETHER = 1.25;

/**
 * The elements are taken to occur independently. Those that are sought together often do so more, so the count may be
 * up to half way, by ratio, to that of the rarest. It may also be a little less, and less again by chance.
 */
export function allOf(parts: readonly Found[], tableRows: number): Found {
  const [only, another] = parts;
  if (!only) return exactlyFound(RowSet.all(tableRows));
  if (!another) return only;
  const independent = (end: "least" | "most"): number =>
    parts.reduce((count, part) => (count * part[end]) / tableRows, tableRows);
  return {
    rows: parts.map(({ rows }) => rows).reduce((all, rows) => all.intersect(rows)),
    least: Math.max(0, independent("least") / LESS_TOGETHER - 2 * Math.sqrt(independent("least"))),
    most: Math.sqrt(Math.max(1, independent("most")) * Math.min(...parts.map(({ most }) => most))),
    isPlaced: parts.every(({ isPlaced }) => isPlaced),
  };
}
