/** Heap blocks in the order visited: a line is sequential, and a cloud is random. */
import { formatCount, formatCounted } from "../../src/report/format";
import type { HeapVisit, Prediction } from "../../src/report/prediction";
import { axis, chart, color, figure, swatch } from "../charts";
import { disclosure, element, note, scroller, section, table } from "../dom";

const TITLE = "Heap blocks in the order visited";

export function heapMap({ heapMap: { tableBlocks, accesses, overview, closeUp } }: Prediction): HTMLElement {
  if (accesses === 0) return section("heap-map", TITLE, note("The scan visits no heap block."));
  const maps = [{ title: "Whole scan", visits: overview, maxBlock: tableBlocks as number | undefined }];
  if (accesses > closeUp.length)
    maps.push({ title: `First ${closeUp.length} accesses`, visits: closeUp, maxBlock: undefined });
  const sampled =
    overview.length < accesses ? ` The whole scan is drawn from ${formatCount(overview.length)} of them.` : "";
  const count = accesses === 1 ? "1 access" : `${formatCount(accesses)} accesses`;
  return section(
    "heap-map",
    TITLE,
    note(`${count} to a table of ${formatCounted(tableBlocks, "block")}.${sampled}`),
    element("div", "pair", ...maps.map(({ title, visits, maxBlock }) => plot(title, visits, maxBlock))),
    disclosure("heap-map-table", "Show as a table", () =>
      element("div", "pair", ...maps.map(({ title, visits }) => scroller(title, visitsTable(title, visits)))),
    ),
  );
}

/** Without a highest block, the axis closes in on the blocks visited. */
function plot(title: string, visits: HeapVisit[], maxBlock?: number): HTMLElement {
  const dataset = (hit: boolean, label: string, fill: string) => ({
    label,
    data: visits.filter((visit) => visit.hit === hit).map(({ order, block }) => ({ x: order + 1, y: block })),
    pointStyle: hit ? "triangle" : "circle",
    backgroundColor: fill,
    hoverBackgroundColor: fill,
    clip: false as const,
  });
  const radius = visits.length > 500 ? 1.5 : visits.length > 20 ? 2.5 : 4;
  const drawing = chart("tall", `${title}: heap block by access. A table follows.`, {
    type: "scatter",
    data: { datasets: [dataset(false, "read", color("device")), dataset(true, "hit", color("memory"))] },
    options: {
      elements: { point: { radius, borderWidth: 0, hoverBorderWidth: 0 } },
      layout: { padding: { top: 4, right: 6 } },
      scales: {
        x: axis("x", { title: "access", min: 0, max: (visits.at(-1)?.order ?? 0) + 2 }),
        y: axis("y", { title: "block", min: maxBlock === undefined ? undefined : 0, max: maxBlock }),
      },
      plugins: {
        tooltip: {
          displayColors: false,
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
