/** When the index prefetching patches give a scan its read stream: the rules tried or proposed on pgsql-hackers. */
import type { Settings } from "../../settings/settings";

/** What the scan has done since it began, or began again. It is about to switch to another heap block. */
export interface ScanCounts {
  /** Leaves that had a match, the present one included. */
  batches: number;
  rows: number;
  heapBlocks: number;
  /** Those of the heap blocks that were not in shared buffers. */
  heapReads: number;
}

export interface StartingRule {
  isMet(counts: ScanCounts): boolean;
  /** What the report says of a scan that never met the rule. */
  whyNot: string;
}

/** INDEX_PREFETCH_BLKSWITCH_THRESHOLD */
const BLOCK_SWITCHES = 4;

export function startingRule(settings: Settings): StartingRule {
  const threshold = settings.read_stream_threshold;
  switch (settings["scanlens.prefetch_start"]) {
    case "second-leaf":
      return { isMet: ({ batches }) => batches > 1, whyNot: "ends within the first leaf page" };
    case "block-switches":
      return {
        isMet: ({ heapBlocks }) => heapBlocks + 1 >= BLOCK_SWITCHES,
        whyNot: `ends within ${BLOCK_SWITCHES - 1} heap blocks`,
      };
    case "items":
      return { isMet: ({ rows }) => rows >= threshold, whyNot: `needs no heap block after row ${threshold}` };
    case "reads":
      return { isMet: ({ heapReads }) => heapReads >= threshold, whyNot: `needs no more than ${threshold} heap reads` };
    case "always":
      return { isMet: () => true, whyNot: "needs no heap block" };
  }
}
