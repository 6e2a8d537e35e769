/** Whether a query passes `scanlens check`. */
import { rounded } from "../../report/explain-json";
import type { Outcome } from "../predict";
import type { Query } from "../script/query";
import { entryOf, regressions, type AcceptedFigures } from "./baseline";
import { judgesHighEnd, overBudget, tableLockOf } from "./budget";

/** With the keys of the JSON output. */
export interface Verdict {
  Name?: string | undefined;
  "Query Text": string;
  "Shared Read Blocks"?: number;
  "Read Blocks Range"?: [low: number, high: number];
  "Execution Time"?: number;
  "WAL Bytes"?: number;
  "Lock Time"?: number;
  /** Which figure was held to the budget. */
  Judged?: "high end" | "prediction";
  Partial?: string | undefined;
  Baseline?: "new" | "worse" | "better" | "same";
  /** Of one that is worse than its baseline. */
  "Plan Before"?: string[];
  "Plan After"?: string[];
  Faults: string[];
  /** The faults that the user has excused. */
  Excused?: string[];
  "Not Judged"?: string;
}

export interface Rules {
  allowsPartial: boolean;
  baseline?: AcceptedFigures | undefined;
}

/** A query that the baseline has is held to that, and to a budget only if one stands above it. */
export function verdictOn(query: Query, outcome: Outcome, { allowsPartial, baseline }: Rules): Verdict {
  const after = entryOf(query, outcome);
  const before = baseline?.find(after);
  const about = {
    Name: query.name,
    "Query Text": query.text,
    ...(baseline && { Baseline: before ? ("same" as const) : ("new" as const) }),
  };
  if (outcome.kind !== "predicted") {
    const reason = `not predicted: ${outcome.kind === "unsupported" ? outcome.reason : "cancelled"}`;
    return before?.reason === after.reason
      ? { ...about, Faults: [], "Not Judged": reason }
      : { ...about, Faults: [reason] };
  }
  const { prediction } = outcome;
  const { reads, range, timeMs, partial } = prediction.summary;
  const worse = before ? regressions(before, after) : [];
  const isBetter = before && regressions(after, before).length > 0;
  const budget = { ...(!before && query.input.environment.budget), ...query.budget };
  const failsAsPartial = partial !== undefined && !allowsPartial && before?.reason === undefined;
  return {
    ...about,
    "Shared Read Blocks": Math.round(reads),
    "Read Blocks Range": [range.low, range.high],
    "Execution Time": rounded(timeMs, 3),
    ...(prediction.writes && {
      "WAL Bytes": Math.round(prediction.writes.walBytes),
      "Lock Time": rounded(tableLockOf(prediction)?.durationMs ?? 0, 3),
    }),
    Judged: judgesHighEnd(query) ? "high end" : "prediction",
    Partial: partial,
    ...(isBetter && { Baseline: "better" }),
    ...(worse.length > 0 && { Baseline: "worse", "Plan Before": before!.plan, "Plan After": after.plan }),
    Faults: [
      ...worse,
      ...overBudget(query, prediction, budget),
      ...(failsAsPartial ? [`predicted only in part: ${partial}`] : []),
    ],
  };
}
