/** Predicts a query under the conditions that it was measured in. A server is rarely cold. */
import { formatShare, formatTime } from "../../report/format";
import type { Prediction } from "../../report/prediction";
import { isSetting, SettingError, settingsFrom, showSetting, type Assignments } from "../../settings/settings";
import { Cancelled } from "../../executor/simulate";
import { predict, type Options } from "../predict";
import type { Query } from "../script/query";
import { planInJson } from "./from-json";
import { hasBuffers, hasIoTime, MeasureError, totalOf, type MeasuredPlan } from "./plan";

/** Throws MeasureError for a query that cannot be predicted, and Cancelled. */
export function predicted(query: Query, options: Options): Prediction {
  const outcome = predict(query, options);
  if (outcome.kind === "cancelled") throw new Cancelled();
  if (outcome.kind === "unsupported") throw new MeasureError(`the query cannot be predicted: ${outcome.reason}`);
  return outcome.prediction;
}

/** The prediction as the measured plan's EXPLAIN would show it: without SERIALIZE, nothing is fetched for the client. */
export function predictedLike({ serialization }: MeasuredPlan, { explain, summary }: Prediction): MeasuredPlan {
  const plan = { ...planInJson(explain), timeMs: summary.timeMs };
  if (serialization || !explain.Serialization) return plan;
  return { ...plan, serialization: undefined, timeMs: summary.timeMs - explain.Serialization.Time };
}

/** Settings that Scanlens does not know are ignored, since a server has many more settings. */
export function withSettings(query: Query, changes: Assignments): Query {
  return changes.reduce((before, change) => {
    if (!isSetting(change[0]) || ["scanlens.device", "scanlens.cache"].includes(change[0])) return before;
    const assignments = [...before.assignments, change];
    try {
      return { ...before, assignments, settings: settingsFrom(assignments) };
    } catch (error) {
      if (error instanceof SettingError) return before;
      throw error;
    }
  }, query);
}

function withCache(query: Query, state: string): Query {
  const assignments = [...query.assignments, ["scanlens.cache", state] as const];
  return { ...query, assignments, settings: settingsFrom(assignments) };
}

/** A read that takes less than this came from memory. The quickest flash takes about as long. */
export const PAGE_CACHE_READ_MS = 0.015;

/** A run counts as cold if its share of reads is this near to a cold run's. */
const AS_GOOD_AS_COLD = 0.9;

export interface Conditions {
  query: Query;
  prediction: Prediction;
  /** Why that cache state was taken. */
  reason: string;
}

/** Undefined unless the user has set scanlens.cache, if only to its default. */
export function underChosenCache(query: Query, options: Options): Conditions | undefined {
  if (!query.assignments.some(([name]) => name.toLowerCase() === "scanlens.cache")) return undefined;
  const state = showSetting(query.settings, "scanlens.cache");
  const reason = `scanlens.cache is set to ${state}, so the prediction starts from that, whatever the server had cached.`;
  return { query, prediction: predicted(query, options), reason };
}

/**
 * Picks the scanlens.cache under which the predicted share of hits is nearest to the measured one. Reads that were too
 * quick for a device are put down to the page cache.
 */
export function underMeasuredCache(query: Query, plan: MeasuredPlan, options: Options): Conditions {
  const under = (state: string, reason: string): Conditions => {
    const changed = withCache(query, state);
    return { query: changed, prediction: predicted(changed, options), reason };
  };
  if (!hasBuffers(plan))
    return {
      query,
      prediction: predicted(query, options),
      reason: "The plan has no buffer counts, so what was cached is unknown.",
    };
  const { hits, reads, ioTimeMs } = totalOf(plan);
  if (reads === 0) return under("100%", "The server found every block in shared buffers, and so does the prediction.");

  const measuredShare = reads / (hits + reads);
  const readShare = ({ prediction }: Conditions): number => {
    const total = totalOf(predictedLike(plan, prediction));
    return total.reads / Math.max(1, total.hits + total.reads);
  };
  const found = `${formatShare(1 - measuredShare)} of the server's accesses were hits`;
  const cold = under("cold", `${found}, which fits a cold start.`);
  if (measuredShare >= AS_GOOD_AS_COLD * readShare(cold)) {
    const os = under("os", `${found}, and its reads were so quick that the kernel's page cache must have served them.`);
    const waitOf = ({ prediction }: Conditions): number => totalOf(predictedLike(plan, prediction)).ioTimeMs;
    const isQuick = ioTimeMs / reads < PAGE_CACHE_READ_MS && ioTimeMs ** 2 < waitOf(os) * waitOf(cold);
    return hasIoTime(plan) && isQuick ? os : cold;
  }

  const indexes = under("indexes", `${found}, so the prediction starts with the indexes in shared buffers.`);
  const heapShare = Math.round(1000 * (1 - measuredShare / readShare(indexes))) / 10;
  // An index-only scan reads nothing once its index is cached, so no share of the heap gives it a few reads.
  if (heapShare <= 0) return measuredShare > (readShare(cold) + readShare(indexes)) / 2 ? cold : indexes;
  const partly = under(
    `${heapShare}%`,
    `${found}, so the prediction starts with the indexes and ${heapShare}% of the heap in shared buffers.`,
  );
  const perRead = ioTimeMs / reads;
  if (!hasIoTime(plan) || perRead >= PAGE_CACHE_READ_MS) return partly;
  const doubt = `Its reads took ${formatTime(perRead)} each, so the page cache may have served what the prediction asks of the device.`;
  return { ...partly, reason: `${partly.reason} ${doubt}` };
}
