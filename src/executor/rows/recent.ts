/** Counting a large set of rows can outlast its simulation, and a comparison asks for the same ones again and again. */
import type { Table } from "../../schema/catalog";
import type { RowSet } from "../../data/layout/row-set";
import type { Expression } from "../../expression/expression";
import { expressionKey } from "../../expression/tree";

const REMEMBERED_SETS = 16;
/** A lookup's few rows are as quick to work out as to find. */
const LEAST_CANDIDATES = 1000;

let recent: { table: Table; key: string; rows: RowSet }[] = [];

/** `rows`, or an equal set that may have been counted already. */
export function recalled(table: Table, conditions: readonly Expression[], rows: RowSet): RowSet {
  if (rows.candidates < LEAST_CANDIDATES || rows.isAll) return rows;
  const key = JSON.stringify(conditions.map(expressionKey));
  const entry = recent.find((each) => each.table === table && each.key === key) ?? { table, key, rows };
  recent = [entry, ...recent.filter((each) => each !== entry)].slice(0, REMEMBERED_SETS);
  return entry.rows;
}
