/** The report's page. It draws a finished prediction, and draws it again when that or the theme changes. */
import type { Report } from "../src/vscode/report/messages";
import { resetCharts } from "./charts";
import { element, onThemeChange } from "./dom";
import { host, onReport } from "./host";
import { advice } from "./sections/advice";
import { answer, header } from "./sections/answer";
import { assumptions, footer } from "./sections/assumptions";
import { heapMap } from "./sections/heap-map";
import { buffers, device, timings } from "./sections/io";
import { measured } from "./sections/measured";
import { plan } from "./sections/plan";
import { timeline } from "./sections/timeline";

let shown: Report | undefined;

function draw(report: Report): void {
  shown = report;
  const { prediction } = report;
  const { scrollY, openIds } = host.getState() ?? { scrollY: 0, openIds: [] };
  resetCharts();
  const main = element(
    "main",
    report.outdated === undefined ? "" : "outdated",
    header(report),
    answer(prediction),
    measured(report),
    advice(report),
    plan(prediction),
    element("div", "pair", buffers(prediction), timings(prediction)),
    timeline(prediction),
    heapMap(prediction),
    device(prediction),
    assumptions(report),
    footer(),
  );
  for (const details of main.querySelectorAll("details")) details.open = openIds.includes(details.id);
  document.querySelector("main")?.replaceWith(main);
  requestAnimationFrame(() => scrollTo(0, scrollY));
}

function saveView(): void {
  host.setState({ scrollY, openIds: [...document.querySelectorAll("details[open]")].map(({ id }) => id) });
}

addEventListener("scrollend", saveView);
addEventListener("toggle", saveView, { capture: true });
onThemeChange(() => shown && draw(shown));
onReport(draw);
host.postMessage("ready");
