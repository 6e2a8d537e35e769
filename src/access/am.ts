/**
 * What every index access method provides, after IndexAmRoutine in PostgreSQL's amapi.h. The DDL, the planner and the
 * executor know an index only through this interface.
 */
import type { Column } from "../data/layout/column";
import type { RowSet } from "../data/layout/row-set";
import type { TableData } from "../data/table-data";
import type { Expression, Value } from "../expression/expression";
import type { Index, Table } from "../schema/catalog";
import type { Settings } from "../settings/settings";
import type { StorageOptions } from "../sql/syntax";
import type { BitmapResult, BitmapScanDesc, DeadEntries, OpenIndex, ScanContext, ScanDirection } from "./scan";
import type { ClauseMatch, ScanKey } from "./scan-key";
import type { ElementKind } from "../expression/search/element-query";
import type { Elements } from "../data/search/elements";
import type { BuildWork, InsertDesc, Inserter } from "./insert";
import type { HostProfile } from "../settings/host";
import { RelationFile } from "../engine/relation-file";

/** `Own` is the method's own kind of index: what `build` returns is what the other callbacks are given. */
export interface IndexAm<Own extends Index = Index> {
  /** Entries are sorted by the keys, and can be read in either direction. */
  canOrder: boolean;
  canUnique: boolean;
  canMultiColumn: boolean;
  canInclude: boolean;
  /** It can give back the values that it holds, which an index-only scan needs. */
  canReturn: boolean;
  /** Several processes can share one index scan. */
  canParallel: boolean;
  /** An index scan can look for a list of values. Otherwise only a bitmap scan can, one value at a time. */
  canSearchArray: boolean;
  clusterable: boolean;
  /** It stores summaries of block ranges, and so finds pages, never rows. */
  summarizing: boolean;

  /** amoptions: throws Unsupported for storage parameters that the server would refuse. */
  checkOptions?(options: StorageOptions): void;
  /** Why this index is valid but not modelled. The planner is then not shown it. */
  whyNotModelled?(index: Pick<Index, "keys" | "predicate">): string | undefined;
  /** ambuild. It is called for every index of a table, so the pages should be worked out only on first use. */
  build(index: IndexInfo, table: IndexedTable): Own;

  /** The scan keys with which the key numbered `key` tests a clause. It stands in for the operator classes. */
  matchClause(index: Own, key: number, clause: Expression): ClauseMatch | undefined;
  /** amcanorderbyop: whether a scan can return rows in ascending order of this distance, such as `key <-> point`. */
  canOrderBy?(index: Own, distance: Expression): boolean;
  /** amcostestimate: the cost of reading the index alone, without the heap. */
  costEstimate(planner: IndexPlannerInfo, index: Own, scanKeys: ScanKey[], orderBy: Expression[]): IndexCost;

  /** Opens the index for amgettuple. Without it there are no index scans. */
  open?(index: Own, table: TableData, direction: ScanDirection): OpenIndex;
  /** For an approximate search: the rows after which a scan ends, however many more the table has. */
  mostRows?(index: Own, settings: Settings): number;
  /** What its source leaves open of the index blocks that a search reads, given how many the simulated one read. */
  uncertainBlocks?(
    index: Own,
    blocks: number,
  ): { fact: string; low: number; high: number; sizeError?: number } | undefined;
  /** Where its scans open the file under another owner than the index itself. */
  fileOf?(index: Own, context: ScanContext): RelationFile;
  /** Begins the inserts of one statement. */
  beginInsert(index: Own, desc: InsertDesc): Inserter;
  buildWork(index: Own, host: HostProfile): BuildWork;
  /** amgetbitmap. Without it there are no bitmap scans. */
  getBitmap?(index: Own, scan: BitmapScanDesc): BitmapResult;
}

/** An index's definition, and as much of its history as decides its shape. */
export interface IndexInfo {
  definition: Omit<Index, "statistics">;
  options: StorageOptions;
  /** Most of its entries came by inserts, not from CREATE INDEX. */
  grown: boolean;
  /** The heap's length when the index was built or last vacuumed. */
  vacuumedBlocks: number;
  /** Its real size, if a dump or a snapshot gave it. */
  size?: { pages: number; rows: number };
  /** How full its leaves are, in key order, if that is known. The entries are scaled to those that the index has. */
  stretches?: readonly { entries: number; leaves: number }[];
  /** The length of a GIN index's pending list, if the index is a real one. Otherwise it follows from the script. */
  pendingPages?: number | "unknown";
  gaps?: () => readonly IndexGap[];
  writes?: IndexWrites;
}

/** What a script's UPDATEs and DELETEs have done to an index. */
export interface IndexWrites {
  dead?: RowSet;
  /** The rows that were dead when the index was built, and so have no entry. */
  omitted?: RowSet;
  /** A key's values in the order of their arrival, which the heap has lost. */
  arrivals(key: Expression): Column | undefined;
  /** Of all the entries that the index has ever had. Absent if too few were written to change a leaf. */
  sample?: () => readonly SampledEntry[];
}

export interface SampledEntry {
  key: readonly Value[];
  /** Its row or, if that is gone, the first one on its page or after it. */
  heapRow: number;
  /** The entries that it stands for. */
  entries: number;
  /** A version that is "gone" is not among the table's rows. Its entry stays until `removedAtStep`. */
  state: "live" | "dead" | "gone";
  addedAtStep: number;
  removedAtStep: number;
  /** The UPDATE that gave its row a second entry with the same key. */
  duplicatedAtStep?: number;
}

/** A run of leaves that hold only dead entries. */
export interface IndexGap {
  /** It lies before the first entry that begins with these values, or after all entries. */
  before: readonly Value[] | "end";
  leaves: number;
  /** Its entries that are not marked LP_DEAD. */
  unkilled?: DeadEntries;
}

export interface IndexedTable extends Pick<TableData, "heap" | "column"> {
  /** By name. */
  columns: ReadonlyMap<string, Column>;
  elements(key: Expression, kind: ElementKind): Elements;
  /** The rows that a predicate admits to an index. */
  rowsWhere(predicate: readonly Expression[]): RowSet;
  /** The table's rows as the planner estimates them. */
  estimatedRows: number;
}

/** What a cost estimate may ask of the planner, as amcostestimate does through PlannerInfo. */
export interface IndexPlannerInfo {
  table: Table;
  /** With the page costs of the index's tablespace. */
  settings: Settings;
  /** loop_count: how often the scan is expected to run. */
  loops: number;
  /** clauselist_selectivity of these keys and, for a partial index, of the predicate that they do not imply. */
  selectivity(scanKeys: readonly ScanKey[]): number;
  /** get_variable_numdistinct, or undefined where that would be a default. */
  distinctValues(expression: Expression): number | undefined;
  /** index_pages_fetched: the reads that so many visits to the index's pages cause, given effective_cache_size. */
  pagesFetched(visits: number, pages?: number): number;
}

export interface IndexCost {
  startupCost: number;
  totalCost: number;
  /** The share of the table's rows that the index returns. */
  selectivity: number;
  /** Between the order of the entries and that of the heap, from -1 to 1. */
  correlation: number;
  /** The index pages that one search reads. It decides the number of parallel workers. */
  pages: number;
}
