/** The columns that every table has, from heap.c. Only ctid has known values. */
import type { DataType, Expression } from "../expression/expression";
import { typeStorage } from "../types/storage";
import { TID, tidOf } from "../types/families/tid";
import type { ColumnStatistics } from "./catalog";
import type { Heap } from "../data/heap/heap";
import { columnFromRanks, plainTraits, type Column } from "../data/layout/column";
import { IDENTITY } from "../data/layout/permutation";

export const SYSTEM_COLUMNS: ReadonlyMap<string, DataType> = new Map([
  ["ctid", TID],
  ["xmin", { name: "xid" }],
  ["xmax", { name: "xid" }],
  ["cmin", { name: "cid" }],
  ["cmax", { name: "cid" }],
  ["tableoid", { name: "oid" }],
]);

export function isSystemColumn(expression: Expression): boolean {
  return expression.kind === "column" && SYSTEM_COLUMNS.has(expression.name);
}

export function isCtid(expression: Expression): boolean {
  return expression.kind === "column" && expression.name === "ctid";
}

/** A system column has no row in pg_statistic, but get_variable_numdistinct() knows that ctid is unique. */
export function systemStatistics(column: Expression): ColumnStatistics | undefined {
  const none = { nullFraction: 0, mostCommon: [], histogram: [], correlation: 0 };
  return isCtid(column) ? { ...none, averageWidthBytes: typeStorage(TID).lengthBytes, distinct: -1 } : undefined;
}

export function ctidColumn(heap: Heap): Column {
  const tidAt = (row: number): number => {
    const block = heap.blockOf(row);
    return tidOf(block, row - heap.firstRowOf(block) + 1);
  };
  return columnFromRanks(plainTraits(TID), heap.rows, tidAt, IDENTITY);
}
