/**
 * Estimates how often one call of a statement asks for each block of a file, from a sample of its calls. A block that
 * several calls ask for keeps its own rate. Any other stands for its neighbours too, which the next calls will ask for.
 */

/** Blocks from `from` up to `to`, each asked for `rate` times in a call. */
export interface Extent {
  from: number;
  to: number;
  rate: number;
}

/** Asked for by so many calls, a block is taken to be popular, and not met by chance. */
const POPULAR_CALLS = 3;
/** An extent spans the blocks of so many calls, which makes its rate good to a quarter. */
const CALLS_PER_EXTENT = 16;

/** `calls` lists the different blocks that each call has asked for. */
export function extentsOf(calls: readonly (readonly number[])[], fileBlocks: number): Extent[] {
  const askers = new Map<number, number[]>();
  for (const [call, blocks] of calls.entries())
    for (const block of blocks) if (!askers.get(block)?.push(call)) askers.set(block, [call]);
  const popular: Extent[] = [];
  const groups: { from: number; last: number; requests: number; calls: Set<number> }[] = [];
  for (const [block, by] of [...askers].sort(([a], [b]) => a - b)) {
    const [rate, run, group] = [by.length / calls.length, popular.at(-1), groups.at(-1)];
    if (by.length >= Math.min(POPULAR_CALLS, calls.length)) {
      if (run?.to === block && run.rate === rate) run.to += 1;
      else popular.push({ from: block, to: block + 1, rate });
    } else if (group && group.calls.size < CALLS_PER_EXTENT) {
      [group.last, group.requests] = [block, group.requests + by.length];
      for (const call of by) group.calls.add(call);
    } else groups.push({ from: block, last: block, requests: by.length, calls: new Set(by) });
  }
  // The blocks go on beyond the outermost that were met, by about the gap between two calls.
  const smoothed = groups.map(({ from, last, requests, calls: own }, at): Extent => {
    const gap = own.size > 1 ? Math.round((last - from) / (own.size - 1)) : fileBlocks;
    const [first, to] = [
      at === 0 ? Math.max(0, from - gap) : from,
      groups[at + 1]?.from ?? Math.min(fileBlocks, last + 1 + gap),
    ];
    return { from: first, to, rate: requests / calls.length / (to - first) };
  });
  return [...popular, ...smoothed];
}
