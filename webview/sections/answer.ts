/** The top of the report: which query, how long, and why. */
import type { Action, Report } from "../../src/vscode/report/messages";
import {
  formatBytes,
  formatCount,
  formatCounted,
  formatFactor,
  formatRoughly,
  formatShare,
  formatTime,
} from "../../src/report/format";
import type { Benchmark, ParameterValue, Prediction, Prefetch, Summary } from "../../src/report/prediction";
import { element, figures, scroller, type Child } from "../dom";
import { host } from "../host";
import { button } from "../toolkit";

const COPIED_MS = 2000;

export function header({ prediction, origin, outdated, problems }: Report): HTMLElement {
  const { scan, target, unreleased } = prediction.summary;
  const status = Object.assign(element("span", "status"), { role: "status" });
  const copy = (label: string, action: Action): HTMLElement =>
    button(label, "secondary", () => {
      host.postMessage(action);
      status.textContent = "Copied";
      setTimeout(() => (status.textContent = ""), COPIED_MS);
    });
  const actions = element(
    "div",
    "actions",
    status,
    button("Measure on server", "secondary", () => host.postMessage("measure")),
    copy("Copy EXPLAIN", "copy-text"),
    copy("Copy JSON", "copy-json"),
  );
  return element(
    "header",
    "",
    outdated !== undefined && warning("Out of date. ", `The query as it now stands cannot be predicted: ${outdated}`),
    element(
      "div",
      "toolbar",
      element("span", "badge", "Simulated"),
      unreleased && element("span", "badge", "Unreleased patch"),
      link(origin, "Go to the query", "reveal"),
      actions,
    ),
    element("h1", "", scan, " ", element("span", "target", `on ${target}`)),
    scroller("Query", element("pre", "query", prediction.query)),
    prediction.parameters.length > 0 && parameters(prediction.parameters),
    problems.length > 0 &&
      warning(
        `${formatCounted(problems.length, "problem")} in the schema. `,
        `${problems[0]!.text}. `,
        link(problems.length > 1 ? "Show all" : "Show", "Go to the problem", "show-problems"),
      ),
  );
}

function parameters(values: ParameterValue[]): HTMLElement {
  const shown = values.map(({ name, value, typical }) =>
    value === ""
      ? element("span", "", element("code", "", name), " has no value")
      : element("span", "", element("code", "", `${name} = ${value}`), typical && " (typical)"),
  );
  return element(
    "p",
    "parameters",
    ...shown,
    link("Set a value", "Give a parameter a value. The file is not changed", "set-parameter"),
    values.some(({ extremes }) => extremes) &&
      link("Compare common and rare", "Show the most common and a rare value side by side", "compare-values"),
  );
}

export function answer({ summary, diagnosis, prefetch, benchmark }: Prediction): HTMLElement {
  const { timeMs, cache, device, server, assumedRows, partial, writes } = summary;
  const time = element(
    "div",
    "time",
    element("p", "value", element("span", "about", "≈ "), formatTime(timeMs)),
    link(`${cache} · ${device} · ${server}`, "Change the server, device or cache state", "configure"),
  );
  const node = element(
    "section",
    "answer",
    element(
      "div",
      "verdict",
      time,
      element("div", "", element("h2", "", diagnosis.title), element("p", "", diagnosis.text)),
    ),
    headline(summary, prefetch),
    benchmark && spread(benchmark),
    partial !== undefined && warning("Predicted in part. ", partial),
    writes !== undefined &&
      warning("Writes are not counted. ", `The figures are those of finding the rows for this ${writes}.`),
    assumedRows !== undefined &&
      warning(
        `The table's size is a guess: ${formatCount(assumedRows)} rows. `,
        "State it in a comment above the query, such as ",
        element("code", "", "-- scanlens: my_table rows=10M"),
      ),
  );
  return Object.assign(node, { ariaLabel: "Answer" });
}

function headline({ reads, readBytes, hits, rows, prefetchDistance }: Summary, prefetch: Prefetch): HTMLElement {
  return figures("headline", [
    { label: "Blocks read", value: formatCount(reads), detail: reads > 0 ? formatBytes(readBytes) : undefined },
    { label: "Buffer hits", value: formatCount(hits) },
    { label: "Rows", value: formatCount(rows) },
    {
      label: "Prefetch distance",
      value: prefetchDistance === undefined ? "none" : formatCount(prefetchDistance),
      detail: reads > 0 ? aboutDistance(prefetch) : undefined,
    },
  ]);
}

function aboutDistance({ patch, whyNot, shareOfRuns = 1 }: Prefetch): string | undefined {
  if (patch) return `unreleased patch: ${formatFactor(patch.speedUp)}`;
  return shareOfRuns < 1 ? `in ${formatShare(shareOfRuns)} of runs` : whyNot;
}

function spread({ runs, stddevMs, p5Ms, p95Ms, tps }: Benchmark): HTMLElement {
  return figures("headline", [
    { label: "Transactions a second", value: formatRoughly(tps), detail: "one client" },
    { label: "Standard deviation", value: formatTime(stddevMs) },
    { label: "Random draws", value: formatCount(runs) },
    { label: "5th to 95th percentile", value: `${formatTime(p5Ms)} to ${formatTime(p95Ms)}` },
  ]);
}

function link(label: string, title: string, action: Action): HTMLElement {
  return Object.assign(element("button", "link", label), { title, onclick: () => host.postMessage(action) });
}

function warning(lead: string, ...rest: Child[]): HTMLElement {
  return element("p", "warning", element("strong", "", lead), ...rest);
}
