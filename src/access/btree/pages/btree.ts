/**
 * The pages of a B-tree: which leaf holds an entry, and which blocks lead to it. They are computed, never stored, by
 * the rules of _bt_buildadd in nbtsort.c. Omitted: deleted and half-dead pages.
 */
import type { Value } from "../../../expression/expression";
import { countDistinct } from "../../../data/layout/column";
import { shuffle, startsOf } from "../../../data/layout/permutation";
import { firstNear, firstWhere } from "../../../common/search";
import type { Key } from "../../../data/layout/sort";
import { memoize } from "../../../common/lazy";
import { Paging, type Piece } from "../../../data/heap/paging";
import { align, indexTupleBytes, LINE_POINTER_BYTES, type Datum } from "../../../data/heap/tuple";
import { entriesOf, isSortable, REMEMBERED_ROWS, type Entries } from "../../../data/layout/index-entries";
import type { IndexInfo, IndexWrites } from "../../am";
import { agedLeaves, type AgedPiece } from "./ageing";
import { GAP_WIDTH, LeafPaging } from "./gaps";
import { growthOf, type Growth } from "./growth";
import { maxPostingTids, packLeaves, TID_BYTES, type LeafContents } from "./leaves";

export interface BtreeOptions extends Pick<IndexInfo, "stretches" | "gaps">, Pick<IndexWrites, "sample"> {
  fillfactor: number;
  deduplicate: boolean;
  /** Versions of one row can share a posting list, as they can even in a unique index. */
  deduplicateVersions?: boolean;
  /** The keys in the order in which they were inserted, if that is not the heap's. */
  arrivals?: readonly Key[];
  /** Grown by inserts, not built by CREATE INDEX. */
  grown: boolean;
  /** The blocks in use, where they are known. The leaves are then as full as that makes them. */
  blocks?: number;
}

export const BTREE_FILLFACTOR = 90;
/** Leaves that hold less than this share of what a build would give them have been split. */
const BUILT_DENSITY = 0.87;
/** However dense they seem, leaves are taken to have some room. */
const MOST_FILL = 0.9;
/** maxpostingsize: about a tenth of a page in _bt_load, and half of BTMaxItemSize in _bt_dedup_pass. */
const BUILT_POSTING_LIST_BYTES = 808;
const GROWN_POSTING_LIST_BYTES = 1352;
/** What an internal page has for its items after the first, at their fixed fillfactor of 70. */
const INTERNAL_ROOM_BYTES = 5675;
/** An index tuple's header and one aligned key. */
const LEAST_SEPARATOR_BYTES = 16;

export class Btree {
  readonly keys: readonly Key[];
  /** The number of entries. */
  readonly size: number;
  readonly blocks: number;
  /** What a leaf holds, as a share of what its rules would put there. Below 1 only where the size is known. */
  readonly density: number;
  /** The mean share of a leaf that is in use. */
  readonly fill: number;
  /** Equal entries can share a posting list. */
  readonly canMerge: boolean;
  /** Pages on each level, leaves first. */
  readonly levelPages: readonly number[];
  readonly paging: LeafPaging;
  private readonly pieces: readonly AgedPiece[];
  private readonly livePaging: Paging;
  private readonly fanout: number;
  private readonly postingListBytes: number;
  private readonly blockOrder: Growth["blockOrder"];
  private readonly distinct = memoize((key: number) => countDistinct(this.keys[key]!.column));
  private lazyEntries?: Entries;

