/**
 * The buffer pool once it has settled under a steady mix, without running it there. Requests for a block arrive at random,
 * and the clock sweep of freelist.c comes round at a steady pace. That pace is the one at which the pool is just full.
 */

/** BM_MAX_USAGE_COUNT */
const MAX_USAGE = 5;
/** From here on, a block is as good as never evicted. */
const ALWAYS_RESIDENT = 8;
const BISECTIONS = 50;
/** Rates that differ by less than this factor are solved for as one. */
const RATE_STEP = 1.03;

/** So many blocks, each asked for `rate` times in a call. */
export interface Demand {
  blocks: number;
  rate: number;
}

/**
 * Returns the chance that a block of some rate is in the pool. `newBlocks` are added to the files in each call, and are
 * not asked for again.
 */
export function settle(demands: Iterable<Demand>, newBlocks: number, buffers: number): (rate: number) => number {
  const steps = new Map<number, number>();
  for (const { blocks, rate } of demands) {
    const step = Math.round(Math.log(rate) / Math.log(RATE_STEP));
    if (rate > 0) steps.set(step, (steps.get(step) ?? 0) + blocks);
  }
  const held = (sweepCalls: number): number =>
    [...steps].reduce(
      (sum, [step, blocks]) => sum + blocks * residentShare(RATE_STEP ** step * sweepCalls),
      2 * newBlocks * sweepCalls,
    );
  let [low, high] = [1e-6, 1e18];
  for (let round = 0; round < BISECTIONS; round++) {
    const middle = Math.sqrt(low * high);
    if (held(middle) > buffers) high = middle;
    else low = middle;
  }
  return (rate) => residentShare(rate * low);
}

/**
 * For a block that is asked for so many times in a sweep. It comes in with a usage count of 1, each request adds one, and
 * each sweep takes one off or else evicts it.
 */
export function residentShare(requests: number): number {
  if (requests >= ALWAYS_RESIDENT) return 1;
  const none = Math.exp(-requests);
  // The sweeps that it takes to fall by one from each count, highest first. Requests meanwhile add counts to fall from.
  const falls: number[] = [];
  for (let count = MAX_USAGE - 1; count >= 0; count--) {
    let [sweeps, exactly, atLeast] = [1, none, 1 - none];
    for (const [above, fall] of falls.entries()) {
      exactly *= requests / (above + 1);
      atLeast = Math.max(0, atLeast - exactly);
      sweeps += atLeast * fall;
    }
    falls.unshift(sweeps / none);
  }
  const stay = requests * (falls[0]! + falls[1]!);
  return stay / (stay + 1);
}
