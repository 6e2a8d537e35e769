/** Which page holds the nth item of a sequence whose density changes from piece to piece. */
import { startsOf } from "../layout/permutation";
import { firstWhere } from "../../common/search";

export interface Density {
  /** A mean, where items differ in size. */
  itemsPerPage: number;
  /** Where it matters just which items share a page: the page of each, in a pattern that repeats. */
  pattern?: Uint16Array;
}

export interface Piece extends Density {
  items: number;
  /** The length of a piece that has no items. */
  emptyPages?: number;
}

export class Paging {
  readonly items: number;
  readonly pages: number;
  private readonly firstItems: number[];
  /** Fractional, because a piece first fills the page on which the one before it ended. */
  private readonly firstPages: number[];

  constructor(private readonly pieces: readonly Piece[]) {
    this.firstItems = startsOf(pieces.map(({ items }) => items));
    this.firstPages = startsOf(pieces.map((piece) => piece.emptyPages ?? pagesFor(piece, piece.items)));
    this.items = this.firstItems.at(-1)!;
    // In a bloated relation the last item's middle may lie pages before the end.
    this.pages = Math.max(this.items === 0 ? 0 : this.pageOf(this.items - 1) + 1, Math.round(this.firstPages.at(-1)!));
  }

  /** An item belongs to the page that holds its middle, which keeps rounding errors away from page boundaries. */
  pageOf(item: number): number {
    return Math.floor(this.placeOf(item));
  }

  /** Where an item's middle lies, in pages. */
  placeOf(item: number): number {
    const at = this.pieceOf(item);
    return this.firstPages[at]! + pagesFor(this.pieces[at]!, item - this.firstItems[at]! + 0.5);
  }

  /** For the page after the last, the number of items. */
  firstItemOf(page: number): number {
    if (page >= this.pages) return this.items;
    const at = this.search(this.firstPages, page);
    const { itemsPerPage, pattern } = this.pieces[at]!;
    const even = this.firstItems[at]! + Math.ceil((page - this.firstPages[at]!) * itemsPerPage - 0.5);
    if (!pattern) return Math.min(this.items, even + 0);
    const [from, to] = [Math.max(0, even - pattern.length), Math.min(this.items, even + pattern.length)];
    return firstWhere(from, to, (item) => this.pageOf(item) >= page);
  }

  pieceOf(item: number): number {
    return this.search(this.firstItems, item);
  }

  /** The page that holds a piece's first item; after the last piece, the number of pages. */
  firstPageOf(piece: number): number {
    if (piece === this.pieces.length) return this.pages;
    return this.pieces[piece]!.items === 0 ? Math.ceil(this.firstPages[piece]!) : this.pageOf(this.firstItems[piece]!);
  }

  private search(starts: readonly number[], at: number): number {
    const count = this.pieces.length;
    return count === 1 ? 0 : firstWhere(1, count, (next) => starts[next]! > at) - 1;
  }
}

export function pagesFor({ itemsPerPage, pattern }: Density, items: number): number {
  if (!pattern) return items / itemsPerPage;
  const repeats = Math.floor(items / pattern.length);
  return repeats * (pattern[pattern.length - 1]! + 1) + pattern[Math.floor(items - repeats * pattern.length)]!;
}
