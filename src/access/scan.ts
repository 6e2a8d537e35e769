/** What passes between the executor and an access method during a scan. Compare IndexScanDesc in relscan.h. */
import type { RowSet } from "../data/layout/row-set";
import type { Backend, FileKind, RelationFile } from "../engine/backend";
import type { Expression } from "../expression/expression";
import type { Table } from "../schema/catalog";
import type { HostProfile } from "../settings/host";
import type { Settings } from "../settings/settings";
import type { ScanKey } from "./scan-key";

/** The backend that runs the scan, and its open files. */
export interface ScanContext {
  readonly backend: Backend;
  readonly host: HostProfile;
  readonly settings: Settings;
  /** The simulator's own work so far, which decides when a scan is extrapolated. */
  readonly effort: { items: number };
  /** The same `owner` always gives the same file. */
  file(owner: object, kind: FileKind, blocks: number): RelationFile;
}

/** What one scan looks for. */
export interface IndexQuery {
  /** With the values of runtime keys filled in. */
  scanKeys: readonly ScanKey[];
  /** The distances that it is ordered by, likewise. */
  orderBy?: readonly Expression[];
  /** The row versions that really satisfy the scan keys. */
  entries: () => RowSet;
}

export interface IndexScanDesc extends IndexQuery {
  context: ScanContext;
  /** Counts EXPLAIN's Index Searches. */
  instrument: { searches: number };
}

/** How far a scan has got, in a unit of the method's choice. A long scan is sampled by jumping ahead. */
export interface ScanPosition {
  readonly length: number;
  readonly progress: number;
  /** Goes on from a later place, as if the pages between had been read. */
  jump(progress: number): void;
}

export interface BitmapScanDesc extends IndexScanDesc {
  table: Table;
  /** Calls `step` until it returns false or, if that would take too long, for a sample of the way. */
  run(position: ScanPosition, step: () => boolean): void;
}

export interface BitmapResult {
  /** The rows that the heap scan has to fetch. */
  members: RowSet;
  /** If whole pages were added, as by tbm_add_page: their blocks, ascending. */
  lossyPages?: { readonly count: number; blockAt(ordinal: number): number };
  /** What amgetbitmap returns, and EXPLAIN shows as the node's rows. */
  tuples: number;
  dead?: readonly DeadEntries[];
  /** The index cannot be sure of any row, so the heap scan tests the conditions on each. */
  needsRecheck?: boolean;
}

/** Index entries whose row versions no scan can see, and the consecutive heap blocks that they point to. */
export interface DeadEntries {
  entries: number;
  fromBlock: number;
  /** Exclusive. */
  toBlock: number;
}

export interface ScanDirection {
  backward: boolean;
  /** The distances that the rows are ordered by. */
  orderBy?: Expression[];
}

/** An index's entries in the order in which a scan returns them. Only `beginScan` reads any page. */
export interface OpenIndex {
  /** The order is unrelated to that of the heap. */
  readonly isRandom: boolean;
  /** Negative if the scan meets heap row `a` before `b`. */
  compareRows(a: number, b: number): number;
  sortRows(rows: number[]): number[];
  /** A test for the rows that the scan meets from `first` on, and before `end`. */
  between(first: number, end: number): (row: number) => boolean;
  search(query: IndexQuery): IndexSearchResult;
  /** ambeginscan and amrescan. */
  beginScan(scan: IndexScanDesc, indexOnly: boolean): TupleScan;
}

export interface IndexSearchResult {
  /** The entries that the search passes over. */
  length: number;
  /** Each of them satisfies the scan keys. Otherwise the caller must test them. */
  exact: boolean;
  /** The rows that the simulator had to sort to answer, which count as its work. */
  sortedRows: number;
  /** Their heap rows, from the start or from a given row on. */
  rowsFrom: (first: number | undefined) => Iterable<number>;
}

/** The TIDs that one index page holds for a scan, in scan order. */
export interface TidBatch {
  readonly rows: readonly number[];
  /** The heap block of each row. */
  readonly blocks: readonly number[];
  readonly dead?: readonly DeadEntries[];
  /** The entries that were passed over because they are marked LP_DEAD. */
  readonly killed?: number;
}

export interface TupleScan extends ScanPosition {
  /** Every TID returned satisfies the scan keys. Otherwise the caller must test them. */
  readonly exact: boolean;
  /** amgettuple, for a page's worth of TIDs at once. A batch may be empty. Undefined at the end. */
  getTuples(): TidBatch | undefined;
  /** Prefetches index pages, up to this many beyond the current one. */
  prefetch?(distance: number): void;
  /** The progress at which the scan meets a heap row. */
  progressOf(row: number): number;
  /** The first heap row at or after this progress. */
  rowAt(progress: number): number | undefined;
}
