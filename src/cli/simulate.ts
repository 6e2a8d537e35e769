/** `scanlens simulate`: prints each query's prediction in the form of EXPLAIN (ANALYZE, BUFFERS), as text or JSON. */
import { inParallel } from "./threads";
import type { Outcome, Query } from "../workspace";
import type { Prediction } from "../report/prediction";
import { refuseLacking } from "../settings/availability";
import type { Command } from "./command";
import { ABOUT_FILES, headingOf, placeOf, QUERY_OPTIONS, queriesOf, runsOf } from "./queries";
import { complain, print, printJson, wrapped } from "./terminal";

export const simulate: Command = {
  operands: "[FILE...]",
  summary: "predict each query in the files",
  details: ABOUT_FILES,
  options: { ...QUERY_OPTIONS, format: { value: "FORMAT", help: "text (the default) or json, with EXPLAIN's keys" } },
  async run(call, workspace) {
    const [format, runs] = [call.choice("format", ["text", "json"]), runsOf(call)];
    const queries = await queriesOf(call, workspace);
    for (const { settings, input } of queries) refuseLacking(settings, input.environment.overrides ?? []);
    const outcomes: Outcome[] = [];
    for await (const [outcome, at] of inParallel(
      workspace,
      "predict",
      queries.map((query) => ({ query })),
      { runs },
    )) {
      if (outcome.kind === "unsupported") complain(`${placeOf(queries[at]!)}: not predicted: ${outcome.reason}`);
      if (outcome.kind === "predicted" && format === "text")
        print((at > 0 ? "\n" : "") + asText(queries[at]!, outcome.prediction));
      outcomes.push(outcome);
    }
    if (format === "json") printJson(queries.map((query, at) => asJson(query, outcomes[at]!)));
    return outcomes.every(({ kind }) => kind === "predicted") ? 0 : 1;
  },
};

function asText(query: Query, { explainText, diagnosis, assumptions }: Prediction): string {
  const assumed = assumptions.map(({ text }) => wrapped(text, "  - "));
  return [headingOf(query), explainText, wrapped(diagnosis.text, "  "), "Assumptions:", ...assumed].join("\n");
}

function asJson({ text }: Query, outcome: Outcome): object {
  if (outcome.kind === "predicted") return outcome.prediction.explain;
  return { "Query Text": text, Unsupported: outcome.kind === "unsupported" ? outcome.reason : "cancelled" };
}
