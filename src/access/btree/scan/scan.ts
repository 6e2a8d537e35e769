/** Scanning a B-tree: btgettuple and btgetbitmap in nbtree.c. */
import type { Heap } from "../../../data/heap/heap";
import { sortRows } from "../../../data/layout/sort";
import { resolveServer } from "../../../settings/settings";
import type {
  BitmapResult,
  BitmapScanDesc,
  IndexScanDesc,
  OpenIndex,
  ScanDirection,
  TidBatch,
  TupleScan,
} from "../../scan";
import type { BtreeIndex } from "../build";
import { KeyRanges } from "./key-ranges";
import { withoutKilled } from "./killed";
import type { TidOrder } from "./leaf-cache";
import { LeafCursor } from "./leaf-cursor";
import { OrientedBtree, type Range } from "./oriented";
import type { TableData } from "../../../data/table-data";

/** Most callers of `rowsFrom` stop after a row or two, so entries are worked out in chunks that double in size. */
const FIRST_CHUNK_ENTRIES = 32;
const MAX_CHUNK_ENTRIES = 512;
/** The simulator sorts about this many rows in the time that it takes to scan one entry. */
const SORTED_ROWS_PER_ENTRY = 4;

export function getBitmap(index: BtreeIndex, scan: BitmapScanDesc): BitmapResult {
  const { context } = scan;
  const omitted = index.writes?.omitted;
  const matches = omitted ? scan.entries().where((row) => !omitted.has(row)) : scan.entries();
  const tree = new OrientedBtree(index, false);
  const cursor = new LeafCursor(scan, tree, false);
  const dead = cursor.keyRanges.spans.flatMap((span) => tree.unkilledIn(span));
  scan.run(cursor, () => {
    const parts = cursor.nextLeaf();
    for (const { from, to } of parts ?? []) context.backend.spend((to - from) * context.host.indexEntryUs);
    return parts !== undefined;
  });
  context.backend.spend(matches.size * context.host.bitmapInsertUs);
  return { members: matches, tuples: dead.reduce((sum, { entries }) => sum + entries, matches.size), dead };
}

export function open(index: BtreeIndex, { heap }: TableData, { backward }: ScanDirection): OpenIndex {
  const tree = new OrientedBtree(index, backward);
  const { keys } = tree.btree;
  return {
    isRandom: keys[0]!.column.random,
    compareRows: (a, b) => tree.compareRows(a, b),
    sortRows: (rows) => (backward ? sortRows(rows, keys).reverse() : sortRows(rows, keys)),
    between: (first, end) => tree.between(first, end),
    search({ scanKeys }) {
      const sortedRows = tree.rowsToSortFor(scanKeys);
      const ranges = new KeyRanges(tree, scanKeys, true);
      return {
        length: ranges.spans.reduce((sum, { from, to }) => sum + to - from, 0),
        exact: ranges.exact,
        sortedRows,
        rowsFrom: (first) => rowsIn(tree, ranges, first === undefined ? 0 : Math.floor(tree.positionOf(first))),
      };
    },
    beginScan: (scan, indexOnly) => new BtreeTupleScan(scan, tree, indexOnly, heap),
  };
}

function* rowsIn(tree: OrientedBtree, ranges: KeyRanges, position: number): Generator<number, void> {
  let chunk = FIRST_CHUNK_ENTRIES;
  for (const range of ranges.from(position))
    for (let { from } = range; from < range.to; from += chunk, chunk = Math.min(MAX_CHUNK_ENTRIES, 2 * chunk)) {
      const rows = tree.rowsIn({ from, to: Math.min(range.to, from + chunk) });
      yield* tree.backward ? rows.reverse() : rows;
    }
}

/** Adds to the walk over the leaves what _bt_readpage does: collecting each leaf's TIDs. */
class BtreeTupleScan extends LeafCursor implements TupleScan {
  readonly exact = this.keyRanges.exact;
  private readonly order: TidOrder;

  constructor(
    scan: IndexScanDesc,
    tree: OrientedBtree,
    indexOnly: boolean,
    private readonly heap: Heap,
  ) {
    super(scan, tree, indexOnly);
    const backward = resolveServer(scan.context.settings).postingListsAscendBackward ? "backwardByLists" : "backward";
    this.order = tree.backward ? backward : "forward";
    scan.context.effort.items += tree.rowsToSortFor(scan.scanKeys) / SORTED_ROWS_PER_ENTRY;
  }

  getTuples(): TidBatch | undefined {
    const { leafCache } = this.tree.index;
    const ranges = this.nextLeaf();
    if (!ranges) return undefined;
    const parts = ranges.map((part) => leafCache.get(part, this.order, () => this.tidsIn(part)));
    const dead = ranges.flatMap((part) => this.tree.unkilledIn(part));
    if (parts.length === 1 && dead.length === 0) return parts[0];
    const killed = parts.reduce((sum, part) => sum + (part.killed ?? 0), 0);
    return { rows: parts.flatMap(({ rows }) => rows), blocks: parts.flatMap(({ blocks }) => blocks), dead, killed };
  }

  progressOf(row: number): number {
    return this.progressAt(this.tree.positionOf(row));
  }

  rowAt(progress: number): number | undefined {
    return this.tree.rowFrom(this.positionAt(progress));
  }

  private tidsIn(part: Range): TidBatch {
    const { tree } = this;
    const entries = tree.rowsIn(part);
    const rows = this.inScanOrder(
      withoutKilled(tree.index, entries, tree.backward ? tree.btree.size - part.to : part.from),
    );
    return { rows, blocks: rows.map((row) => this.heap.blockOf(row)), killed: entries.length - rows.length };
  }

  private inScanOrder(rows: number[]): number[] {
    switch (this.order) {
      case "forward":
        return rows;
      case "backward":
        return rows.reverse();
      case "backwardByLists":
        return this.tree.btree.backwardByLists(rows);
    }
  }
}
