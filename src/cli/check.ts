/**
 * `scanlens check`: predicts each query and fails if one exceeds a budget of reads or time, so that CI can catch a slow
 * query before it reaches a server.
 */
import { relative, resolve, sep } from "node:path";
import { NOW_SOURCE, snapshotAge, type Outcome, type Query } from "../workspace";
import { rounded } from "../report/explain-json";
import { describeUnknown, formatCount, formatCounted, formatTime } from "../report/format";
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
  "Read Blocks Range"?: [low: number, high: number];
  "Execution Time"?: number;
  /** Which figure was held to the budget. */
  Judged?: "high end" | "prediction";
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
With a snapshot, the high end of each query's range is held to the budget.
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
    const { queries, passedOver, setupStatements, imported } = scriptOf(call, workspace);
    if (queries.length + passedOver.length === 0) throw new UsageError("there is nothing to check");
    const age = snapshotAge(imported, Date.now());
    if (age !== undefined)
      complain(`scanlens: the snapshot ${imported!.source} is ${age}; the high end of each range is judged`);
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
      complain(statementCounts(judged.length, passedOver.length, setupStatements));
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

/** Whether the query is in this folder or file, or at this FILE:LINE. */
function isAt({ source, span }: Query, place: string): boolean {
  const [, path = place, line] = /^(.*):(\d+)$/.exec(place) ?? [];
  const [first] = relative(resolve(path), resolve(source)).split(sep);
  return line === undefined ? first !== ".." : first === "" && Number(line) === span.line;
}

/** Holds one prediction to the budget. With a snapshot, it is the high end of the range that must fit. */
function judge(query: Query, outcome: Outcome, budget: Budget): Verdict {
  const about = { Place: placeOf(query), "Query Text": query.text };
  if (outcome.kind !== "predicted")
    return { ...about, Faults: [`not predicted: ${outcome.kind === "unsupported" ? outcome.reason : "cancelled"}`] };
  const { reads, range, timeMs, partial } = outcome.prediction.summary;
  if (partial !== undefined && budget.allowsPartial) complain(`${about.Place}: warning: predicted in part. ${partial}`);
  for (const { text, source } of outcome.prediction.assumptions)
    if (source === NOW_SOURCE) complain(`${about.Place}: note: ${text}`);
  const judgesHighEnd = query.imported?.kind === "snapshot";
  const most = judgesHighEnd ? Math.max(range.high, reads) : reads;
  // The time is taken to grow with the blocks.
  const mostMs = reads >= 1 ? (timeMs * most) / reads : timeMs;
  const readsFault = overBudget(Math.round(reads), Math.round(most), budget.reads, (count) =>
    formatCounted(count, "read"),
  );
  const timeFault = overBudget(timeMs, mostMs, budget.timeMs, formatTime);
  const isOnlyHighEnd = Math.round(reads) <= budget.reads && timeMs <= budget.timeMs;
  if ((readsFault || timeFault) && isOnlyHighEnd && range.unknown)
    complain(`${about.Place}: note: ${describeUnknown(range.unknown)}`);
  const faults = [
    readsFault && `${readsFault}, over the budget of ${formatCount(budget.reads)}`,
    timeFault && `${timeFault}, over the budget of ${formatTime(budget.timeMs)}`,
    partial !== undefined && !budget.allowsPartial && `predicted only in part: ${partial}`,
  ];
  return {
    ...about,
    "Shared Read Blocks": Math.round(reads),
    "Read Blocks Range": [range.low, range.high],
    "Execution Time": rounded(timeMs, 3),
    Judged: judgesHighEnd ? "high end" : "prediction",
    Partial: partial,
    Faults: faults.filter((fault) => fault !== false),
  };
}

/** The figure that is over the budget, in words. */
function overBudget(
  predicted: number,
  most: number,
  budget: number,
  format: (figure: number) => string,
): string | false {
  if (predicted > budget) return format(predicted);
  return most > budget && `up to ${format(most)} at the high end of its range (${format(predicted)} predicted)`;
}

function lineOf({ Place, Faults, Excused }: Verdict): string[] {
  if (Excused) return [`${Place}: excused: ${Excused.join("; ")}`];
  return Faults.length > 0 ? [`${Place}: ${Faults.join("; ")}`] : [];
}

function statementCounts(queries: number, passedOver: number, setup: number): string {
  const all = formatCounted(queries + passedOver + setup, "statement");
  return `scanlens: of ${all}, ${queries} judged, ${passedOver} with no table to scan, ${setup} only setting the scene`;
}

function summary(judged: readonly Verdict[]): string {
  const excused = judged.filter(({ Excused }) => Excused).length;
  const within = judged.filter(({ Faults }) => Faults.length === 0).length - excused;
  return `${within} of ${judged.length} within budget${excused > 0 ? `, ${excused} excused` : ""}`;
}
