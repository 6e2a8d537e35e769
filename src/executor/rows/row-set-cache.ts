/**
 * Keeps the sets of rows that conditions select, from one simulation to the next. Counting a large set can take longer
 * than simulating its scan, and a comparison of settings asks for the same sets again and again.
 */
import type { Table } from "../../schema/catalog";
import type { RowSet } from "../../data/layout/row-set";
import type { Expression } from "../../expression/expression";
import { expressionKey } from "../../expression/tree";

/** Enough for the scans of one query. Each set may hold a list of its rows, so the number is bounded. */
const MAX_SETS = 16;
/** A set with fewer candidate rows is as quick to count again as to look up. */
const MIN_CANDIDATES = 1000;

export class RowSetCache {
  /** Most recently used first. */
  private entries: { table: Table; key: string; rows: RowSet }[] = [];

  /** Returns an earlier set for the same conditions, which may be counted already, or else `rows`. */
  reuse(table: Table, conditions: readonly Expression[], rows: RowSet): RowSet {
    if (rows.candidates < MIN_CANDIDATES || rows.isAll) return rows;
    const key = JSON.stringify(conditions.map(expressionKey));
    const entry = this.entries.find((each) => each.table === table && each.key === key) ?? { table, key, rows };
    this.entries = [entry, ...this.entries.filter((each) => each !== entry)].slice(0, MAX_SETS);
    return entry.rows;
  }
}
