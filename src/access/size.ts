/** What the methods other than B-tree share in working out an index's size. */
import type { IndexedTable, IndexInfo } from "./am";
import type { Index, IndexStatistics } from "../schema/catalog";
import type { Datum } from "../data/heap/tuple";
import { lazy } from "../common/lazy";

/** A page, less its header and about what any method keeps at its end. */
export const PAGE_ROOM_BYTES = 8152;

/** An index's rows, its real size if that is known, and otherwise what `pagesFor` makes of the rows. */
export function indexSize(
  { size, definition }: IndexInfo,
  table: IndexedTable,
  pagesFor: (rows: number) => number,
): IndexStatistics {
  if (size) return { pages: Math.max(1, size.pages), rows: size.rows };
  const rows = definition.predicate.length > 0 ? table.rowsWhere(definition.predicate).size : table.heap.rows;
  return { pages: Math.ceil(pagesFor(rows)), rows };
}

/** A typical value of each key. */
export function typicalKeys({ definition }: IndexInfo, table: IndexedTable): Datum[] {
  return definition.keys.flatMap(({ expression }) => {
    const { type, rows, quantile } = table.column(expression)!;
    return rows === 0 ? [] : { type, value: quantile(0) };
  });
}

/** An index whose statistics are worked out on first use. */
export function withSize<Own extends object>(
  { definition }: IndexInfo,
  own: Own,
  size: () => IndexStatistics,
): Index & Own {
  const statistics = lazy(size);
  return {
    ...definition,
    ...own,
    get statistics() {
      return statistics();
    },
  };
}
