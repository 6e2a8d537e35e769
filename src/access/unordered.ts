/**
 * The scans of an index whose entries are in no order of their keys. The table's description tells which rows match, so a
 * method only says which of its pages a search reads on the way to them.
 */
import type {
  BitmapResult,
  BitmapScanDesc,
  IndexQuery,
  IndexScanDesc,
  OpenIndex,
  ScanContext,
  ScanDirection,
  TupleScan,
} from "./scan";
import type { Index } from "../schema/catalog";
import { keyOfValues } from "../types/values";
import { expressionKey } from "../expression/tree";
import { seedOf } from "../common/random";
import type { TableData } from "../data/table-data";
import { IDENTITY, type Permutation } from "../data/layout/permutation";
import type { Expression } from "../expression/expression";
import { nearestFirst } from "../data/search/searchable";
import { RowSet } from "../data/layout/row-set";
import { firstWhere } from "../common/search";
import { countWork } from "../common/work";
import { Heap } from "../data/heap/heap";

/** One search. */
export interface PageWalk {
  /** The entries that one step returns. */
  batchRows: number;
  /** Reads the pages that it takes to have found so many entries. Each call asks for more than the last. */
  readFor(entries: number): void;
}

export interface IndexPages {
  read(block: number): void;
  /** Charges for testing index entries. */
  test(entries: number): void;
}

export type BeginWalk = (scan: IndexScanDesc, pages: IndexPages) => PageWalk;

export function indexPages(index: Index, context: ScanContext): IndexPages {
  const { backend, host, effort } = context;
  const file = context.file(index, "index", index.statistics.pages);
  return {
    read(block) {
      backend.release(backend.readBuffer(file, Math.min(block, file.blocks - 1)));
      backend.spend(host.indexPageUs);
      effort.items += 1;
    },
    test: (entries) => backend.spend(entries * (host.indexEntryUs + host.functionUs)),
  };
}

/** The same search reads the same pages. */
export function seedOfSearch({ scanKeys, orderBy = [] }: IndexQuery): number {
  const keys = scanKeys.map((scanKey) =>
    "values" in scanKey ? keyOfValues(scanKey.values) : expressionKey(scanKey.clause),
  );
  return seedOf([...keys, ...orderBy.map(expressionKey)].join());
}

export function unorderedBitmap(index: Index, scan: BitmapScanDesc, beginWalk: BeginWalk): BitmapResult {
  const { context, instrument } = scan;
  const members = scan.entries();
  const walk = beginWalk(scan, indexPages(index, context));
  const position = { length: members.size, progress: 0, jump: (to: number) => void (position.progress = to) };
  instrument.searches += 1;
  scan.run(position, () => {
    position.progress = Math.min(position.length, position.progress + walk.batchRows);
    walk.readFor(position.progress);
    return position.progress < position.length;
  });
  context.backend.spend(members.size * context.host.bitmapInsertUs);
  return { members, tuples: members.size };
}

/** Rows come nearest first, or else in the order of the heap. */
export function openUnordered(
  index: Index,
  table: TableData,
  { orderBy: written }: ScanDirection,
  beginWalk: BeginWalk,
): OpenIndex {
  let [lastKey, order] = ["", IDENTITY];
  const orderFor = ([distance]: readonly Expression[] = []): Permutation => {
    if (distance && expressionKey(distance) !== lastKey)
      [lastKey, order] = [expressionKey(distance), nearestFirst(table, distance)];
    return order;
  };
  const ranked = (query: IndexQuery): RankedRows => rankedRows(query.entries(), orderFor(query.orderBy));
  const rankOf = (row: number): number => (lastKey === "" ? orderFor(written) : order).rankOf(row);
  return {
    isRandom: written !== undefined,
    compareRows: (a, b) => rankOf(a) - rankOf(b),
    sortRows: (rows) => rows.sort((a, b) => rankOf(a) - rankOf(b)),
    between: (first, end) => (row) => rankOf(row) >= rankOf(first) && rankOf(row) < rankOf(end),
    search(query) {
      const rows = ranked(query);
      return {
        length: rows.length,
        exact: true,
        sortedRows: 0,
        rowsFrom: (first) => rows.from(first === undefined ? 0 : rows.progressOf(first)),
      };
    },
    beginScan(scan) {
      scan.instrument.searches += 1;
      return tupleScan(ranked(scan), table.heap, beginWalk(scan, indexPages(index, scan.context)));
    },
  };
}

/** The members of a set in some order. Progress counts members. */
interface RankedRows {
  length: number;
  from(progress: number): Generator<number, void>;
  progressOf: (row: number) => number;
}

/** Up to this many are sorted. More are found by going through the order. */
const SORTED_ROWS = 2 ** 16;

function rankedRows(members: RowSet, order: Permutation): RankedRows {
  const { size: length, tableRows } = members;
  if (members.isSmall && length <= SORTED_ROWS && !members.isAll) {
    const rows = members.list().sort((a, b) => order.rankOf(a) - order.rankOf(b));
    return {
      length,
      *from(progress) {
        yield* rows.slice(progress);
      },
      progressOf: (row) => firstWhere(0, length, (at) => order.rankOf(rows[at]!) >= order.rankOf(row)),
    };
  }
  return {
    length,
    *from(progress) {
      for (let rank = Math.floor((progress * tableRows) / Math.max(1, length)); rank < tableRows; rank++) {
        countWork(1);
        if (members.has(order.rowAt(rank))) yield order.rowAt(rank);
      }
    },
    progressOf: (row) => Math.floor((order.rankOf(row) * length) / tableRows),
  };
}

function tupleScan(ranked: RankedRows, heap: Heap, walk: PageWalk): TupleScan {
  let [coming, hasBegun] = [ranked.from(0), false];
  const scan = {
    exact: true,
    length: ranked.length,
    progress: 0,
    jump(progress: number) {
      [scan.progress, coming] = [Math.floor(progress), ranked.from(Math.floor(progress))];
    },
    getTuples() {
      const rows: number[] = [];
      for (let next; rows.length < walk.batchRows && !(next = coming.next()).done;) rows.push(next.value);
      // A search that finds nothing has still read its way there.
      if (rows.length > 0 || !hasBegun) walk.readFor((scan.progress += rows.length));
      hasBegun = true;
      return rows.length > 0 ? { rows, blocks: rows.map((row) => heap.blockOf(row)) } : undefined;
    },
    progressOf: ranked.progressOf,
    rowAt: (progress: number) => ranked.from(Math.floor(progress)).next().value ?? undefined,
  };
  return scan;
}

/** Calls `visit` with each number below a count that only rises. After a jump, only the last `most` are visited. */
export function counter(visit: (ordinal: number) => void, most = Infinity): (count: number) => void {
  let done = 0;
  return (count) => {
    for (done = Math.max(done, Math.ceil(count) - most); done < count; done++) visit(done);
  };
}
