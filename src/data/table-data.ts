/**
 * What lies in a table: its values, their places in the heap, and its row versions. Every source fills this same
 * description. The executor and the access methods read it, and the planner never does.
 */
import type { Heap } from "./heap/heap";
import type { RowSet } from "./layout/row-set";
import type { SearchedRows } from "./search/searchable";

export interface TableData extends SearchedRows {
  readonly heap: Heap;
  /** Row versions that UPDATE or DELETE left behind. They take room in the heap and its indexes, and match nothing. */
  readonly dead?: RowSet;
  readonly toast?: Toast;
}

/** Where a table's large values are stored out of line. */
export interface Toast {
  heap: Heap;
  /** The index on chunk_id and chunk_seq. `blocksFor` lists the blocks that a lookup of some chunks reads. */
  index: { blocks: number; blocksFor(from: number, to: number): number[] };
  /** A value's chunks, as rows of `heap`. Undefined where the value is in line. */
  chunksOf(column: string, row: number): { from: number; to: number; bytes: number } | undefined;
  columns: ReadonlySet<string>;
}