  constructor(
    private readonly contents: LeafContents,
    private readonly options: BtreeOptions,
  ) {
    const { fillfactor, deduplicate, grown, blocks, stretches, gaps, sample, arrivals = contents.keys } = options;
    this.keys = contents.keys;
    const growth: Growth = grown ? growthOf(arrivals, fillfactor) : { fillfactor, blockOrder: "ascending" };
    const postingListBytes = grown ? GROWN_POSTING_LIST_BYTES : BUILT_POSTING_LIST_BYTES;
    this.postingListBytes = deduplicate ? postingListBytes : 0;
    const { pieces, separatorBytes } = packLeaves(
      contents,
      { ...growth, postingListBytes: this.postingListBytes },
      stretches !== undefined,
    );
    this.fanout = fanoutOf(separatorBytes);
    const packed = new Paging(pieces);
    this.size = packed.items;
    const placed = (this.size > 0 && gaps ? gaps() : [])
      .map((gap) => ({
        ...gap,
        from: Math.min(this.size - GAP_WIDTH, gap.before === "end" ? Infinity : this.locate(gap.before, false)),
      }))
      .sort((a, b) => a.from - b.from);
    const deadLeaves = placed.reduce((sum, gap) => sum + gap.leaves, 0);
    const leaves =
      blocks === undefined || this.size === 0
        ? packed.pages
        : Math.max(1, leavesAmong(blocks, this.fanout) - deadLeaves);
    this.density =
      leaves === packed.pages ? 1 : startsOf(pieces.map((each) => each.items / each.itemsPerPage)).at(-1)! / leaves;
    const live =
      stretches && this.size > 0
        ? scaledTo(this.size, stretches)
        : pieces.map((piece) => ({ ...piece, itemsPerPage: piece.itemsPerPage * this.density }));
    const fresh = new Paging(live);
    this.fill = Math.min(MOST_FILL, (growth.fillfactor / 100) * this.density);
    this.canMerge = options.deduplicateVersions ?? deduplicate;
    const tree = {
      keys: this.keys,
      size: this.size,
      fill: (growth.fillfactor / 100) * Math.min(1, this.density),
      locate: this.locate.bind(this),
      entriesPerLeafAt: (position: number): number => live[fresh.pieceOf(position)]!.itemsPerPage,
    };
    const aged = sample && this.size > 0 ? agedLeaves(tree, sample()) : undefined;
    this.pieces = aged?.pieces ?? live;
    this.livePaging = new Paging(this.pieces);
    const allGaps = [...placed, ...(aged?.gaps ?? [])].sort((a, b) => a.from - b.from);
    this.paging = new LeafPaging(this.livePaging, allGaps);
    this.blockOrder = (this.density < BUILT_DENSITY ? growthOf(this.keys, fillfactor) : growth).blockOrder;
    this.levelPages = this.size === 0 ? [] : pagesByLevel(this.leaves, this.fanout);
    this.blocks = Math.max(blocks ?? 0, aged?.mostLeaves ?? 0, 1 + startsOf(this.levelPages).at(-1)!);
  }

  get leaves(): number {
    return this.paging.leaves;
  }

  /** The distinct values of one key. */
  distinctValues(key: number): number {
    return this.distinct(key);
  }

  /** The first key's value at a position. Undefined for a partial index, whose positions are not that key's ranks. */
  leadingValueAt(position: number): Value | undefined {
    return this.contents.members.isAll && position < this.size ? this.keys[0]!.quantile(position) : undefined;
  }

  /**
   * About how many rows the simulator must sort to scan a new value of the first key, in an index too large to cache.
   */
  get groupSortRows(): number {
    if (this.keys.length === 1 || this.size <= REMEMBERED_ROWS) return 0;
    const rows = this.size / this.distinctValues(0);
    return isSortable({ candidates: rows, tableRows: this.size }) ? rows : 0;
  }

  /** The position just before, or just after, the entries that begin with these values. */
  locate(prefix: readonly Value[], after: boolean): number {
    return this.size === 0 ? 0 : this.entries.locate(prefix, after);
  }

  /** The heap rows of the entries in [from, to). */
  rowsBetween(from: number, to: number): number[] {
    const rows: number[] = [];
    if (from < to) this.entries.collect(from, to, rows);
    return rows;
  }

  /** Where a search for a whole key lands: past the dead entries before it, if it is not less than the next live one. */
  pastGap(position: number, values: readonly Value[]): number {
    if (values.length < this.keys.length || !this.paging.startsGap(position)) return position;
    return this.locate(values, true) > position ? position + GAP_WIDTH : position;
  }

  /** Consecutive entries from the last posting list to the first, with each list's own order kept. */
  backwardByLists(rows: readonly number[]): number[] {
    if (this.postingListBytes === 0) return rows.toReversed();
    const result = rows.slice();
    for (let start = 0, end; start < rows.length; start = end) {
      end = this.postingListEnd(rows, start);
      for (let at = start; at < end; at++) result[rows.length - end + at - start] = rows[at]!;
    }
    return result;
  }

  /** Among consecutive entries, the end of those from `start` on that have one key and would fit in a posting list. */
  postingListEnd(rows: readonly number[], start: number): number {
    const key = this.keys.map(({ valueAt }) => valueAt(rows[start]!));
    const differs = (at: number): boolean => this.keys.some(({ valueAt }, place) => valueAt(rows[at]!) !== key[place]);
    const equal = firstNear(start + 1, rows.length, differs) - start;
    if (equal === 1) return start + 1;
    const datums: Datum[] = key.map((value, at) => ({ type: this.keys[at]!.column.type, value }));
    const listBytes = this.postingListBytes || GROWN_POSTING_LIST_BYTES;
    return start + Math.min(equal, maxPostingTids(indexTupleBytes(datums), listBytes));
  }

