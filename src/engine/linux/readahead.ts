/**
 * Which blocks the kernel reads ahead, as in Linux 6.18's mm/readahead.c, in 8 kB blocks rather than pages.
 * The file system has large folios, as XFS and recent ext4 do. Omitted: a shortage of memory for them.
 *
 * With read_ahead_kb 512, reading a file from its start gives windows of 32, 64, 96, 64, 128, 128, 256, 256, 512, … kB:
 * they double, but are trimmed to end on a folio's boundary. Reading it backwards gives none.
 */
import type { PageCache } from "./page-cache";
import { SEGMENT_BLOCKS, type RelationFile } from "../relation-file";

/** A run of blocks that is read at once. */
export interface Window {
  readonly start: number;
  readonly size: number;
  /** The marker goes this many blocks before the end. */
  readonly asyncSize: number;
  readonly folioBlocks: number;
  /** The size of the folio that carries the marker. A scan that skips blocks is less likely to miss a large one. */
  readonly markerBlocks: number;
}

/** The kernel's page is 4 kB. */
export const PAGE_BLOCKS = 0.5;

/** A window that follows a miss has folios of one page. Each marker then quadruples them. */
const FIRST_FOLIO_BLOCKS = PAGE_BLOCKS;
const FOLIO_GROWTH = 4;

export interface ReadaheadLimits {
  readonly readAheadBlocks: number;
  readonly maxRequestBlocks: number;
}

/** struct file_ra_state: each process has one for each segment that it has opened. */
export class Readahead {
  /** The block after the last one read. */
  nextBlock = -1;
  readonly endBlock: number;
  private readonly firstBlock: number;
  private window: Window = exactly(0, 0);
  private folioBlocks = FIRST_FOLIO_BLOCKS;

  constructor(
    private readonly cache: PageCache,
    private readonly limits: ReadaheadLimits,
    readonly file: RelationFile,
    segment: number,
  ) {
    this.firstBlock = segment * SEGMENT_BLOCKS;
    this.endBlock = Math.min(file.blocks, this.firstBlock + SEGMENT_BLOCKS);
  }

  /** page_cache_sync_ra, with read-ahead on. `wanted` is what is left of the caller's read. */
  onMiss(block: number, wanted: number): Window {
    const max = this.maxWindow(wanted);
    if (block === this.firstBlock || block === this.nextBlock || wanted > max) {
      const size = firstSize(wanted, max);
      return this.restartAt(block, size, size > wanted ? size - wanted : Math.ceil(size / 2));
    }
    // A run of cached blocks just before this one shows a sequential reader, whichever process it was.
    const history = this.cachedBefore(block, max);
    if (history <= wanted) return exactly(block, wanted);
    const run = block - history === this.firstBlock ? 2 * history : history;
    return this.restartAt(block, Math.min(run + wanted, max), 1);
  }

  /** page_cache_async_ra */
  onMarker(block: number, wanted: number): Window | undefined {
    const max = this.maxWindow(wanted);
    const { start, size, asyncSize } = this.window;
    if (block === start + size - asyncSize) return this.advanceTo(start + size, nextSize(size, max), max);
    // Another process left this marker. What is cached beyond it tells how large its window was.
    const ahead = 1 + this.cachedAfter(block, max);
    return ahead > max ? undefined : this.advanceTo(block + ahead, nextSize(ahead + wanted, max), max);
  }

  private restartAt(start: number, size: number, asyncSize: number): Window {
    this.folioBlocks = FIRST_FOLIO_BLOCKS;
    this.window = { start, size, asyncSize, folioBlocks: this.folioBlocks, markerBlocks: 1 };
    return this.window;
  }

  /** The window is trimmed to end on a folio's boundary, and nobody waits for any of it. */
  private advanceTo(start: number, fullSize: number, max: number): Window {
    const folioBlocks = this.folioBlocks * FOLIO_GROWTH;
    const overhang = (start + fullSize) % Math.min(folioBlocks, alignmentOf(max));
    const size = overhang < fullSize ? fullSize - overhang : fullSize;
    this.folioBlocks = Math.min(folioBlocks, 2 ** Math.floor(Math.log2(size)));
    const markerBlocks = Math.min(this.folioBlocks, alignmentOf(start));
    this.window = { start, size, asyncSize: size, folioBlocks: this.folioBlocks, markerBlocks };
    return this.window;
  }

  private maxWindow(wanted: number): number {
    return Math.max(this.limits.readAheadBlocks, Math.min(wanted, this.limits.maxRequestBlocks));
  }

  private cachedBefore(block: number, max: number): number {
    const limit = Math.min(max, block - this.firstBlock);
    let count = 0;
    while (count < limit && this.cache.has(this.file, block - count - 1)) count++;
    return count;
  }

  private cachedAfter(block: number, max: number): number {
    const limit = Math.min(max, this.endBlock - block - 1);
    let count = 0;
    while (count < limit && this.cache.has(this.file, block + count + 1)) count++;
    return count;
  }
}

/** A window of just these blocks, with no marker. */
export function exactly(start: number, size: number): Window {
  return { start, size, asyncSize: 0, folioBlocks: FIRST_FOLIO_BLOCKS, markerBlocks: 0 };
}

/** The largest power of two that divides a positive number of blocks. */
function alignmentOf(blocks: number): number {
  return (blocks & -blocks) >>> 0;
}

/** get_init_ra_size */
function firstSize(wanted: number, max: number): number {
  const size = 2 ** Math.ceil(Math.log2(wanted));
  if (size <= max / 32) return 4 * size;
  return size <= max / 4 ? 2 * size : max;
}

/** get_next_ra_size */
function nextSize(size: number, max: number): number {
  if (size < max / 16) return 4 * size;
  return size <= max / 2 ? 2 * size : max;
}
