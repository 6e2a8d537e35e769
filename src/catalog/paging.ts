/** Which page holds the nth item of a sequence whose density changes from piece to piece. */
import { startsOf } from "./layout/permutation";
import { firstWhere } from "./layout/search";

export interface Piece {
  items: number;
  /** A mean, where items differ in size. */
  itemsPerPage: number;
}

export class Paging {
  readonly items: number;
  readonly pages: number;
  private readonly firstItems: number[];
  /** Fractional, because a piece first fills the page on which the one before it ended. */
  private readonly firstPages: number[];

  constructor(private readonly pieces: readonly Piece[]) {
    this.firstItems = startsOf(pieces.map(({ items }) => items));
    this.firstPages = startsOf(pieces.map(({ items, itemsPerPage }) => items / itemsPerPage));
    this.items = this.firstItems.at(-1)!;
    this.pages = this.items === 0 ? 0 : this.pageOf(this.items - 1) + 1;
  }

  /** An item belongs to the page that holds its middle, which keeps rounding errors away from page boundaries. */
  pageOf(item: number): number {
    const at = this.pieceOf(item);
    return Math.floor(this.firstPages[at]! + (item - this.firstItems[at]! + 0.5) / this.pieces[at]!.itemsPerPage);
  }

  /** For the page after the last, the number of items. */
  firstItemOf(page: number): number {
    if (page >= this.pages) return this.items;
    const at = this.search(this.firstPages, page);
    return this.firstItems[at]! + Math.ceil((page - this.firstPages[at]!) * this.pieces[at]!.itemsPerPage - 0.5);
  }

  pieceOf(item: number): number {
    return this.search(this.firstItems, item);
  }

  /** The page that holds a piece's first item; after the last piece, the number of pages. */
  firstPageOf(piece: number): number {
    return piece === this.pieces.length ? this.pages : this.pageOf(this.firstItems[piece]!);
  }

  private search(starts: readonly number[], at: number): number {
    const count = this.pieces.length;
    return count === 1 ? 0 : firstWhere(1, count, (next) => starts[next]! > at) - 1;
  }
}
