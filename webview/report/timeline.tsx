/** Prefetch distance and reads in flight, over the query's time. */
import type { ChartConfiguration, Plugin } from "chart.js";
import type { JSX } from "preact";
import { formatRoughly, formatTime } from "../../src/report/format";
import type { Cap, Prediction, TimelinePoint } from "../../src/report/prediction";
import { axis, ChartCanvas, ChartFigure, color, type Tone } from "../charts";
import { Disclosure, Note, Scroller, Table } from "../elements";
import { Section } from "./section";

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

export function Timeline({ timeline: points, summary, prefetch }: Prediction): JSX.Element {
  if (summary.reads === 0)
    return (
      <Section id="timeline" title={TITLE}>
        <Note>Nothing is read, so there is nothing to prefetch.</Note>
      </Section>
    );
  const hasStream = points.some(({ prefetchDistance }) => prefetchDistance > 0);
  return (
    <Section id="timeline" title={TITLE}>
      <Note>{prefetch.text}</Note>
      <div class="pair">
        {hasStream && (
          <Plot title="Prefetch distance" series={[DISTANCE]} points={points} plugins={[marks(points, prefetch.cap)]} />
        )}
        <Plot title="Reads in flight" series={[READS, REQUESTS]} points={points} />
      </div>
      <Disclosure id="timeline-table" summary="Show as a table">
        <PointsTable points={points} />
      </Disclosure>
    </Section>
  );
}

interface PlotProps {
  title: string;
  series: Series[];
  points: TimelinePoint[];
  plugins?: Plugin<"line">[];
}

function Plot(props: PlotProps): JSX.Element {
  const { title, series, points } = props;
  return (
    <ChartFigure
      title={title}
      legend={series.map(({ tone, label, dashed }) => ({ tone, label, shape: dashed ? "dashed" : "solid" }))}
    >
      <ChartCanvas
        shape="wide"
        description={`${title} over time. A table follows.`}
        configure={() => lineChart(props)}
        inputs={[points]}
      />
    </ChartFigure>
  );
}

function lineChart({ series, points, plugins }: PlotProps): ChartConfiguration<"line"> {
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
  return {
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
  };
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

function PointsTable({ points }: { points: TimelinePoint[] }): JSX.Element {
  const series = [DISTANCE, READS, REQUESTS];
  const rows = points.map((point) => ({
    cells: [
      point.timeMs.toLocaleString("en-US", { maximumSignificantDigits: 3 }),
      ...series.map(({ key }) => formatRoughly(point[key])),
    ],
  }));
  return (
    <Scroller label={TITLE}>
      <Table label={TITLE} headings={["Time in ms", ...series.map(({ label }) => label)]} rows={rows} />
    </Scroller>
  );
}
