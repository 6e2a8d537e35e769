/** Where the loads of a table that has been written to lie in its heap. zones.ts works that out. */
import type { Density } from "../../../data/heap/paging";
import type { RankRange } from "../../../data/layout/column";

/** Consecutive rows of the load with this number. */
export interface Part extends RankRange {
  load: number;
}

export interface Zone {
  /** Both are fractional, because a load first fills the page on which the one before it ended. */
  firstBlock: number;
  blocks: number;
  /** Each is spread evenly over the blocks. */
  parts: readonly Part[];
  /** The step at which its pages were added, and the share of them that was all-visible then. */
  step: number;
  allVisibleShare: number;
  /** Its load's packing, until the zone changes. */
  density?: Density;
  /** VACUUM has removed rows from it, and recorded the room. Pruning does not record any. */
  isInFreeSpaceMap?: boolean;
}

export interface HeapLayout {
  zones: readonly Zone[];
  /** The loads from this one on are not yet in a zone. */
  placedLoads: number;
  /** What fillfactor keeps free on each page. */
  reservedBytes: number;
}
