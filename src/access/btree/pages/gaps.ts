/**
 * The leaves of a B-tree, where some runs of them hold only dead entries. A scan steps through such a run, as
 * _bt_readnextpage does, and finds nothing.
 *
 * Positions count live entries, and entry n lies at n + 0.5. A gap takes the first quarter of the position of the entry
 * after it, or the last quarter of the index. So a range that begins with that entry includes it, and one that ends
 * before that entry does not.
 */
import type { Paging } from "../../../data/heap/paging";
import type { DeadEntries } from "../../scan";
import type { IndexGap } from "../../am";

export const GAP_WIDTH = 0.25;

export interface PlacedGap extends Pick<IndexGap, "leaves" | "unkilled"> {
  from: number;
}

export class LeafPaging {
  readonly leaves: number;

  /** `gaps` are in order. */
  constructor(
    private readonly live: Paging,
    private readonly gaps: readonly PlacedGap[],
  ) {
    this.leaves = gaps.reduce((sum, gap) => sum + gap.leaves, live.pages);
  }

  leafAt(position: number): number {
    return this.gaps.reduce(
      (leaf, gap) => leaf + Math.floor(gap.leaves * shareBefore(gap, position)),
      this.liveLeafOf(Math.floor(position)),
    );
  }

  /** The leaf on which the positions before this one end. */
  leafBefore(position: number): number {
    return this.gaps.reduce(
      (leaf, gap) => leaf + Math.floor(gap.leaves * shareBefore(gap, position)),
      this.liveLeafOf(Math.ceil(position) - 1),
    );
  }

  leafStart(leaf: number): number {
    let skipped = 0;
    for (const { from, leaves } of this.gaps) {
      const into = leaf - skipped - this.liveLeafOf(Math.floor(from));
      if (into <= 0) break;
      if (into <= leaves) return from + (GAP_WIDTH * into) / leaves;
      skipped += leaves;
    }
    return this.live.firstItemOf(leaf - skipped);
  }

  startsGap(position: number): boolean {
    return this.gaps.some(({ from }) => from === position);
  }

  /** The entries between two positions that are dead, but that a scan has to look up in the heap to learn it. */
  unkilledBetween(from: number, to: number): DeadEntries[] {
    return this.gaps.flatMap((gap) => {
      const [start, end] = [shareBefore(gap, from), shareBefore(gap, to)];
      if (!gap.unkilled || start === end) return [];
      const { entries, fromBlock, toBlock } = gap.unkilled;
      const blockAt = (share: number): number => Math.round(fromBlock + share * (toBlock - fromBlock));
      return { entries: entries * (end - start), fromBlock: blockAt(start), toBlock: blockAt(end) };
    });
  }

  private liveLeafOf(entry: number): number {
    return this.live.pageOf(Math.max(0, Math.min(this.live.items - 1, entry)));
  }
}

function shareBefore({ from }: PlacedGap, position: number): number {
  return Math.max(0, Math.min(1, (position - from) / GAP_WIDTH));
}
