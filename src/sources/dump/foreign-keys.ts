/** pg_stats knows each column alone, but the columns of a foreign key hold only the combinations that its parent has. */
import { seedOf } from "../../common/random";
import {
  columnFromRanks,
  countDistinct,
  deferredColumn,
  nonNullRows,
  ranksOf,
  type Column,
} from "../../data/layout/column";
import { compose, evenParts, scattered, type Permutation } from "../../data/layout/permutation";
import type { ForeignKey } from "../../schema/catalog";
import { columnReference } from "../definition";

/**
 * Deals a dump's rows to the parents of each foreign key of several columns. That needs columns which have no order,
 * NULLs or skew of their own to keep.
 */
export function withCompositeKeys(
  columns: Map<string, Column>,
  foreignKeys: readonly ForeignKey[],
): Map<string, Column> {
  const linked = new Map(columns);
  for (const key of foreignKeys.filter((each) => each.columns.length > 1)) {
    const own = key.columns.map((name) => columns.get(name)!);
    const build = (at: number): Column => {
      const column = own[at]!;
      if (!own.every(isFeatureless)) return column;
      const parent = key
        .references()
        .data.column(columnReference({ name: key.referencedColumns[at]!, type: column.type }));
      // With fewer rows, the parent cannot be the table itself, or refer back to it.
      if (!parent || parent.rows === 0 || parent.rows >= column.rows) return column;
      return childrenOf(parent, column, seedOf(key.columns.join()));
    };
    key.columns.forEach((name, at) =>
      linked.set(
        name,
        deferredColumn(own[at]!.type, own[at]!.rows, () => build(at)),
      ),
    );
  }
  return linked;
}

/** The rows of a value may be this many times the mean by the luck of ANALYZE's sample. */
const EVEN_SKEW = 10;

function isFeatureless(column: Column): boolean {
  const { evidence, random, rows } = column;
  if (evidence?.kind !== "statistics" || !random || nonNullRows(column) < rows) return false;
  const largest = Math.max(
    0,
    ...[...evidence.common].map((value) => ranksOf(column, value)).map(({ from, to }) => to - from),
  );
  return largest * countDistinct(column) <= EVEN_SKEW * rows;
}

/**
 * The children go round the parents as often as they can, and are then scattered. Those of the last, partial round go
 * to each column's lowest values, and so do not pair up.
 */
function childrenOf(parent: Column, child: Column, seed: number): Column {
  const families = evenParts(child.rows, parent.rows);
  const rounds = Math.floor(child.rows / parent.rows);
  const dealt: Permutation = {
    rowAt(rank) {
      const parentRank = families.partAt(rank);
      const round = rank - families.startOf(parentRank);
      return round * parent.rows + (round < rounds ? parent.order.rowAt(parentRank) : parentRank);
    },
    rankOf(row) {
      const [round, at] = [Math.floor(row / parent.rows), row % parent.rows];
      return families.startOf(round < rounds ? parent.order.rankOf(at) : at) + round;
    },
  };
  const order = compose(scattered(child.rows, seed), dealt);
  return columnFromRanks(child, child.rows, (rank) => parent.quantile(families.partAt(rank)), order);
}
