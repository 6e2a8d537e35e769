/** What pg_stats tells of the elements of an array or a tsvector, and of the bounds of ranges. It says nothing of where they lie. */
import { splitArray } from "../../types/array-literal";
import { fingerprint } from "../../data/hidden/values";
import { TEXT } from "../../types/types";
import type { ColumnStatistics } from "../../schema/catalog";
import { Heap } from "../../data/heap/heap";
import { listedElements, type Elements } from "../../data/search/elements";
import { SAMPLE_ROWS } from "../analyze";
import type { DataType } from "../../expression/expression";
import type { Cell } from "../../data/search/cells";
import { extentKind, extentOf, type Extent } from "../../types/extent";
import type { Region } from "../../expression/search/regions";

type Arguments = ReadonlyMap<string, string>;

interface CommonElements {
  listed: string[];
  frequencies: number[];
  spell?: (key: string) => string;
}

/** The frequencies are followed by the least and the greatest of them, and for an array that of NULL. */
function commonElements(given: Arguments): CommonElements | undefined {
  const isHidden = given.has("most_common_elem_fingerprints");
  const listOf = (name: string): string[] => splitArray(given.get(name) ?? "{}").map(String);
  const listed = listOf(isHidden ? "most_common_elem_fingerprints" : "most_common_elems");
  const frequencies = listOf("most_common_elem_freqs").slice(0, listed.length).map(Number);
  if (listed.length === 0 || frequencies.length < listed.length || !frequencies.every((each) => each > 0 && each <= 1))
    return undefined;
  return { listed, frequencies, ...(isHidden && { spell: (key) => fingerprint(given.get("salt") ?? "", TEXT, key) }) };
}

export function elementStatistics(given: Arguments): ColumnStatistics["elements"] {
  const common = commonElements(given);
  if (!common) return undefined;
  const { listed, frequencies, spell } = common;
  const byKey = new Map(listed.map((key, at) => [key, frequencies[at]!]));
  return {
    frequencyOf: (key) => byKey.get(spell?.(key) ?? key),
    leastFrequency: Math.min(...frequencies),
    keys: spell ? [] : listed,
  };
}

/** The elements that are not listed are taken to be as many again, each half as common as the rarest that is. */
export function elementsFromStatistics(given: Arguments, heap: Heap): Elements | undefined {
  const common = commonElements(given);
  if (!common) return undefined;
  const order = [...common.listed.keys()].sort((a, b) => common.frequencies[b]! - common.frequencies[a]!);
  const present = heap.rows * (1 - Number(given.get("null_frac") ?? 0));
  const counts = order.map((at) => common.frequencies[at]! * present);
  const unlistedRows = counts.at(-1)!;
  const occurrences = counts.reduce((sum, count) => sum + count, (order.length * unlistedRows) / 2);
  const perRow = occurrences / Math.max(1, heap.rows);
  return listedElements(heap, {
    listed: order.map((at) => common.listed[at]!),
    counts,
    spell: common.spell,
    sampledShare: Math.min(1, SAMPLE_ROWS / Math.max(1, heap.rows)),
    unlistedRows,
    perRow,
    elementBytes: Math.min(Number(given.get("avg_width") ?? 0) / perRow, TYPICAL_ELEMENT_BYTES),
    distinct: 2 * order.length,
  });
}

/** A word, or a tag. */
const TYPICAL_ELEMENT_BYTES = 8;

/** The histogram of a range has the lower and the upper bounds, each sorted on their own. A network's is of its values. */
export function cellsFromStatistics(type: DataType, given: Arguments, heap: Heap): Cell[] | undefined {
  const listOf = (name: string): (string | null)[] => splitArray(given.get(name) ?? "{}");
  const extentsOf = (name: string): Extent[] =>
    listOf(name)
      .map((text) => extentOf(type, text))
      .filter((extent) => extent !== undefined);
  const bounds = extentsOf(extentKind(type) === "range" ? "range_bounds_histogram" : "histogram_bounds");
  if (bounds.length < 2) return undefined;
  const frequencies = listOf("most_common_freqs").map(Number);
  const common = extentsOf("most_common_vals").map((extent, at): Cell => ({
    bounds: extent.map((each) => [each, each]),
    rows: frequencies[at]! * heap.rows,
  }));
  const absent = Number(given.get("null_frac") ?? 0) + Number(given.get("range_empty_frac") ?? 0);
  const rows = common.reduce((left, cell) => left - cell.rows, heap.rows * (1 - absent)) / (bounds.length - 1);
  const between = (a: Extent, b: Extent): Region =>
    a.map((each, at) => [Math.min(each, b[at]!), Math.max(each, b[at]!)]);
  return [...common, ...bounds.slice(1).map((next, at) => ({ bounds: between(bounds[at]!, next), rows }))];
}
