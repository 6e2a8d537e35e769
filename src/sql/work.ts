/**
 * The budget of the query that is being predicted, and its cancel flag. Loops call countWork, as PostgreSQL's call
 * CHECK_FOR_INTERRUPTS. The state is the module's, because the loops belong to table descriptions that outlive a query.
 *
 * Any call may throw, so a cache must take a value only once it is whole.
 */

/** A unit is about one comparison or one value looked up. */
export const MAX_WORK = 400_000_000;
export const MAX_KEPT_BYTES = 256 * 2 ** 20;
const WORK_BETWEEN_POLLS = 50_000;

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

let account: Account | undefined;

/** Throws Cancelled and OverBudget. A budget within another is separate, but is cancelled with it. */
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
export function countWork(units: number): void {
  if (account && (account.work += units) > account.nextPoll) poll(account);
}

/** For memory that stays in use until the query ends, or longer. */
export function countKeptBytes(bytes: number): void {
  if (account && (account.keptBytes += bytes) > MAX_KEPT_BYTES)
    throw new OverBudget(`predicting it takes more memory than the limit of ${MAX_KEPT_BYTES / 2 ** 20} MB`);
}

/** What the innermost budget has been charged. */
export function workSoFar(): number {
  return account?.work ?? 0;
}

function poll(current: Account): void {
  const { work, maxWork } = current;
  if (current.cancelled()) throw new Cancelled();
  if (work > maxWork)
    throw new OverBudget(`predicting it takes more work than the limit of ${maxWork.toLocaleString("en-US")} steps`);
  current.nextPoll = Math.min(maxWork, work + WORK_BETWEEN_POLLS);
}
