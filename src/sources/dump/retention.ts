/**
 * A table that keeps its rows for a time and then deletes them, such as a log or a queue. A dump shows it by its newest
 * rows lying before its oldest. What was written since its last VACUUM then lies where those two meet.
 */
import type { IndexGap } from "../../access/am";
import { BTREE_FILLFACTOR } from "../../access/btree/pages/btree";
import type { HeapSegment } from "../../data/heap/heap";
import { PAGE_ROOM_BYTES } from "../../data/heap/packing";
import { align, HEAP_TUPLE_HEADER_BYTES, INDEX_TUPLE_HEADER_BYTES, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { fillfactorOf } from "../../schema/reloptions";
import {
  attributeOf,
  type AttributeDefinition,
  type IndexDefinition,
  type Load,
  type TableDefinition,
} from "../definition";
import { hasEmptyTail } from "./empty-tail";
import { isTime, layoutInTable, numberOf } from "./layout";

export interface Retention {
  segments: HeapSegment[];
  /** Deleted since the last VACUUM. */
  deadRows: number;
}

export function retentionOf(table: TableDefinition): Retention | undefined {
  const { size } = table.restored!;
  const { pages, rows, allVisiblePages } = size;
  if (rows < pages || allVisiblePages >= pages || hasEmptyTail(size)) return undefined;
  const shares = table.attributes.filter(isTime).map(({ name }) => layoutInTable(table, name, rows).wrappedShare);
  const wrappedShare = shares.find((share) => share !== undefined);
  const rowsPerPage = perPage(HEAP_TUPLE_HEADER_BYTES, table.attributes, fillfactorOf(table.options, 100));
  if (wrappedShare === undefined || !(rowsPerPage > 0)) return undefined;

  // Of the pages that are not all-visible, those that the live rows do not need hold dead ones. The rest are new.
  const deadBlocks = Math.max(0, pages - Math.max(allVisiblePages, Math.ceil(rows / rowsPerPage)));
  const liveBlocks = pages - deadBlocks;
  const oldest = Math.round(wrappedShare * liveBlocks);
  const firstNew = oldest - (liveBlocks - allVisiblePages);
  const live = (from: number, to: number, allVisibleShare: number): HeapSegment => {
    const count = Math.round((to * rows) / liveBlocks) - Math.round((from * rows) / liveBlocks);
    return { rows: count, density: { itemsPerPage: count / (to - from) || 1 }, allVisibleShare };
  };
  const [newAtStart, newAtEnd] = [Math.max(0, firstNew), liveBlocks + Math.min(0, firstNew)];
  return {
    segments: [
      live(0, newAtStart, 1),
      live(newAtStart, oldest, 0),
      { rows: 0, density: { itemsPerPage: rowsPerPage }, emptyBlocks: deadBlocks, allVisibleShare: 0 },
      live(oldest, newAtEnd, 1),
      live(newAtEnd, liveBlocks, 0),
    ].filter(({ rows: count, emptyBlocks = 0 }) => count + emptyBlocks > 0),
    deadRows: deadBlocks * rowsPerPage,
  };
}

/** The deleted rows that no VACUUM in the script has removed. */
export function expiredRows({ vacuumedAtStep }: TableDefinition, loads: readonly Load[]): number {
  return vacuumedAtStep > 0 ? 0 : (loads[0]?.deadRows ?? 0);
}

/** An index in the order of arrival begins with the deleted rows' entries, as far as it has leaves to spare for them. */
export function expiredLeaves(table: TableDefinition, index: IndexDefinition, deadRows: number): IndexGap[] {
  const { keys, predicate, size } = index;
  const columns = keys.flatMap(({ expression }) =>
    expression.kind === "column" ? attributeOf(table, expression.name) : [],
  );
  if (!size || predicate.length > 0 || columns.length < keys.length || !columns[0]!.statistics) return [];
  if (layoutInTable(table, columns[0]!.name, size.rows).wrappedShare === undefined) return [];
  const entriesPerLeaf = perPage(INDEX_TUPLE_HEADER_BYTES, columns, fillfactorOf(index.options, BTREE_FILLFACTOR));
  const leaves = Math.floor(Math.min(deadRows / entriesPerLeaf, size.pages - 2 - size.rows / entriesPerLeaf));
  return leaves > 0 ? [{ before: keys[0]!.descending ? "end" : [], leaves }] : [];
}

/** NaN if a column has no statistics. */
function perPage(headerBytes: number, columns: readonly AttributeDefinition[], fillfactor: number): number {
  const widths = columns.map((column) => numberOf(column, "avg_width") * (1 - numberOf(column, "null_frac")));
  const tupleBytes = align(widths.reduce((sum, bytes) => sum + bytes, headerBytes));
  return Math.floor((PAGE_ROOM_BYTES * fillfactor) / 100 / (tupleBytes + LINE_POINTER_BYTES));
}
