/** Prefetch distance and reads in flight, over the query's time. */
import { formatRoughly, formatTime } from "../../src/report/format";
import type { Prediction, TimelinePoint } from "../../src/report/prediction";
import { axis, chart, color, figure, swatch, type Tone } from "../charts";
import { disclosure, element, note, scroller, section, table } from "../dom";

interface Series {
  label: string;
  key: Exclude<keyof TimelinePoint, "timeMs">;
  tone: Tone;
  dashed?: true;
}

const DISTANCE: Series = { label: "Buffers pinned ahead", key: "prefetchDistance", tone: "ahead" };
const READS: Series = { label: "PostgreSQL's reads", key: "readsInFlight", tone: "kernel", dashed: true };
const REQUESTS: Series = { label: "Device requests", key: "deviceRequestsInFlight", tone: "device" };

const TITLE = "Prefetching over time";

export function timeline({ timeline: points, summary }: Prediction): HTMLElement {
  if (summary.reads === 0) return section("timeline", TITLE, note("Nothing is read, so there is nothing to prefetch."));
  const hasStream = summary.prefetchDistance !== undefined;
  return section(
    "timeline",
    TITLE,
    !hasStream && note("This plan has no read stream: PostgreSQL asks for one block at a time, and waits for it."),
    element(
      "div",
      "pair",
      hasStream && plot("Prefetch distance", [DISTANCE], points),
      plot("Reads in flight", [READS, REQUESTS], points),
    ),
    disclosure("timeline-table", "Show as a table", () => scroller(TITLE, pointsTable(points))),
  );
}

function plot(title: string, series: Series[], points: TimelinePoint[]): HTMLElement {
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
    options: {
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
