/** scanlens check */
import { predict } from "../analysis/predict";
import { rounded } from "../report/explain-json";
import { formatCount, formatCounted, formatTime } from "../report/format";
import { real } from "../settings/values";
import { SEE_HELP, UsageError, type Command } from "./command";
import { ABOUT_FILES, placeOf, queriesOf, QUERY_OPTIONS, runsOf } from "./queries";
import { complain, print, printJson } from "./terminal";

const TIME_MS = real(0, Number.MAX_VALUE, "ms");

export const check: Command = {
  operands: "FILE...",
  summary: "fail if a query exceeds a budget of reads or time",
  details: `The exit status is 1 if a query is over a budget, or cannot be predicted.\n\n${ABOUT_FILES}`,
  options: {
    "max-reads": { value: "BLOCKS", help: "the most blocks that a query may read" },
    "max-time": { value: "TIME", help: "the longest that it may take, such as 50ms or 2s" },
    ...QUERY_OPTIONS,
    format: { value: "FORMAT", help: "text (the default) or json" },
  },
  async run(call) {
    const [format, runs] = [call.choice("format", ["text", "json"]), runsOf(call)];
    const [maxReads, maxTime] = [call.count("max-reads", Number.MAX_SAFE_INTEGER, 0), call.last("max-time")];
    const maxMs = maxTime === undefined ? undefined : TIME_MS.parse(maxTime);
    if (maxTime !== undefined && maxMs === undefined)
      throw new UsageError(`--max-time must be a time such as 50ms or 2s, not "${maxTime}"`);
    if (maxReads === undefined && maxMs === undefined)
      throw new UsageError(`check needs --max-reads or --max-time${SEE_HELP}`);
    const queries = await queriesOf(call);
    if (queries.length === 0) throw new UsageError("there is nothing to check");
    const results = queries.map((query) => {
      const outcome = predict(query, { runs, previewPatch: false });
      const about = { Place: placeOf(query), "Query Text": query.text };
      if (outcome.kind !== "predicted")
        return { ...about, Faults: [`not predicted: ${"reason" in outcome ? outcome.reason : "cancelled"}`] };
      const { reads, timeMs, partial } = outcome.prediction.summary;
      const faults = [
        Math.round(reads) > (maxReads ?? Infinity) &&
          `${formatCounted(reads, "read")}, over the budget of ${formatCount(maxReads!)}`,
        timeMs > (maxMs ?? Infinity) && `${formatTime(timeMs)}, over the budget of ${formatTime(maxMs!)}`,
      ];
      if (partial !== undefined) complain(`${about.Place}: warning: predicted in part. ${partial}`);
      return {
        ...about,
        "Shared Read Blocks": Math.round(reads),
        "Execution Time": rounded(timeMs, 3),
        Partial: partial,
        Faults: faults.filter((fault) => fault !== false),
      };
    });
    const failed = results.filter(({ Faults }) => Faults.length > 0);
    if (format === "json") printJson(results);
    else
      print(
        [
          ...failed.map(({ Place, Faults }) => `${Place}: ${Faults.join("; ")}`),
          `${results.length - failed.length} of ${results.length} within budget`,
        ].join("\n"),
      );
    return failed.length > 0 ? 1 : 0;
  },
};
