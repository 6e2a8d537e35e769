/**
 * `scanlens advise`: simulates each query with candidate remedies, such as an index or a setting, and prints those that
 * help.
 */
import { inParallel } from "./threads";
import type { Advice, Figures, Remedy } from "../workspace";
import { rounded } from "../report/explain-json";
import { formatChange, formatCounted, formatTime } from "../report/format";
import type { Command } from "./command";
import { ABOUT_FILES, headingOf, placeOf, QUERY_OPTIONS, queriesOf, runsOf } from "./queries";
import { complain, print, printJson, wrapped } from "./terminal";

export const adviseCommand: Command = {
  operands: "[FILE...]",
  summary: "try remedies for each query, and show those that help",
  details: ABOUT_FILES,
  options: { ...QUERY_OPTIONS, format: { value: "FORMAT", help: "text (the default) or json" } },
  async run(call, workspace) {
    const [format, runs] = [call.choice("format", ["text", "json"]), runsOf(call)];
    const tasks = (await queriesOf(call, workspace)).map((query) => ({ query }));
    const documents: object[] = [];
    for await (const [advice, at] of inParallel(workspace, "advise", tasks, { runs })) {
      const { query } = tasks[at]!;
      if ("reason" in advice) complain(`${placeOf(query)}: not predicted: ${advice.reason}`);
      else if (format === "text") print(`${at > 0 ? "\n" : ""}${headingOf(query)}\n${asText(advice)}`);
      documents.push("reason" in advice ? { "Query Text": query.text, Unsupported: advice.reason } : asJson(advice));
    }
    if (format === "json") printJson(documents);
    return documents.some((document) => "Unsupported" in document) ? 1 : 0;
  },
};

function asText({ before, conditions, diagnosis, warmMs, gambles, remedies, tried, withheld }: Advice): string {
  const warm = warmMs === undefined ? "" : `, and ${formatTime(warmMs)} when run again`;
  const remedyText = ({ title, price, sql, ...gain }: Remedy, at: number): string =>
    [
      `\n${wrapped(title, `${at + 1}. `)}`,
      `   ${formatChange(before, gain)}`,
      wrapped(price, "   Price: "),
      sql.replace(/^/gm, "     "),
    ].join("\n");
  return [
    `${formatTime(before.timeMs)} and ${formatCounted(before.reads, "read")}${warm} (simulated: ${conditions})`,
    wrapped(`${diagnosis.title}. ${diagnosis.text}`, "  "),
    ...gambles.map(({ text }) => `\n${wrapped(text, "Gamble: ")}`),
    ...(remedies.length > 0 ? remedies.map(remedyText) : [`\nNone of the ${tried} remedies tried would help.`]),
    ...withheld.map((text) => `\n${wrapped(text)}`),
  ].join("\n");
}

function asJson({ query, before, warmMs, gambles, remedies, diagnosis, withheld }: Advice): object {
  const keyed = ({ plan, timeMs, reads, hits, walBytes, blockedMs }: Figures): object => ({
    Plan: plan,
    "Execution Time": rounded(timeMs, 3),
    "Shared Hit Blocks": Math.round(hits),
    "Shared Read Blocks": Math.round(reads),
    ...(walBytes > 0 && { "WAL Bytes": Math.round(walBytes), "Lock Time": rounded(blockedMs, 3) }),
  });
  return {
    "Query Text": query,
    Simulated: true,
    Diagnosis: `${diagnosis.title}. ${diagnosis.text}`,
    Before: { ...keyed(before), "Warm Execution Time": warmMs && rounded(warmMs, 3) },
    Gambles: gambles.map(({ text, worst }) => ({
      Text: text,
      "Execution Time": rounded(worst.timeMs, 3),
      "Shared Read Blocks": Math.round(worst.reads),
    })),
    Remedies: remedies.map(({ kind, title, sql, price, after }) => ({
      Kind: kind,
      Title: title,
      SQL: sql,
      Price: price,
      After: keyed(after),
    })),
    Withheld: withheld,
  };
}
