/** Holds a prediction to a budget. */
import { formatBytes, formatCount, formatCounted, formatTime } from "../../report/format";
import type { Lock, Prediction } from "../../report/prediction";
import type { Budget } from "../../settings/budget";
import type { Query } from "../script/query";

/** With a snapshot, it is the high end of the range that must fit. */
export function judgesHighEnd({ imported }: Query): boolean {
  return imported?.kind === "snapshot";
}

/** Locks on rows are left out, since they keep only the writers of the same rows waiting. */
export function tableLockOf({ writes }: Prediction): Lock | undefined {
  return writes?.locks.find(({ mode, blocks }) => blocks !== undefined && !mode.startsWith("Row"));
}

/** A sentence for each figure that is over its limit. */
export function overBudget(query: Query, prediction: Prediction, budget: Budget): string[] {
  const { "max-reads": maxReads = Infinity, "max-time": maxMs = Infinity } = budget;
  const { "max-wal": maxWalKb = Infinity, "max-lock-time": maxLockMs = Infinity } = budget;
  const { reads, range, timeMs } = prediction.summary;
  const [walBytes, lock] = [prediction.writes?.walBytes ?? 0, tableLockOf(prediction)];
  const most = judgesHighEnd(query) ? Math.max(range.high, reads) : reads;
  // The time is taken to grow with the blocks.
  const mostMs = reads >= 1 ? (timeMs * most) / reads : timeMs;
  const faults: [figure: string | false, limit: string][] = [
    [walBytes > 1024 * maxWalKb && `${formatBytes(walBytes)} of WAL`, formatBytes(1024 * maxWalKb)],
    [
      !!lock &&
        lock.durationMs > maxLockMs &&
        `blocks ${lock.blocks!} on ${lock.relation} for ${formatTime(lock.durationMs)}`,
      formatTime(maxLockMs),
    ],
    [
      excess(Math.round(reads), Math.round(most), maxReads, (count) => formatCounted(count, "read")),
      formatCount(maxReads),
    ],
    [excess(timeMs, mostMs, maxMs, formatTime), formatTime(maxMs)],
  ];
  return faults.flatMap(([figure, limit]) => (figure ? `${figure}, over the budget of ${limit}` : []));
}

function excess(predicted: number, most: number, limit: number, format: (figure: number) => string): string | false {
  if (predicted > limit) return format(predicted);
  return most > limit && `up to ${format(most)} at the high end of its range (${format(predicted)} predicted)`;
}
