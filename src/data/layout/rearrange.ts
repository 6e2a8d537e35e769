/** What becomes of a column when its table's rows are repeated, reordered or appended to. */
import { compareValues } from "../../types/values";
import { combinedTraits, deferredColumn, columnFromRanks, mergedColumn, type Column } from "./column";
import { compose, concatenated, IDENTITY, invert, piecewise, startsOf, type Permutation } from "./permutation";

/** Each row `times` in a row, as on the outer side of a cross join. */
export function stretched(column: Column, times: number): Column {
  if (times === 1) return column;
  const stretch = (order: Permutation): Permutation =>
    order === IDENTITY
      ? order
      : {
          rowAt: (rank) => order.rowAt(Math.floor(rank / times)) * times + (rank % times),
          rankOf: (row) => order.rankOf(Math.floor(row / times)) * times + (row % times),
        };
  return {
    ...multiplied(column, times, stretch),
    valueAt: (row) => column.valueAt(Math.floor(row / times)),
  };
}

/** All the rows `times` over, as on the inner side. */
export function repeated(column: Column, times: number): Column {
  if (times === 1) return column;
  const repeat = (order: Permutation): Permutation => ({
    rowAt: (rank) => (rank % times) * column.rows + order.rowAt(Math.floor(rank / times)),
    rankOf: (row) => order.rankOf(row % column.rows) * times + Math.floor(row / column.rows),
  });
  return { ...multiplied(column, times, repeat), valueAt: (row) => column.valueAt(row % column.rows) };
}

function multiplied(column: Column, times: number, carry: (order: Permutation) => Permutation): Column {
  const quantile: Column["quantile"] = (rank) => column.quantile(Math.floor(rank / times));
  return { ...column, ...carried(column, carry), rows: column.rows * times, quantile, random: false };
}

function carried(
  { order, basis }: Column,
  carry: (order: Permutation) => Permutation,
): Pick<Column, "order" | "basis"> {
  const next = carry(order);
  return { order: next, basis: basis === order ? next : carry(basis) };
}

/** The row of rank r in `by` becomes row r. */
export function reordered(column: Column, by: Permutation): Column {
  if (by === IDENTITY) return column;
  const valueAt: Column["valueAt"] = (row) => column.valueAt(by.rowAt(row));
  const build = (): Column =>
    by === column.order ? ascending(column) : { ...column, ...carried(column, (order) => compose(invert(by), order)) };
  return deferredColumn(column.type, column.rows, build, valueAt);
}

function ascending(column: Column): Column {
  return columnFromRanks({ ...column, random: false }, column.rows, column.quantile, IDENTITY);
}

/** One column from the same column of several loads. */
export function appended(all: readonly Column[]): Column {
  const parts = all.filter(({ rows }) => rows > 0);
  if (parts.length <= 1) return parts[0] ?? all[0]!;
  const starts = startsOf(parts.map((part) => part.rows));
  const rows = starts.pop()!;
  const valueAt = piecewise(starts, (part, row) => parts[part]!.valueAt(row));
  return deferredColumn(parts[0]!.type, rows, () => endToEnd(parts, starts, rows, valueAt), valueAt);
}

function endToEnd(parts: readonly Column[], starts: number[], rows: number, valueAt: Column["valueAt"]): Column {
  const along = piecewise(starts, (part, rank) => parts[part]!.quantile(rank));
  const traits = { ...combinedTraits(parts[0]!.type, parts), evidence: parts[0]!.evidence };
  return mergedColumn(traits, rows, valueAt, {
    basis: concatenated(
      starts,
      parts.map((part) => part.order),
    ),
    starts: starts.filter((start) => start === 0 || compareValues(along(start - 1), along(start)) > 0),
    along,
  });
}
