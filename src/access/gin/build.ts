/**
 * A GIN index's pages, as ginentrypage.c, gindatapage.c and ginfast.c lay them out: a tree of entries, each with its list of
 * rows or a posting tree of its own, and a pending list of the rows that have yet to be merged into those.
 */
import type { Index, IndexKey } from "../../schema/catalog";
import type { ElementKind } from "../../expression/search/element-query";
import type { Elements } from "../../data/search/elements";
import type { IndexedTable, IndexInfo } from "../am";
import { indexSize, PAGE_ROOM_BYTES, withSize } from "../size";
import { lazy } from "../../common/lazy";
import { typeStorage } from "../../types/types";
import { align, INDEX_TUPLE_HEADER_BYTES, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { BOOLEAN } from "../../settings/values";

/** GinMaxItemSize: a longer list of rows moves to a posting tree. */
const MAX_ITEM_BYTES = 2712;
/** The default of gin_pending_list_limit. */
const PENDING_LIMIT_KB = 4096;
/** Entries arrive in order in a build, so each page stays as it was split, in half. At random they end ln 2 full. */
const [FILL_BUILT, FILL_GROWN] = [0.5, Math.LN2];
/** The bits of a TID's offset, in the integers whose differences a posting list stores 7 bits to a byte. */
const OFFSET_BITS = 11;

export interface GinIndex extends Index {
  /** For each key. */
  kinds: ElementKind[];
  elements(key: number): Elements;
  layout(): GinLayout;
  /** The pages of the posting tree for an element of so many rows. 0 if its list lies in its entry. */
  postingPages(rows: number): number;
}

/** GinStatsData. The blocks are in this order, after the metapage. */
export interface GinLayout {
  entryPages: number;
  dataPages: number;
  pendingPages: number;
  entries: number;
  /** The entries of a mean row, and their size in the pending list. */
  rowEntries: number;
  rowBytes: number;
  /** 0 without fastupdate. */
  pendingLimitPages: number;
  /** The pages of each level of the entry tree, from the root down. */
  levels: number[];
  /** The most pages that the pending list can have, where its length is not known. */
  mostPendingPages?: number;
}

/** Undefined for an operator class that is not modelled. */
export function elementKindOf({ expression: { type }, operatorClass }: IndexKey): ElementKind | undefined {
  if (operatorClass === "gin_trgm_ops") return "trigram";
  if (operatorClass === "jsonb_path_ops") return "path";
  if (type.element) return "array";
  return ({ jsonb: "jsonb", tsvector: "lexeme" } as const)[type.name];
}

export function build(info: IndexInfo, table: IndexedTable): GinIndex {
  const { keys } = info.definition;
  const kinds = keys.map((key) => elementKindOf(key)!);
  const elements = (key: number): Elements => table.elements(keys[key]!.expression, kinds[key]!);
  const postingBytes = (rows: number): number => {
    const gapBlocks = table.heap.blocks / Math.max(1, rows);
    return rows * (gapBlocks < 1 ? 1 + gapBlocks : Math.ceil((Math.log2(gapBlocks) + OFFSET_BITS + 1) / 7));
  };
  const postingPages = (rows: number): number => {
    const leaves = postingBytes(rows) > MAX_ITEM_BYTES ? Math.ceil(postingBytes(rows) / PAGE_ROOM_BYTES) : 0;
    return leaves + Number(leaves > 1);
  };
  const layout = lazy((): GinLayout => {
    const all = kinds.map((kind, key) => ({
      ...elements(key),
      tupleBytes: entryBytes(kind, elements(key), keys[key]!),
    }));
    const total = (of: (each: (typeof all)[0]) => number): number => all.reduce((sum, each) => sum + of(each), 0);
    const sumOver = (counts: readonly number[], of: (rows: number) => number): number =>
      counts.reduce((sum, rows) => sum + of(rows), 0);
    const inLineBytes = total(({ commonCounts, distinct, perRow, tupleBytes }) => {
      const others = Math.max(0, distinct - commonCounts.length);
      const otherRows = Math.max(0, perRow * table.heap.rows - sumOver(commonCounts, (rows) => rows));
      const common = sumOver(commonCounts, (rows) => (postingPages(rows) > 0 ? 0 : postingBytes(rows)));
      return (
        distinct * (tupleBytes + POSTING_HEADER_BYTES) + common + others * postingBytes(otherRows / Math.max(1, others))
      );
    });
    const entries = Math.max(
      1,
      total(({ distinct }) => distinct),
    );
    const [rowEntries, rowBytes] = [
      total(({ perRow }) => perRow),
      total(({ perRow, tupleBytes }) => perRow * tupleBytes),
    ];
    const pending = pendingList(info, table, rowBytes);
    const dataPages = total(({ commonCounts }) => sumOver(commonCounts, postingPages));
    const levels = [Math.ceil(inLineBytes / PAGE_ROOM_BYTES / (info.grown ? FILL_GROWN : FILL_BUILT)) || 1];
    const fanOut = (FILL_GROWN * PAGE_ROOM_BYTES) / Math.max(...all.map(({ tupleBytes }) => tupleBytes));
    while (levels[0]! > 1) levels.unshift(Math.ceil(levels[0]! / Math.max(2, fanOut)));
    const entryPages = info.size
      ? Math.max(1, info.size.pages - 1 - dataPages - pending.pendingPages)
      : sumOver(levels, (pages) => pages);
    return {
      entryPages,
      dataPages,
      entries,
      levels,
      rowEntries,
      rowBytes,
      pendingLimitPages: pendingLimitOf(info),
      ...pending,
    };
  });
  const pagesFor = (): number => 1 + layout().entryPages + layout().dataPages + layout().pendingPages;
  return withSize(info, { kinds, elements, layout, postingPages }, () => indexSize(info, table, pagesFor));
}

/** A list's first TID and its length. */
const POSTING_HEADER_BYTES = 8;

/** An entry without its rows, and its line pointer. Trigrams and paths are stored as integers. */
function entryBytes(kind: ElementKind, { elementBytes }: Elements, { expression: { type } }: IndexKey): number {
  const fixedBytes = kind === "trigram" || kind === "path" ? 4 : typeStorage(type.element ?? type).lengthBytes;
  return align(INDEX_TUPLE_HEADER_BYTES + (fixedBytes > 0 ? fixedBytes : 1 + elementBytes)) + LINE_POINTER_BYTES;
}

/**
 * Each row that came after the build or the last VACUUM has its entries in the list, which is emptied whenever it passes
 * its limit. Of a real index whose list was not measured, the rows on pages that are not all-visible are taken for those.
 */
function pendingList(
  info: IndexInfo,
  { heap }: IndexedTable,
  rowBytes: number,
): Pick<GinLayout, "pendingPages" | "mostPendingPages"> {
  const { pendingPages, vacuumedBlocks, size } = info;
  if (typeof pendingPages === "number") return { pendingPages };
  const limit = pendingLimitOf(info);
  if (limit === 0) return { pendingPages: 0 };
  const pagesFor = (rows: number): number => Math.ceil((rows * rowBytes) / PAGE_ROOM_BYTES);
  if (!size) return { pendingPages: pagesFor(heap.rows - heap.firstRowOf(vacuumedBlocks)) % limit };
  const most = Math.min(limit, Math.max(0, size.pages - 2));
  const changedRows = heap.rows * (1 - heap.allVisibleBlocks / Math.max(1, heap.blocks));
  return { pendingPages: Math.min(Math.round(most / 2), pagesFor(changedRows)), mostPendingPages: most };
}

function pendingLimitOf({ options }: IndexInfo): number {
  if (BOOLEAN.parse(options.get("fastupdate") ?? "on") === false) return 0;
  return Math.ceil((1024 * Number(options.get("gin_pending_list_limit") ?? PENDING_LIMIT_KB)) / PAGE_ROOM_BYTES);
}
