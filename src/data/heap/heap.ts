/** Which block holds a row, and what the visibility map says of it. */
import { ordinals, spread } from "../layout/permutation";
import { uniform } from "../../common/random";
import { memoize } from "../../common/lazy";
import { Paging, type Density } from "./paging";

export const MAX_BLOCKS = 2 ** 32 - 1;
export const HEAP_BLOCKS_PER_MAP_BLOCK = 32672;

/** A stretch of the heap whose pages are alike, such as the rows of one load. */
export interface HeapSegment {
  rows: number;
  density: Density;
  /** The length of a segment that has no rows. */
  emptyBlocks?: number;
  allVisibleShare: number;
  /** The all-visible pages come first, as in a table that is only appended to. Otherwise they lie at random. */
  visibleFirst?: boolean;
}

const SAMPLE_BLOCKS = 512;

export class Heap {
  readonly rows: number;
  readonly blocks: number;
  readonly allVisibleBlocks: number;
  readonly visibilityMapBlocks: number;
  /** Caches the blocks that a set of rows lies on. */
  readonly pagesByRowSet = new WeakMap<object, { readonly count: number; blockAt(ordinal: number): number }>();
  private readonly paging: Paging;

  private readonly segments: readonly HeapSegment[];
  private readonly isWritten?: (block: number) => boolean;

  /** `written` tells the rows that were updated or deleted since the last vacuum. */
  constructor(all: readonly HeapSegment[], written?: (row: number) => boolean) {
    const segments = (this.segments = all.filter(({ rows, emptyBlocks = 0 }) => rows + emptyBlocks > 0));
    const paging = new Paging(
      segments.map(({ rows, density, emptyBlocks }) => ({ items: rows, emptyPages: emptyBlocks, ...density })),
    );
    const visibleBlocks = ({ allVisibleShare }: HeapSegment, at: number): number =>
      allVisibleShare * (paging.firstPageOf(at + 1) - paging.firstPageOf(at));
    const lastVacuumed = segments.findLastIndex(({ allVisibleShare }) => allVisibleShare > 0);
    this.paging = paging;
    this.rows = paging.items;
    this.blocks = paging.pages;
    this.isWritten = written && memoize((block) => this.rowsOn(block).some(written));
    const sample = written ? spread(this.blocks, SAMPLE_BLOCKS) : [];
    this.allVisibleBlocks = Math.round(
      sample.length > 0
        ? (this.blocks * sample.filter((block) => this.isAllVisible(block)).length) / sample.length
        : segments.map(visibleBlocks).reduce((sum, blocks) => sum + blocks, 0),
    );
    this.visibilityMapBlocks = Math.ceil(paging.firstPageOf(lastVacuumed + 1) / HEAP_BLOCKS_PER_MAP_BLOCK);
  }

  blockOf(row: number): number {
    return this.paging.pageOf(row);
  }

  /** For the block after the last, the number of rows. */
  firstRowOf(block: number): number {
    return this.paging.firstItemOf(block);
  }

  rowsOn(block: number): number[] {
    const first = this.firstRowOf(block);
    return ordinals(this.firstRowOf(block + 1) - first).map((at) => first + at);
  }

  /** The newest load on a page decides. */
  isAllVisible(block: number): boolean {
    if (this.isWritten?.(block)) return false;
    if (this.allVisibleBlocks === this.blocks) return true;
    const { paging } = this;
    const at = paging.pieceOf(this.firstRowOf(block + 1) - 1);
    const { allVisibleShare, visibleFirst } = this.segments[at]!;
    if (!visibleFirst) return uniform(4, block) < allVisibleShare;
    return block - paging.firstPageOf(at) < allVisibleShare * (paging.firstPageOf(at + 1) - paging.firstPageOf(at));
  }
}
