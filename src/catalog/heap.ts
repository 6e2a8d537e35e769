/** Which block holds a row, and what the visibility map says of it. Omitted: dead rows. */
import { uniform } from "./layout/random";
import { Paging, type Density } from "./paging";

export const BLOCK_BYTES = 8192;
export const MAX_BLOCKS = 2 ** 32 - 1;
export const HEAP_BLOCKS_PER_MAP_BLOCK = 32672;

/** The rows of one load. */
export interface HeapSegment {
  rows: number;
  density: Density;
  allVisibleShare: number;
}

export class Heap {
  readonly rows: number;
  readonly blocks: number;
  readonly allVisibleBlocks: number;
  readonly visibilityMapBlocks: number;
  private readonly paging: Paging;

  constructor(private readonly segments: readonly HeapSegment[]) {
    const paging = new Paging(segments.map(({ rows, density }) => ({ items: rows, ...density })));
    const visibleBlocks = ({ allVisibleShare }: HeapSegment, at: number): number =>
      allVisibleShare * (paging.firstPageOf(at + 1) - paging.firstPageOf(at));
    const lastVacuumed = segments.findLastIndex(({ allVisibleShare }) => allVisibleShare > 0);
    this.paging = paging;
    this.rows = paging.items;
    this.blocks = paging.pages;
    this.allVisibleBlocks = Math.round(segments.map(visibleBlocks).reduce((sum, blocks) => sum + blocks, 0));
    this.visibilityMapBlocks = Math.ceil(paging.firstPageOf(lastVacuumed + 1) / HEAP_BLOCKS_PER_MAP_BLOCK);
  }

  blockOf(row: number): number {
    return this.paging.pageOf(row);
  }

  /** For the block after the last, the number of rows. */
  firstRowOf(block: number): number {
    return this.paging.firstItemOf(block);
  }

  /** The newest load on a page decides. A share is spread at random over its load's pages. */
  isAllVisible(block: number): boolean {
    if (this.allVisibleBlocks === this.blocks) return true;
    return uniform(4, block) < this.segments[this.paging.pieceOf(this.firstRowOf(block + 1) - 1)]!.allVisibleShare;
  }
}
