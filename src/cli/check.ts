/** scanlens check */
import { relative, resolve, sep } from "node:path";
import type { Outcome, Query } from "../workspace";
import { rounded } from "../report/explain-json";
import { formatCount, formatCounted, formatTime } from "../report/format";
import { real } from "../settings/values";
import { SEE_HELP, UsageError, type Call, type Command } from "./command";
import { ABOUT_FILES, placeOf, QUERY_OPTIONS, runsOf, scriptOf } from "./queries";
import { complain, print, printJson } from "./terminal";

const TIME_MS = real(0, Number.MAX_VALUE, "ms");

interface Budget {
  reads: number;
  timeMs: number;
  allowsPartial: boolean;
}

/** With the keys of the JSON output. */
interface Verdict {
  Place: string;
  "Query Text": string;
  "Shared Read Blocks"?: number;
  "Execution Time"?: number;
  Partial?: string;
  Faults: string[];
  /** The faults that the user has excused. */
  Excused?: string[];
  "Not Judged"?: string;
}

export const check: Command = {
  operands: "FILE...",
  summary: "fail if a query exceeds a budget of reads or time",
  details: `The exit status is 1 if a query is over a budget, or cannot be predicted in full.
The comment "-- scanlens: excuse" above a query excuses it.\n\n${ABOUT_FILES}`,
  options: {
    "max-reads": { value: "BLOCKS", help: "the most blocks that a query may read" },
    "max-time": { value: "TIME", help: "the longest that it may take, such as 50ms or 2s" },
    excuse: { value: "PLACE", help: "let the queries in a folder, a file or FILE:LINE fail; may be repeated" },
    "allow-partial": { help: "judge a query that is predicted only in part by that part" },
    ...QUERY_OPTIONS,
    format: { value: "FORMAT", help: "text (the default) or json" },
  },
  run(call, workspace) {
    const [format, runs, budget] = [call.choice("format", ["text", "json"]), runsOf(call), budgetOf(call)];
    const { queries, passedOver, setupStatements } = scriptOf(call, workspace);
    if (queries.length + passedOver.length === 0) throw new UsageError("there is nothing to check");
    const places = call.all("excuse");
    for (const place of places)
      if (!queries.some((query) => isAt(query, place))) complain(`scanlens: warning: no query is at --excuse ${place}`);
    const judged = queries.map((query): Verdict => {
      const verdict = judge(query, workspace.predict(query, { runs, previewPatch: false }), budget);
      const isExcused = verdict.Faults.length > 0 && (query.excused ?? places.some((place) => isAt(query, place)));
      return isExcused ? { ...verdict, Faults: [], Excused: verdict.Faults } : verdict;
    });
    const others = passedOver.map((each): Verdict => ({
      Place: placeOf(each),
      "Query Text": each.text,
      Faults: [],
      "Not Judged": each.reason,
    }));
    if (format === "json") printJson([...judged, ...others]);
    else {
      for (const each of passedOver) complain(`${placeOf(each)}: not judged: ${each.reason}`);
      complain(account(judged.length, passedOver.length, setupStatements));
      print([...judged.flatMap(lineOf), summary(judged)].join("\n"));
    }
    return judged.some(({ Faults }) => Faults.length > 0) ? 1 : 0;
  },
};

function budgetOf(call: Call): Budget {
  const [reads, time] = [call.count("max-reads", Number.MAX_SAFE_INTEGER, 0), call.last("max-time")];
  if (reads === undefined && time === undefined)
    throw new UsageError(`check needs --max-reads or --max-time${SEE_HELP}`);
  const timeMs = time === undefined ? Infinity : TIME_MS.parse(time);
  if (timeMs === undefined) throw new UsageError(`--max-time must be a time such as 50ms or 2s, not "${time!}"`);
  return { reads: reads ?? Infinity, timeMs, allowsPartial: call.has("allow-partial") };
}

function isAt({ source, span }: Query, place: string): boolean {
  const [, path = place, line] = /^(.*):(\d+)$/.exec(place) ?? [];
  const [first] = relative(resolve(path), resolve(source)).split(sep);
  return line === undefined ? first !== ".." : first === "" && Number(line) === span.line;
}

function judge(query: Query, outcome: Outcome, budget: Budget): Verdict {
  const about = { Place: placeOf(query), "Query Text": query.text };
  if (outcome.kind !== "predicted")
    return { ...about, Faults: [`not predicted: ${outcome.kind === "unsupported" ? outcome.reason : "cancelled"}`] };
  const { reads, timeMs, partial } = outcome.prediction.summary;
  if (partial !== undefined && budget.allowsPartial) complain(`${about.Place}: warning: predicted in part. ${partial}`);
  const faults = [
    Math.round(reads) > budget.reads &&
      `${formatCounted(reads, "read")}, over the budget of ${formatCount(budget.reads)}`,
    timeMs > budget.timeMs && `${formatTime(timeMs)}, over the budget of ${formatTime(budget.timeMs)}`,
    partial !== undefined && !budget.allowsPartial && `predicted only in part: ${partial}`,
  ];
  return {
    ...about,
    "Shared Read Blocks": Math.round(reads),
    "Execution Time": rounded(timeMs, 3),
    Partial: partial,
    Faults: faults.filter((fault) => fault !== false),
  };
}

function lineOf({ Place, Faults, Excused }: Verdict): string[] {
  if (Excused) return [`${Place}: excused: ${Excused.join("; ")}`];
  return Faults.length > 0 ? [`${Place}: ${Faults.join("; ")}`] : [];
}

function account(queries: number, passedOver: number, setup: number): string {
  const all = formatCounted(queries + passedOver + setup, "statement");
  return `scanlens: of ${all}, ${queries} judged, ${passedOver} with no table to scan, ${setup} only setting the scene`;
}

function summary(judged: readonly Verdict[]): string {
  const excused = judged.filter(({ Excused }) => Excused).length;
  const within = judged.filter(({ Faults }) => Faults.length === 0).length - excused;
  return `${within} of ${judged.length} within budget${excused > 0 ? `, ${excused} excused` : ""}`;
}
