/** scanlens simulate */
import { loadParser, predict, readScript, type Outcome, type Query } from "../analysis";
import type { Prediction } from "../report/prediction";
import { UsageError, type SimulateCall } from "./arguments";
import { readSource, readText } from "./files";
import { complain, print, wrapped } from "./terminal";

const QUERY_SOURCE = "--query";

export async function simulateCommand({ files, query, overrides, runs, format }: SimulateCall): Promise<number> {
  const sources = [...files.map(readSource), ...(query === undefined ? [] : [{ name: QUERY_SOURCE, text: query }])];
  await loadParser();
  const script = readScript(sources, { overrides, nowMs: Date.now(), readFile: readText });
  for (const { source, span, severity, text } of script.messages)
    complain(`${source}:${span.line}: ${severity}: ${text}`);
  if (script.messages.some(({ severity }) => severity === "error")) return 2;

  const queries = script.queries.filter(({ source }) => query === undefined || source === QUERY_SOURCE);
  if (queries.length === 0 && query !== undefined) throw new UsageError("--query holds no SELECT that reads a table");
  if (queries.length === 0) complain("scanlens: the files hold no SELECT that reads a table; give one with --query");

  const outcomes = queries.map((each, at) => {
    const outcome = predict(each, { runs });
    if (outcome.kind === "unsupported") complain(`${placeOf(each)}: not predicted: ${outcome.reason}`);
    if (outcome.kind === "predicted" && format === "text")
      print((at > 0 ? "\n" : "") + asText(each, outcome.prediction));
    return outcome;
  });
  if (format === "json")
    print(
      JSON.stringify(
        queries.map((each, at) => asJson(each, outcomes[at]!)),
        undefined,
        2,
      ),
    );
  return outcomes.every(({ kind }) => kind === "predicted") ? 0 : 1;
}

function placeOf({ source, span }: Query): string {
  return `${source}:${span.line}`;
}

function asText(query: Query, { explainText, diagnosis, assumptions }: Prediction): string {
  const heading = query.source === QUERY_SOURCE ? [] : [`-- ${placeOf(query)}`];
  const assumed = assumptions.map(({ text }) => wrapped(text, "  - "));
  return [
    ...heading,
    `${query.text};`,
    "",
    explainText,
    wrapped(diagnosis.text, "  "),
    "Assumptions:",
    ...assumed,
  ].join("\n");
}

function asJson({ text }: Query, outcome: Outcome): object {
  if (outcome.kind === "predicted") return outcome.prediction.explain;
  return { "Query Text": text, Unsupported: outcome.kind === "unsupported" ? outcome.reason : "cancelled" };
}
