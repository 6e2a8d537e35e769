/** Decides which columns of a table are described, in what order, and how much of the snapshot each may take. */
import type { DataType } from "../../../expression/expression";
import { splitArray } from "../../../types/array-literal";
import { enumType } from "../../../types/families/enum";
import { isMoment, typeCategory } from "../../../types/types";
import type { Secrecy } from "../hiding";
import type { ColumnRow, Described } from "../statistics";
import type { PlannedColumn } from "./column";
import type { IndexRow } from "./indexes";

/** Wider text is prose, by which no query finds rows without an index. */
const MAX_FILTER_WIDTH_BYTES = 64;
/** A lookup table is described row by row, since one row of it can decide a join with a far larger table. */
const MAX_LOOKUP_ROWS = 5000;
const REFERRING_TIMES = 10;
const FEW_VALUES = 8;
/** A key, or any column of a lookup table, gets this many times the room of another column. */
const KEY_WEIGHT = 5;

export interface IndexedTable extends Described {
  indexes: IndexRow[];
  /** The tables that its foreign keys reference. */
  references: readonly number[];
}

/**
 * A column comes after those that it may depend on. Unique keys and times are first, since one threshold on them says
 * much. Keys and columns of a few values follow, fewest values first, so that a scan by a key needs few other columns.
 */
export function planColumns(table: IndexedTable, lookupKeys: readonly string[], secrecy: Secrecy): PlannedColumn[] {
  const indexed = new Set(table.indexes.flatMap(({ columns }) => columns));
  const planned = table.attributes.flatMap((attribute): PlannedColumn | [] => {
    const { attname: name, labels, collation, isForeignKey } = attribute;
    const row = table.columns.find((each) => each.attname === name && !each.inherited) ?? {
      ...NO_FIGURES,
      ...attribute,
    };
    const type: DataType = labels
      ? enumType("enum", labels)
      : { name: attribute.type, collation: collation ?? undefined };
    const category = typeCategory(type);
    const isKey = indexed.has(name) || isForeignKey;
    const isShown = secrecy.isShown(row) || category === "enum" || category === "boolean";
    const isNarrow = Number(row.avg_width) <= MAX_FILTER_WIDTH_BYTES;
    const listsAll = lookupKeys.includes(name) || (lookupKeys.length > 0 && isShown && category === "text" && isNarrow);
    const isFreeText =
      ["text", "uuid"].includes(category) && !isKey && !listsAll && (!isNarrow || Number(row.n_distinct) < -0.5);
    const hasOrder = category !== "other" && !isFreeText;
    if (!hasOrder && !(Number(row.null_frac) > 0 && Number(row.null_frac) < 1)) return [];
    const fetch = hasOrder ? (({ text: "text" } as const)[category as string] ?? "value") : "nulls";
    return { name, fetch, type, row, isKey, isShown, listsAll, shownValues: secrecy.listedBounds };
  });
  const placeOf = ({ name, type, row, fetch, isKey }: PlannedColumn): number => {
    const distinct = Number(row.n_distinct) < 0 ? -Number(row.n_distinct) * table.rows : Number(row.n_distinct);
    if (uniqueColumns(table).includes(name)) return -Infinity;
    if (isMoment(type)) return -distinct;
    if (fetch === "nulls") return 2;
    return isKey || distinct <= FEW_VALUES ? distinct : table.rows + distinct;
  };
  return planned.sort((a, b) => placeOf(a) - placeOf(b) || 0);
}

const NO_FIGURES: Omit<ColumnRow, keyof Described["attributes"][number]> = {
  inherited: false,
  null_frac: null,
  avg_width: null,
  n_distinct: null,
  most_common_vals: null,
  most_common_freqs: null,
  histogram_bounds: null,
  correlation: null,
  most_common_elems: null,
  most_common_elem_freqs: null,
};

/** Newer rows are likely to have higher values. */
export function isRising(table: IndexedTable, { name, type }: PlannedColumn): boolean {
  return isMoment(type) || (typeCategory(type) === "integer" && uniqueColumns(table).includes(name));
}

function uniqueColumns({ indexes }: IndexedTable): string[] {
  return indexes.flatMap(({ isUnique, keys }) => (isUnique && keys.length === 1 ? keys : []));
}

/**
 * The keys by which a far larger table refers to a small one: with a foreign key, or with an indexed column that is
 * named after the key or whose common text lies among the key's values.
 */
export function lookupKeysOf(table: IndexedTable, all: readonly IndexedTable[]): string[] {
  if (table.rows <= 0 || table.rows > MAX_LOOKUP_ROWS) return [];
  const larger = all.filter(({ rows }) => rows >= REFERRING_TIMES * table.rows);
  const stem = table.name.replace(/(ie|e)?s$/, "");
  return uniqueColumns(table)
    .filter((name) => {
      const key = table.columns.find(({ attname }) => attname === name);
      return larger.some(
        ({ references, columns, indexes }) =>
          references.includes(table.oid) ||
          columns.some(
            (column) =>
              column.most_common_vals !== null &&
              indexes.some(({ keys }) => keys.includes(column.attname)) &&
              ((column.attname === name && name !== "id") ||
                (column.attname.startsWith(stem) && column.attname.endsWith(name)) ||
                (key !== undefined && sharesText(key, column))),
          ),
      );
    })
    .slice(0, 2);
}

function sharesText(key: ColumnRow, column: ColumnRow): boolean {
  if (![key, column].every(({ type }) => typeCategory({ name: type }) === "text")) return false;
  const values = new Set(
    [column.most_common_vals, column.histogram_bounds].flatMap((list) => splitArray(list ?? "{}")),
  );
  return splitArray(key.histogram_bounds ?? "{}").filter((value) => values.has(value)).length > 1;
}

/** What a wrong description can cost grows with the table, but far more slowly than its size. */
export function weightOf({ pages }: Described, isLookup: boolean, { isKey, fetch }: PlannedColumn): number {
  return ((isKey || isLookup) && fetch !== "nulls" ? KEY_WEIGHT : 1) * Math.log2(1 + pages) ** 2;
}
