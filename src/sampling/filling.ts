/**
 * What the skipped rounds of a loop leave in the caches. Each window shows over which stretch of a file it meets new
 * blocks, and how fast. The gap after it is taken to meet that stretch's blocks at random, at the same rate. Lookups
 * that move along the file leave that stretch behind, and so gain nothing.
 */
import { uniform } from "../common/random";
import type { Settings } from "../settings/settings";
import type { Residency } from "../engine/relation-file";

export class FillingCaches {
  private readonly sharedBuffers: Stretch[] = [];
  private readonly pageCache: Stretch[] = [];

  private readonly others: ((ratio: number) => void)[] = [];

  constructor(private readonly settings: Settings) {}

  watch(initial: Residency): Residency {
    const [shared, paged] = [new Stretch(), new Stretch()];
    this.sharedBuffers.push(shared);
    this.pageCache.push(paged);
    return {
      inSharedBuffers: (block) => initial.inSharedBuffers(block) || shared.has(block),
      inPageCache: (block) => initial.inPageCache(block) || paged.has(block),
    };
  }

  /** For a cache that a node keeps itself. */
  onSkip(fill: (ratio: number) => void): void {
    this.others.push(fill);
  }

  /** The gap is so many times as long as what was simulated since the last one. */
  skip(ratio: number): void {
    fill(this.sharedBuffers, this.settings.shared_buffers, ratio);
    fill(this.pageCache, this.settings["scanlens.page_cache"], ratio);
    for (const other of this.others) other(ratio);
  }
}

function fill(stretches: readonly Stretch[], capacityBlocks: number, ratio: number): void {
  const room = stretches.reduce((left, { met }) => left - met, capacityBlocks);
  const unmet = stretches.reduce((sum, stretch) => sum + stretch.unmet, 0);
  for (const stretch of stretches) stretch.skip(ratio, Math.max(0, room) / Math.max(1, unmet));
}

/** Of one file in one cache. It hears only of blocks that the cache has never held. */
class Stretch {
  met = 0;
  private recent = { met: 0, first: Infinity, last: -1 };
  private filled = { first: 0, last: -1, share: 0 };
  private previous = -1;

  get unmet(): number {
    return Math.max(0, this.recent.last - this.recent.first + 1 - this.met);
  }

  has(block: number): boolean {
    const { recent, filled } = this;
    if (block !== this.previous) {
      this.previous = block;
      this.met += 1;
      recent.met += 1;
      recent.first = Math.min(recent.first, block);
      recent.last = Math.max(recent.last, block);
    }
    return block >= filled.first && block <= filled.last && uniform(12, block) < filled.share;
  }

  skip(ratio: number, mostShare: number): void {
    const { met, first, last } = this.recent;
    const stayAbsent = (1 - this.filled.share) * (this.unmet / (this.unmet + met)) ** ratio;
    if (met > 1) this.filled = { first, last, share: Math.min(mostShare, 1 - stayAbsent) };
    this.recent = { met: 0, first: Infinity, last: -1 };
  }
}
