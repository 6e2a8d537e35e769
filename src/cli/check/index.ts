/**
 * `scanlens check`: predicts each query and fails if one is over a budget or worse than its baseline, so that CI can catch
 * it before it reaches a server.
 */
import { inParallel } from "../threads";
import { existsSync, writeFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { describeUnknown, formatCounted } from "../../report/format";
import { BUDGET_NAMES } from "../../settings/budget";
import {
  AcceptedFigures,
  entryOf,
  NOW_SOURCE,
  snapshotAge,
  verdictOn,
  type Outcome,
  type Query,
  type Script,
  type Verdict,
} from "../../workspace";
import { SEE_HELP, UsageError, type Call, type Command } from "../command";
import { readText } from "../files";
import { projectOf } from "../project";
import { ABOUT_FILES, placeOf, QUERY_OPTIONS, runsOf, scriptOf } from "../queries";
import { complain, print } from "../terminal";
import { FORMATS, type Finding } from "./formats";

export const check: Command = {
  operands: "[FILE...]",
  summary: "fail if a query is over a budget, or worse than its baseline",
  details: `The exit status is 1 if a query is over a budget, or cannot be predicted in full.
With a snapshot, the high end of each query's range is held to the budget.
The comment "-- scanlens: excuse" above a query excuses it.\n\n${ABOUT_FILES}`,
  options: {
    "max-reads": { value: "BLOCKS", help: "the most blocks that a query may read" },
    "max-time": { value: "TIME", help: "the longest that it may take, such as 50ms or 2s" },
    "max-wal": { value: "SIZE", help: "the most WAL that it may write, such as 100MB; implies --writes" },
    "max-lock-time": { value: "TIME", help: "the longest that it may block a table; implies --writes" },
    baseline: { value: "FILE", help: "hold the queries that this file lists to its figures" },
    "update-baseline": { help: "write the baseline, and so accept every query as it is" },
    excuse: { value: "PLACE", help: "let the queries in a folder, a file or FILE:LINE fail; may be repeated" },
    "allow-partial": { help: "judge a query that is predicted only in part by that part" },
    ...QUERY_OPTIONS,
    format: { value: "FORMAT", help: "text (the default), json, markdown, sarif or github" },
  },
  async run(call, workspace) {
    const [format, runs] = [call.choice("format", ["text", "json", "markdown", "sarif", "github"]), runsOf(call)];
    const [project, isUpdate] = [projectOf(call), call.has("update-baseline")];
    const path = call.last("baseline") ?? project?.baseline;
    if (isUpdate && path === undefined) throw new UsageError(`--update-baseline needs --baseline FILE${SEE_HELP}`);
    if (!project && path === undefined && !BUDGET_NAMES.some((name) => call.has(name)))
      throw new UsageError(`check needs --max-reads, --max-time, --max-wal, --max-lock-time or --baseline${SEE_HELP}`);
    const baseline = path === undefined ? undefined : readBaseline(path, isUpdate || !call.has("baseline"));
    const script = await scriptOf(
      call,
      workspace,
      ["writes", "max-wal", "max-lock-time"].some((option) => call.has(option)),
    );
    const queries = script.queries.filter(({ unknowable }) => unknowable === undefined);
    const passedOver = [
      ...script.passedOver,
      ...script.queries.flatMap((each) => (each.unknowable === undefined ? [] : { ...each, reason: each.unknowable })),
    ];
    if (queries.length + passedOver.length === 0) throw new UsageError("there is nothing to check");
    const outcomes = inParallel(
      workspace,
      "predict",
      queries.map((query) => ({ query })),
      { runs, previewPatch: false },
    );
    if (isUpdate) {
      const entries = [];
      for await (const [outcome, at] of outcomes) entries.push(entryOf(queries[at]!, outcome));
      writeFileSync(path!, String(new AcceptedFigures(entries)));
      print(`Wrote ${path!}, for ${formatCounted(queries.length, "statement")}.`);
      return 0;
    }

    const age = snapshotAge(script.imported, Date.now());
    if (age !== undefined)
      complain(`scanlens: the snapshot ${script.imported!.source} is ${age}; the high end of each range is judged`);
    const places = call.all("excuse");
    for (const place of places)
      if (!queries.some((query) => isAt(query, place))) complain(`scanlens: warning: no query is at --excuse ${place}`);
    const judged: Finding[] = [];
    for await (const [outcome, at] of outcomes) {
      const query = queries[at]!;
      const verdict = verdictOn(query, outcome, { allowsPartial: call.has("allow-partial"), baseline });
      remarkOn(query, outcome, verdict, call);
      const isExcused = verdict.Faults.length > 0 && (query.excused ?? places.some((place) => isAt(query, place)));
      judged.push({ ...query, verdict: isExcused ? { ...verdict, Faults: [], Excused: verdict.Faults } : verdict });
    }
    const others = passedOver.map((each): Finding => ({
      ...each,
      verdict: { "Query Text": each.text, Faults: [], "Not Judged": each.reason },
    }));
    const findings = [...judged, ...others];
    if (format !== "json") account(findings, script);
    print(FORMATS[format](findings));
    return findings.some(({ verdict }) => verdict.Faults.length > 0) ? 1 : 0;
  },
};

/** A file that is no baseline is refused, and so never overwritten. */
function readBaseline(path: string, mayBeMissing: boolean): AcceptedFigures {
  return mayBeMissing && !existsSync(path) ? new AcceptedFigures() : AcceptedFigures.parse(readText(path), path);
}

/** Whether the query is in this folder or file, or at this FILE:LINE. */
function isAt({ source, span }: Query, place: string): boolean {
  const [, path = place, line] = /^(.*):(\d+)$/.exec(place) ?? [];
  const [first] = relative(resolve(path), resolve(source)).split(sep);
  return line === undefined ? first !== ".." : first === "" && Number(line) === span.line;
}

function remarkOn(query: Query, outcome: Outcome, { Faults }: Verdict, call: Call): void {
  if (outcome.kind !== "predicted") return;
  const [place, { summary, assumptions }] = [placeOf(query), outcome.prediction];
  if (summary.partial !== undefined && call.has("allow-partial"))
    complain(`${place}: warning: predicted in part. ${summary.partial}`);
  for (const { text, source } of assumptions) if (source === NOW_SOURCE) complain(`${place}: note: ${text}`);
  const isOnlyHighEnd = Faults.length > 0 && Faults.every((fault) => fault.startsWith("up to"));
  if (isOnlyHighEnd && summary.range.unknown) complain(`${place}: note: ${describeUnknown(summary.range.unknown)}`);
}

/** Standard error accounts for every statement. */
function account(findings: readonly Finding[], { passedOver, setupStatements }: Script): void {
  const others = findings.filter(({ verdict }) => verdict["Not Judged"] !== undefined);
  for (const each of others) complain(`${placeOf(each)}: not judged: ${each.verdict["Not Judged"]!}`);
  const counts = [
    `${findings.length - others.length} judged`,
    ...(others.length > passedOver.length ? [`${others.length - passedOver.length} that cannot be predicted`] : []),
    `${passedOver.length} with no table to scan`,
    `${setupStatements} only setting the scene`,
  ];
  complain(`scanlens: of ${formatCounted(findings.length + setupStatements, "statement")}, ${counts.join(", ")}`);
}
