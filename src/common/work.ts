/**
 * The budget of the query that is being predicted, and its cancel flag. Loops call countWork, as PostgreSQL's call
 * CHECK_FOR_INTERRUPTS. The state is the module's, because the loops belong to table descriptions that outlive a query.
 *
 * Any call may throw, so a cache must take a value only once it is whole.
 */

/** A step is about one value looked up and compared. */
export const MAX_WORK = 500_000_000;
const MAX_BYTES = 256 * 2 ** 20;
const WORK_BETWEEN_POLLS = 20_000;

export class Cancelled extends Error {}

/** Not an Unsupported, which some callers replace with a guess. */
export class OverBudget extends Error {}

export interface Budget {
  /** Polled as work is counted. Once it is true, the work throws Cancelled. */
  cancelled?: () => boolean;
  maxWork?: number;
}

interface Account extends Required<Budget> {
  work: number;
  nextPoll: number;
  keptBytes: number;
}

// eslint-disable-next-line no-restricted-syntax -- Like InterruptPending, it must be within reach of every loop.
let account: Account | undefined;

/** Throws Cancelled and OverBudget. A budget within another has limits of its own, but is cancelled with it. */
export function withBudget<T>({ cancelled, maxWork = MAX_WORK }: Budget, compute: () => T): T {
  const outer = account;
  const isCancelled = (): boolean => cancelled?.() === true || outer?.cancelled() === true;
  account = { cancelled: isCancelled, maxWork, work: 0, nextPoll: 0, keptBytes: 0 };
  try {
    return compute();
  } finally {
    account = outer;
  }
}

/** Call it before the work, so that an array that is too long is never made. */
export function countWork(steps: number): void {
  if (account && (account.work += steps) > account.nextPoll) poll(account);
}

/** For memory that stays in use until the query ends, or longer. */
export function countKeptBytes(bytes: number): void {
  checkRoomFor(bytes);
  if (account) account.keptBytes += bytes;
}

/** For memory that is soon given back. */
export function checkRoomFor(bytes: number): void {
  if (account && account.keptBytes + bytes > MAX_BYTES)
    throw new OverBudget(`predicting it takes more memory than the limit of ${MAX_BYTES / 2 ** 20} MB`);
}

/** The steps that something takes, which are charged as usual. */
export function workOf(compute: () => unknown): number {
  if (!account) return withBudget({ maxWork: Infinity }, () => workOf(compute));
  const before = account.work;
  compute();
  return account.work - before;
}

function poll(current: Account): void {
  const { work, maxWork } = current;
  if (current.cancelled()) throw new Cancelled();
  if (work > maxWork)
    throw new OverBudget(`predicting it takes more work than the limit of ${maxWork.toLocaleString("en-US")} steps`);
  current.nextPoll = Math.min(maxWork, work + WORK_BETWEEN_POLLS);
}