  /** Whether the equal entries at a position are in a posting list. Versions of one row are only if their leaf filled up. */
  areInOneTuple(position: number, liveRows: number): boolean {
    const { mergedShare } = this.pieces[this.livePaging.pieceOf(position)]!;
    if (liveRows > 1 || mergedShare === undefined) return this.options.deduplicate;
    // They lie together, at one end of each pair of leaves that a split has made.
    const place = (this.livePaging.placeOf(position) / 2) % 1;
    return this.options.deduplicateVersions === true && place < mergedShare;
  }

  /** The blocks from the root down to a leaf. */
  pathTo(leaf: number): number[] {
    const onLevel = (pages: number, level: number): number =>
      this.blockOf(level, Math.min(pages - 1, Math.floor(leaf / this.fanout ** level)));
    return this.levelPages.map(onLevel).reverse();
  }

  blockOf(level: number, page: number): number {
    const opened = this.openedBefore(level, page);
    if (this.blockOrder === "ascending") return 1 + opened;
    return this.blockOrder === "descending" ? this.blocks - 1 - opened : 1 + shuffle(6, this.blocks - 1, opened, 1);
  }

  /**
   * A page takes the next block when it is opened. A level's first page opens with the second page below it, and each
   * later one when its left sibling overflows. So leaves are blocks 1, 2, 4, 5, …, and block 3 is their parent.
   */
  private openedBefore(level: number, page: number): number {
    let leaf = page;
    for (let above = level; above > 0; above--) leaf = leaf === 0 ? 1 : leaf * this.fanout + 2;
    const openedWith = (leaves: number): number[] => {
      let below = Math.min(leaves, this.leaves);
      return this.levelPages.map((pages, at) => {
        if (at === 0) return below;
        if (below === this.levelPages[at - 1]) return (below = pages);
        return (below = below < 2 ? 0 : Math.max(1, Math.ceil((below - 2) / this.fanout)));
      });
    };
    const [before, after] = [openedWith(Math.min(leaf, this.leaves - 1)), openedWith(leaf + 1)];
    const opened = [...after.slice(0, level), page, ...before.slice(level + 1)];
    return opened.slice(0, this.levelPages.length).reduce((sum, pages) => sum + pages, 0);
  }

  private get entries(): Entries {
    return (this.lazyEntries ??= entriesOf(this.contents.members, this.keys, 0, this.size));
  }
}

function scaledTo(size: number, stretches: NonNullable<IndexInfo["stretches"]>): Piece[] {
  const starts = startsOf(stretches.map(({ entries }) => entries));
  const scaled = starts.map((start) => Math.round((start * size) / starts.at(-1)!));
  return stretches.flatMap(({ leaves }, at) => {
    const items = scaled[at + 1]! - scaled[at]!;
    return items > 0 ? { items, itemsPerPage: items / leaves } : [];
  });
}

function fanoutOf(separatorBytes: number): number {
  return Math.max(2, Math.floor(INTERNAL_ROOM_BYTES / (separatorBytes + LINE_POINTER_BYTES)) + 1);
}

function pagesByLevel(leaves: number, fanout: number): number[] {
  const pages = [leaves];
  // The last page of a level keeps the item that would have moved to its right sibling.
  while (pages.at(-1)! > 1) pages.push(Math.ceil((pages.at(-1)! - 1) / fanout));
  return pages;
}

/** The levels of a tree of so many blocks, if they are the same however short or long its separators turn out. */
export function levelsAmong(blocks: number, mostKeyBytes: number): number | undefined {
  const [least, most] = [LEAST_SEPARATOR_BYTES, mostKeyBytes + align(TID_BYTES)]
    .map(fanoutOf)
    .map((fanout) => pagesByLevel(leavesAmong(blocks, fanout), fanout).length);
  return least === most ? least : undefined;
}

/** How many of so many blocks are leaves. The others are the metapage and the internal pages. */
function leavesAmong(blocks: number, fanout: number): number {
  const total = (pages: number): number => (pages <= 1 ? pages : pages + total(Math.ceil((pages - 1) / fanout)));
  return Math.max(1, firstWhere(1, blocks, (leaves) => 1 + total(leaves) > blocks) - 1);
}
