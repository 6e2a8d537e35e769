/**
 * Describes a column after a script's UPDATE or DELETE: over only the rows that were kept or moved, or with new values
 * in some of its rows.
 */
import { columnFromRanks, deferredColumn, isConstant, listedColumn, type Column } from "../layout/column";
import { IDENTITY, type Permutation } from "../layout/permutation";
import { appended, reordered } from "../layout/rearrange";
import type { Selection } from "../layout/selection";
import { subset } from "./subset";

/**
 * The column over the selected rows alone. Each keeps its own value, unless the rows are too many to list. Then
 * `subset` keeps the distribution and as much of the layout as it can.
 */
export function selected(column: Column, rows: Selection, seed: number, source: string): Column {
  const { size, rowAt } = rows;
  if (size === column.rows) return column;
  const valueAt: Column["valueAt"] = (row) => column.valueAt(rowAt(row));
  const build = (): Column => {
    if (size === 0) return listedColumn(column, []);
    if (column.order === IDENTITY || isConstant(column)) return columnFromRanks(column, size, valueAt, IDENTITY);
    const kept = rows.within(column.order);
    if (kept)
      return {
        ...columnFromRanks(column, size, (rank) => column.quantile(kept.ranks.rowAt(rank)), kept.order),
        valueAt,
      };
    const run = { from: rowAt(0), to: rowAt(size - 1) + 1 };
    const ranks = run.to - run.from === size ? { order: IDENTITY, ranges: [run] } : undefined;
    return subset(column, { rows: rows.set, ranks }, seed, source);
  };
  return deferredColumn(column.type, size, build, rows.isListable ? valueAt : undefined);
}

/** The column with the selected rows overwritten. `values` has one row for each of them, in order. */
export function patched(column: Column, rows: Selection, values: Column, seed: number, source: string): Column {
  if (rows.size === column.rows) return values;
  const others = rows.complement();
  const order: Permutation = {
    rowAt(row) {
      const nth = rows.indexOf(row);
      return nth < 0 ? others.countBefore(row) : others.size + nth;
    },
    rankOf: (at) => (at < others.size ? others.rowAt(at) : rows.rowAt(at - others.size)),
  };
  return reordered(appended([selected(column, others, seed, source), values]), order);
}
