/** What pg_restore_relation_stats and pg_restore_attribute_stats were given, as numbers and values. */
import { splitArray } from "../../types/array-literal";
import type { DataType } from "../../expression/expression";
import { compareValues } from "../../types/values";
import { Unsupported } from "../../common/unsupported";
import type { ColumnStatistics } from "../../schema/catalog";
import { listedValues } from "../../data/hidden/arguments";
import { elementStatistics } from "./searchable";

/** A call's arguments, by name. They stay text until a query needs the column. */
export type Arguments = ReadonlyMap<string, string>;

/** From pg_class. */
export interface RelationSize {
  pages: number;
  rows: number;
  allVisiblePages: number;
}

/** Undefined for a relation that was never vacuumed or analysed, and for a partitioned one. */
export function relationSize(given: Arguments): RelationSize | undefined {
  const [pages, rows] = [numberOf(given, "relpages", -1), Math.round(numberOf(given, "reltuples", -1))];
  if (pages < 0 || rows < 0 || (pages === 0 && rows > 0)) return undefined;
  return { pages, rows, allVisiblePages: Math.min(pages, Math.max(0, numberOf(given, "relallvisible", 0))) };
}

export function checkNumbers(given: Arguments): void {
  for (const name of ["null_frac", "correlation", "n_distinct", "avg_width"]) numberOf(given, name, 0);
}

export function columnStatistics(type: DataType, given: Arguments): ColumnStatistics {
  const { common, bounds, hidden } = listedValues(type, given);
  const frequencies = splitArray(given.get("most_common_freqs") ?? "{}").map((text) => Math.fround(Number(text)));
  const within = (name: string, least: number, most: number): number =>
    Math.min(most, Math.max(least, numberOf(given, name, 0)));
  return {
    nullFraction: within("null_frac", 0, 1),
    averageWidthBytes: within("avg_width", 0, 8192),
    distinct: within("n_distinct", -1, Infinity),
    correlation: within("correlation", -1, 1),
    mostCommon: common.flatMap((value, at) =>
      value !== undefined && frequencies[at]! > 0 ? [{ value, frequency: Math.min(1, frequencies[at]!) }] : [],
    ),
    // The server's collation may have put text in another order than ours.
    histogram: bounds.filter((value) => value !== undefined).sort(compareValues),
    ...(hidden && { hidden }),
    ...(given.has("most_common_elem_freqs") && { elements: elementStatistics(given) }),
  };
}

/** All but the counts of pages and bytes are float4. */
function numberOf(given: Arguments, name: string, otherwise: number): number {
  const text = given.get(name) ?? "null";
  if (/^null$/i.test(text)) return otherwise;
  const value = /^rel(pages|allvisible)$/.test(name) ? Number(text) : Math.fround(Number(text));
  if (text.trim() === "" || !Number.isFinite(value)) throw new Unsupported(`invalid value "${text}" for ${name}`);
  return value;
}
