/** What rows take up in the executor's memory and in its temporary files. Widths are the planner's. */
import { align } from "../../../data/heap/tuple";
import type { Estimate } from "../../../planner/plan";

const MINIMAL_TUPLE_HEADER_BYTES = 16;
const LENGTH_WORD_BYTES = 4;
/** A tape or a tuplestore leaves out a minimal tuple's padding. */
const PADDING_BYTES = 10;

/** A MinimalTuple in memory. */
export function tupleBytes({ widthBytes }: Estimate): number {
  return align(MINIMAL_TUPLE_HEADER_BYTES + widthBytes);
}

/** In a hash join's batch file, each tuple follows its hash value. */
export function spilledBytes(rows: number, { widthBytes }: Estimate): number {
  return rows * (LENGTH_WORD_BYTES + MINIMAL_TUPLE_HEADER_BYTES + widthBytes);
}

/** In the temporary file of a sort or a tuplestore. */
export function tapeBytes(rows: number, plan: Estimate): number {
  return spilledBytes(rows, plan) - rows * PADDING_BYTES;
}

/** A pointer to each tuple, and the header of its allocation. */
export const STORED_OVERHEAD_BYTES = 16;
