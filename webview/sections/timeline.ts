/** Prefetch distance and reads in flight, over the query's time. */
import type { Plugin } from "chart.js";
import { formatRoughly, formatTime } from "../../src/report/format";
import type { Cap, Prediction, TimelinePoint } from "../../src/report/prediction";
import { axis, chart, color, figure, swatch, type Tone } from "../charts";
import { disclosure, element, note, scroller, section, table } from "../dom";

interface Series {
  label: string;
  key: Exclude<keyof TimelinePoint, "timeMs">;
  tone: Tone;
  dashed?: true;
}

const DISTANCE: Series = { label: "Blocks ahead", key: "prefetchDistance", tone: "ahead" };
const READS: Series = { label: "PostgreSQL's reads", key: "readsInFlight", tone: "kernel", dashed: true };
const REQUESTS: Series = { label: "Device requests", key: "deviceRequestsInFlight", tone: "device" };

const TITLE = "Prefetching over time";
/** Room above a chart for the words of its marks, in pixels. */
const MARK_HEIGHT = 18;

export function timeline({ timeline: points, summary, prefetch }: Prediction): HTMLElement {
  if (summary.reads === 0) return section("timeline", TITLE, note("Nothing is read, so there is nothing to prefetch."));
  const hasStream = points.some(({ prefetchDistance }) => prefetchDistance > 0);
  return section(
    "timeline",
    TITLE,
    note(prefetch.text),
    element(
      "div",
      "pair",
      hasStream && plot("Prefetch distance", [DISTANCE], points, [marks(points, prefetch.cap)]),
      plot("Reads in flight", [READS, REQUESTS], points),
    ),
    disclosure("timeline-table", "Show as a table", () => scroller(TITLE, pointsTable(points))),
  );
}

function plot(title: string, series: Series[], points: TimelinePoint[], plugins: Plugin<"line">[] = []): HTMLElement {
  const datasets = series.map(({ label, key, tone, dashed }) => ({
    label,
    data: points.map((point) => ({ x: point.timeMs, y: point[key] })),
    borderColor: color(tone),
    backgroundColor: color(tone, 0.16),
    borderDash: dashed ? [4, 3] : [],
    fill: !dashed,
    pointHoverBackgroundColor: color(tone),
    pointHoverBorderColor: color(tone),
  }));
  const drawing = chart("wide", `${title} over time. A table follows.`, {
    type: "line",
    data: { datasets },
    plugins,
    options: {
      layout: { padding: { top: MARK_HEIGHT } },
      elements: { point: { radius: 0 }, line: { borderWidth: 1.5, borderJoinStyle: "round" } },
      interaction: { mode: "index", intersect: false },
      scales: {
        x: axis("x", { min: 0, max: points.at(-1)?.timeMs, format: formatTime }),
        y: { ...axis("y", { min: 0 }), grace: "5%", suggestedMax: 2 },
      },
      plugins: {
        tooltip: {
          displayColors: false,
          callbacks: {
            title: ([item]) => formatTime(item?.parsed.x ?? 0),
            label: ({ dataset, parsed }) => `${dataset.label ?? ""}: ${formatRoughly(parsed.y ?? 0)}`,
          },
        },
      },
    },
  });
  const key = series.map(({ tone, label, dashed }) => swatch(tone, label, dashed ? "dashed" : "solid"));
  return figure(title, key, drawing);
}

/** A line where prefetching began, and what capped it. The note above the chart says the same. */
function marks(points: TimelinePoint[], cap: Cap | undefined): Plugin<"line"> {
  const startMs = points.find(({ prefetchDistance }) => prefetchDistance > 0)?.timeMs;
  return {
    id: "marks",
    afterDatasetsDraw({ ctx, chartArea: { top, bottom, left, right }, scales }) {
      if (startMs === undefined) return;
      const x = scales.x!.getPixelForValue(startMs);
      const words = cap ? `begins · capped by ${cap === "effective_io_concurrency" ? cap : `the ${cap}`}` : "begins";
      ctx.save();
      ctx.strokeStyle = ctx.fillStyle = color("muted");
      ctx.font = `11px ${getComputedStyle(document.body).fontFamily}`;
      ctx.setLineDash([2, 3]);
      ctx.beginPath();
      ctx.moveTo(x, top - 4);
      ctx.lineTo(x, bottom);
      ctx.stroke();
      ctx.fillText(words, Math.max(left, Math.min(x, right - ctx.measureText(words).width)), top - 8);
      ctx.restore();
    },
  };
}

function pointsTable(points: TimelinePoint[]): HTMLElement {
  const series = [DISTANCE, READS, REQUESTS];
  const rows = points.map((point) => ({
    cells: [
      point.timeMs.toLocaleString("en-US", { maximumSignificantDigits: 3 }),
      ...series.map(({ key }) => formatRoughly(point[key])),
    ],
  }));
  return table(TITLE, ["Time in ms", ...series.map(({ label }) => label)], rows);
}
