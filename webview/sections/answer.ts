/** The top of the report: which query, how long, and why. */
import type { Action, Report } from "../../src/extension/report/messages";
import { formatBytes, formatCount, formatTime } from "../../src/report/format";
import type { Prediction, Summary } from "../../src/report/prediction";
import { element, figures, scroller, type Child } from "../dom";
import { host } from "../host";
import { button } from "../toolkit";

const COPIED_MS = 2000;

export function header({ prediction, origin, outdated }: Report): HTMLElement {
  const { scan, target } = prediction.summary;
  const status = Object.assign(element("span", "status"), { role: "status" });
  const copy = (label: string, action: Action): HTMLElement =>
    button(label, "secondary", () => {
      host.postMessage(action);
      status.textContent = "Copied";
      setTimeout(() => (status.textContent = ""), COPIED_MS);
    });
  const actions = element("div", "actions", status, copy("Copy EXPLAIN", "copy-text"), copy("Copy JSON", "copy-json"));
  return element(
    "header",
    "",
    outdated !== undefined && warning("Out of date. ", `The query as it now stands cannot be predicted: ${outdated}`),
    element(
      "div",
      "toolbar",
      element("span", "badge", "Simulated"),
      link(origin, "Go to the query", "reveal"),
      actions,
    ),
    element("h1", "", scan, " ", element("span", "target", `on ${target}`)),
    scroller("Query", element("pre", "query", prediction.query)),
  );
}

export function answer({ summary, diagnosis }: Prediction): HTMLElement {
  const { timeMs, cache, device, server, assumedRows } = summary;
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
    headline(summary),
    assumedRows !== undefined &&
      warning(
        `The table's size is a guess: ${formatCount(assumedRows)} rows. `,
        "State it in a comment above the query, such as ",
        element("code", "", "-- scanlens: my_table rows=10M"),
      ),
  );
  return Object.assign(node, { ariaLabel: "Answer" });
}

function headline({ reads, readBytes, hits, rows, prefetchDistance }: Summary): HTMLElement {
  return figures("headline", [
    { label: "Blocks read", value: formatCount(reads), detail: reads > 0 ? formatBytes(readBytes) : undefined },
    { label: "Buffer hits", value: formatCount(hits) },
    { label: "Rows", value: formatCount(rows) },
    { label: "Prefetch distance", value: prefetchDistance === undefined ? "none" : formatCount(prefetchDistance) },
  ]);
}

function link(label: string, title: string, action: Action): HTMLElement {
  return Object.assign(element("button", "link", label), { title, onclick: () => host.postMessage(action) });
}

function warning(lead: string, ...rest: Child[]): HTMLElement {
  return element("p", "warning", element("strong", "", lead), ...rest);
}
