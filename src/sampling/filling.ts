/**
 * Estimates what the skipped iterations of a sampled loop leave in shared buffers and the page cache.
 *
 * Each window shows in which range of a file the loop meets new blocks, and how fast. The gap after it is taken to read
 * blocks of that range at random, at the same rate. Lookups that move along the file leave the range behind, and so
 * gain nothing from it.
 */
import { uniform } from "../common/random";
import type { Residency } from "../engine/relation-file";
import type { Settings } from "../settings/settings";
import { imagedBlocksLimit } from "../engine/postgres/wal";

/** Arbitrary. It only keeps these draws independent of others. */
const SEED = 12;

export class FillingCaches {
  private readonly sharedBuffers: FileFill[] = [];
  private readonly pageCache: FileFill[] = [];
  private readonly changed: FileFill[] = [];
  private readonly listeners: ((ratio: number) => void)[] = [];

  constructor(private readonly settings: Settings) {}

  /** Returns a file's residency: what was cached at the start, and what the gaps have read since. */
  watch(initial: Residency): Residency {
    const [inBuffers, inPageCache] = [new FileFill(), new FileFill()];
    this.sharedBuffers.push(inBuffers);
    this.pageCache.push(inPageCache);
    return {
      inSharedBuffers: (block) => initial.inSharedBuffers(block) || inBuffers.has(block),
      inPageCache: (block) => initial.inPageCache(block) || inPageCache.has(block),
    };
  }

  /** Tells of a block that no window has changed whether a gap has, since the last checkpoint. */
  watchChanges(): (block: number) => boolean {
    const fill = new FileFill();
    this.changed.push(fill);
    return (block) => fill.has(block);
  }

  /** For a node with a cache of its own, as Memoize has. */
  onSkip(listener: (ratio: number) => void): void {
    this.listeners.push(listener);
  }

  /** Notes a gap that is `ratio` times as long as what was simulated since the last one. */
  skip(ratio: number): void {
    fillCache(this.sharedBuffers, this.settings.shared_buffers, ratio);
    fillCache(this.pageCache, this.settings["scanlens.page_cache"], ratio);
    fillCache(this.changed, imagedBlocksLimit(this.settings), ratio);
    for (const listener of this.listeners) listener(ratio);
  }
}

/** The files share the cache's free room in proportion to their unseen blocks. */
function fillCache(files: readonly FileFill[], capacityBlocks: number, ratio: number): void {
  const freeBlocks = files.reduce((left, file) => left - file.seenBlocks, capacityBlocks);
  const unseenBlocks = files.reduce((sum, file) => sum + file.unseenBlocks, 0);
  for (const file of files) file.skip(ratio, Math.max(0, freeBlocks) / Math.max(1, unseenBlocks));
}

/**
 * One file in one cache. The cache asks it only about blocks that it has never held, so each question is a new block.
 */
class FileFill {
  seenBlocks = 0;
  /** The new blocks since the last gap, and their range. */
  private window = { blocks: 0, first: Infinity, last: -1 };
  /** The range in which the gaps have read blocks, and the share of it that they read. */
  private filled = { first: 0, last: -1, share: 0 };
  private previousBlock = -1;

  get unseenBlocks(): number {
    return Math.max(0, this.window.last - this.window.first + 1 - this.seenBlocks);
  }

  has(block: number): boolean {
    const { window, filled } = this;
    if (block !== this.previousBlock) {
      this.previousBlock = block;
      this.seenBlocks += 1;
      window.blocks += 1;
      window.first = Math.min(window.first, block);
      window.last = Math.max(window.last, block);
    }
    return block >= filled.first && block <= filled.last && uniform(SEED, block) < filled.share;
  }

  skip(ratio: number, maxShare: number): void {
    const { blocks, first, last } = this.window;
    const absentShare = (1 - this.filled.share) * (this.unseenBlocks / (this.unseenBlocks + blocks)) ** ratio;
    if (blocks > 1) this.filled = { first, last, share: Math.min(maxShare, 1 - absentShare) };
    this.window = { blocks: 0, first: Infinity, last: -1 };
  }
}
