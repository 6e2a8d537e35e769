/** Counts the heap blocks that short runs of index entries point to, so that a layout can be fitted to a real table. */

export interface Tally {
  runs: number;
  entries: number;
  /** Different blocks in each run, summed: what a cold scan reads. */
  blocks: number;
  /** Changes of block, each run's first block included: what a scan pins. */
  switches: number;
  /** Stretches of neighbouring blocks in each run, summed. */
  stretches: number;
  /** Jumps that are as long as the one before, as in a cycle. */
  strides: number;
  /** The geometric mean of a switch's length, in blocks. */
  jump: number;
}

/**
 * A run lists its entries' blocks in index order. Given fractional blocks, the counts are their means over every way
 * that the pages' edges could fall, so a few runs of a described table give steady figures.
 */
export function tally(runs: readonly (readonly number[])[]): Tally {
  const { length } = runs;
  const sums = { runs: length, entries: 0, blocks: length, switches: length, stretches: length, strides: 0 };
  let jumpBits = 0;
  for (const run of runs) {
    const sorted = Float64Array.from(run).sort();
    sums.entries += run.length;
    for (let at = 1, before = 0; at < run.length; at++) {
      const [step, gap] = [run[at]! - run[at - 1]!, sorted[at]! - sorted[at - 1]!];
      sums.blocks += Math.min(1, gap);
      sums.stretches += Math.min(1, Math.max(0, gap - 1));
      sums.switches += Math.min(1, Math.abs(step));
      if (Math.abs(step) > 1) jumpBits += Math.log2(Math.abs(step));
      if (Math.abs(step) > 2 && Math.abs(step - before) <= 1) sums.strides++;
      before = step;
    }
  }
  return { ...sums, jump: 2 ** (jumpBits / Math.max(1, sums.switches - length)) };
}

/** Switches back to a block that the run has visited. */
export function returnsOf({ switches, blocks }: Tally): number {
  return switches - blocks;
}
