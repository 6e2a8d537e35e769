/** Heap blocks in the order visited: a line is sequential, and a cloud is random. */
import type { ChartDataset } from "chart.js";
import { formatCount, formatCounted } from "../../src/report/format";
import type { HeapVisit, Prediction } from "../../src/report/prediction";
import { axis, chart, color, figure, swatch } from "../charts";
import { disclosure, element, note, scroller, section, table } from "../dom";

const TITLE = "Heap blocks in the order visited";

/** As many as can be told apart, so that each step to and fro shows. */
const CLOSE_UP_ACCESSES = 50;

export function heapMap({
  heapMap: { table: name, tableBlocks, accesses, overview, closeUp },
}: Prediction): HTMLElement {
  if (accesses === 0) return section("heap-map", TITLE, note("The scan visits no heap block."));
  const start = closeUp.slice(0, CLOSE_UP_ACCESSES);
  const maps = [{ title: "Whole scan", visits: overview }];
  if (accesses > start.length) maps.push({ title: `First ${start.length} accesses`, visits: start });
  const sampled =
    overview.length < accesses ? ` The whole scan is drawn from ${formatCount(overview.length)} of them.` : "";
  const count = accesses === 1 ? "1 access" : `${formatCount(accesses)} accesses`;
  return section(
    "heap-map",
    TITLE,
    note(`${count} to ${name}, which has ${formatCounted(tableBlocks, "block")}.${sampled}`),
    element("div", "pair", ...maps.map(({ title, visits }) => plot(title, visits, tableBlocks))),
    disclosure("heap-map-table", "Show as a table", () =>
      element("div", "pair", ...maps.map(({ title, visits }) => scroller(title, visitsTable(title, visits)))),
    ),
  );
}

function plot(title: string, visits: HeapVisit[], tableBlocks: number): HTMLElement {
  const point = ({ order, block }: HeapVisit): { x: number; y: number } => ({ x: order + 1, y: block });
  const dataset = (hit: boolean, label: string, fill: string): ChartDataset<"scatter"> => ({
    label,
    data: visits.filter((visit) => visit.hit === hit).map(point),
    pointStyle: hit ? "triangle" : "circle",
    backgroundColor: fill,
    hoverBackgroundColor: fill,
    clip: false,
  });
  const isCloseUp = visits.length <= CLOSE_UP_ACCESSES;
  const radius = isCloseUp ? 3 : visits.length > 500 ? 1.5 : 2;
  const path = {
    data: visits.map(point),
    showLine: true,
    borderColor: color("muted", 0.6),
    borderWidth: 1,
    pointRadius: 0,
    pointHitRadius: 0,
    pointHoverRadius: 0,
  };
  // The axis closes in on the blocks visited. A lone block is placed in its table instead.
  const range = visits.length === 1 ? { min: 0, max: tableBlocks } : {};
  const drawing = chart("tall", `${title}: heap block by access. A table follows.`, {
    type: "scatter",
    data: {
      datasets: [
        dataset(false, "read", color("device")),
        dataset(true, "hit", color("memory")),
        ...(isCloseUp ? [path] : []),
      ],
    },
    options: {
      elements: { point: { radius, borderWidth: 0, hoverBorderWidth: 0 } },
      layout: { padding: { top: 4, right: 6 } },
      scales: {
        x: axis("x", { title: "access", min: 0, max: (visits.at(-1)?.order ?? 0) + 2 }),
        y: axis("y", { title: "block", ...range }),
      },
      plugins: {
        tooltip: {
          displayColors: false,
          filter: ({ dataset }) => dataset.label !== undefined,
          callbacks: {
            label: ({ dataset: { label = "" }, parsed: { x, y } }) =>
              `Access ${formatCount(x ?? 0)}: block ${formatCount(y ?? 0)}, ${label}`,
          },
        },
      },
    },
  });
  return figure(title, [swatch("device", "Read", "circle"), swatch("memory", "Hit", "triangle")], drawing);
}

function visitsTable(title: string, visits: HeapVisit[]): HTMLElement {
  const rows = visits.map(({ order, block, hit }) => ({
    cells: [formatCount(order + 1), formatCount(block), hit ? "hit" : "read"],
  }));
  return table(title, [title, "Block", "Outcome"], rows);
}
