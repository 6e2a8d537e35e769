/**
 * `scanlens check`: predicts each query and fails if one exceeds a budget of reads or time, so that CI can catch a slow
 * query before it reaches a server.
 */
import { relative, resolve, sep } from "node:path";
import { NOW_SOURCE, snapshotAge, type Outcome, type Query } from "../workspace";
import { rounded } from "../report/explain-json";
import { describeUnknown, formatBytes, formatCount, formatCounted, formatTime } from "../report/format";
import { real, type Values } from "../settings/values";
import { SEE_HELP, UsageError, type Call, type Command } from "./command";
import { ABOUT_FILES, placeOf, QUERY_OPTIONS, runsOf, scriptOf } from "./queries";
import { complain, print, printJson } from "./terminal";

const TIME_MS = real(0, Number.MAX_VALUE, "ms");
const SIZE_KB = real(0, Number.MAX_VALUE, "kB");

interface Budget {
  reads: number;
  timeMs: number;
  walBytes: number;
  lockTimeMs: number;
  allowsPartial: boolean;
}

/** With the keys of the JSON output. */
interface Verdict {
  Place: string;
  "Query Text": string;
  "Shared Read Blocks"?: number;
  "Read Blocks Range"?: [low: number, high: number];
  "Execution Time"?: number;
  "WAL Bytes"?: number;
  "Lock Time"?: number;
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
  summary: "fail if a query exceeds a budget of reads, time, WAL or lock time",
  details: `The exit status is 1 if a query is over a budget, or cannot be predicted in full.
With a snapshot, the high end of each query's range is held to the budget.
The comment "-- scanlens: excuse" above a query excuses it.\n\n${ABOUT_FILES}`,
  options: {
    "max-reads": { value: "BLOCKS", help: "the most blocks that a query may read" },
    "max-time": { value: "TIME", help: "the longest that it may take, such as 50ms or 2s" },
    "max-wal": { value: "SIZE", help: "the most WAL that it may write, such as 100MB; implies --writes" },
    "max-lock-time": {
      value: "TIME",
      help: "the longest that it may block a table's reads or writes; implies --writes",
    },
    excuse: { value: "PLACE", help: "let the queries in a folder, a file or FILE:LINE fail; may be repeated" },
    "allow-partial": { help: "judge a query that is predicted only in part by that part" },
    ...QUERY_OPTIONS,
    format: { value: "FORMAT", help: "text (the default) or json" },
  },
  run(call, workspace) {
    const [format, runs, budget] = [call.choice("format", ["text", "json"]), runsOf(call), budgetOf(call)];
    const { queries, passedOver, setupStatements, imported } = scriptOf(
      call,
      workspace,
      ["writes", "max-wal", "max-lock-time"].some((option) => call.has(option)),
    );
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
  if (!["max-reads", "max-time", "max-wal", "max-lock-time"].some((option) => call.has(option)))
    throw new UsageError(`check needs --max-reads, --max-time, --max-wal or --max-lock-time${SEE_HELP}`);
  const limitOf = (option: string, values: Values<number>, example: string): number => {
    const text = call.last(option);
    const limit = text === undefined ? Infinity : values.parse(text);
    if (limit === undefined) throw new UsageError(`--${option} must be ${example}, not "${text!}"`);
    return limit;
  };
  const time = "a time such as 50ms or 2s";
  return {
    reads: call.count("max-reads", Number.MAX_SAFE_INTEGER, 0) ?? Infinity,
    timeMs: limitOf("max-time", TIME_MS, time),
    walBytes: 1024 * limitOf("max-wal", SIZE_KB, "a size such as 100MB"),
    lockTimeMs: limitOf("max-lock-time", TIME_MS, time),
    allowsPartial: call.has("allow-partial"),
  };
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
  const { walBytes = 0, locks = [] } = outcome.prediction.writes ?? {};
  // Locks on rows are not held to the budget: they keep only writers of the same rows waiting.
  const lock = locks.find(({ mode, blocks }) => blocks !== undefined && !mode.startsWith("Row"));
  const faults = [
    walBytes > budget.walBytes && `${formatBytes(walBytes)} of WAL, over the budget of ${formatBytes(budget.walBytes)}`,
    lock !== undefined &&
      lock.durationMs > budget.lockTimeMs &&
      `blocks ${lock.blocks!} on ${lock.relation} for ${formatTime(lock.durationMs)}, over the budget of ${formatTime(budget.lockTimeMs)}`,
    readsFault && `${readsFault}, over the budget of ${formatCount(budget.reads)}`,
    timeFault && `${timeFault}, over the budget of ${formatTime(budget.timeMs)}`,
    partial !== undefined && !budget.allowsPartial && `predicted only in part: ${partial}`,
  ];
  return {
    ...about,
    "Shared Read Blocks": Math.round(reads),
    "Read Blocks Range": [range.low, range.high],
    "Execution Time": rounded(timeMs, 3),
    ...(locks.length > 0 && { "WAL Bytes": Math.round(walBytes), "Lock Time": rounded(lock?.durationMs ?? 0, 3) }),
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
