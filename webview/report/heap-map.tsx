/** Heap blocks in the order visited: a line is sequential, and a cloud is random. */
import type { ChartConfiguration, ChartDataset } from "chart.js";
import type { JSX } from "preact";
import { formatCount, formatCounted } from "../../src/report/format";
import type { HeapVisit, Prediction } from "../../src/report/prediction";
import { axis, ChartCanvas, ChartFigure, color } from "../charts";
import { Disclosure, Note, Scroller, Table } from "../elements";
import { Section } from "./section";

const TITLE = "Heap blocks in the order visited";

/** As many as can be told apart, so that each step to and fro shows. */
const CLOSE_UP_ACCESSES = 50;

interface Plotted {
  title: string;
  visits: HeapVisit[];
}

export function HeapMap({ heapMap }: Pick<Prediction, "heapMap">): JSX.Element {
  const { table, tableBlocks, accesses, overview, closeUp } = heapMap;
  if (accesses === 0)
    return (
      <Section id="heap-map" title={TITLE}>
        <Note>The scan visits no heap block.</Note>
      </Section>
    );
  const start = closeUp.slice(0, CLOSE_UP_ACCESSES);
  const plots: Plotted[] = [{ title: "Whole scan", visits: overview }];
  if (accesses > start.length) plots.push({ title: `First ${start.length} accesses`, visits: start });
  return (
    <Section id="heap-map" title={TITLE}>
      <Note>
        {accesses === 1 ? "1 access" : `${formatCount(accesses)} accesses`} to {table}, which has{" "}
        {formatCounted(tableBlocks, "block")}.
        {overview.length < accesses && ` The whole scan is drawn from ${formatCount(overview.length)} of them.`}
      </Note>
      <div class="pair">
        {plots.map(({ title, visits }) => (
          <ChartFigure
            title={title}
            legend={[
              { tone: "device", label: "Read", shape: "circle" },
              { tone: "memory", label: "Hit", shape: "triangle" },
            ]}
          >
            <ChartCanvas
              shape="tall"
              description={`${title}: heap block by access. A table follows.`}
              configure={() => scatterChart(visits, tableBlocks)}
              inputs={[heapMap]}
            />
          </ChartFigure>
        ))}
      </div>
      <Disclosure id="heap-map-table" summary="Show as a table">
        <div class="pair">
          {plots.map((plot) => (
            <VisitsTable {...plot} />
          ))}
        </div>
      </Disclosure>
    </Section>
  );
}

function scatterChart(visits: HeapVisit[], tableBlocks: number): ChartConfiguration<"scatter"> {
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
  const cloudRadius = visits.length > 500 ? 1.5 : 2;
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
  return {
    type: "scatter",
    data: {
      datasets: [
        dataset(false, "read", color("device")),
        dataset(true, "hit", color("memory")),
        ...(isCloseUp ? [path] : []),
      ],
    },
    options: {
      elements: { point: { radius: isCloseUp ? 3 : cloudRadius, borderWidth: 0, hoverBorderWidth: 0 } },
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
  };
}

function VisitsTable({ title, visits }: Plotted): JSX.Element {
  const rows = visits.map(({ order, block, hit }) => ({
    cells: [formatCount(order + 1), formatCount(block), hit ? "hit" : "read"],
  }));
  return (
    <Scroller label={title}>
      <Table label={title} headings={[title, "Block", "Outcome"]} rows={rows} />
    </Scroller>
  );
}
