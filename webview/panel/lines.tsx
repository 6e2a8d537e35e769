/** A sweep of one factor: a line for each scenario. Lines differ in dash and mark as well as in colour. */
import type { ChartConfiguration, ChartDataset, Plugin, PointStyle } from "chart.js";
import type { JSX } from "preact";
import type { Compared, Metric, Sweep } from "../../src/workspace";
import { formatCount, formatRoughly, formatTime } from "../../src/report/format";
import { ChartCanvas, color, type Tone } from "../charts";
import { comparedIn } from "./rows";

const TONES = ["text", "kernel", "device", "memory", "ahead"] as const satisfies (Tone | "text")[];
const MARKS = ["circle", "rect", "triangle", "rectRot"] as const satisfies PointStyle[];
const DASHES = [[], [5, 3], [1.5, 2.5]];

/** Figures that span more than this factor get a logarithmic axis. */
const WIDE_RANGE = 30;

const FORMATS: Record<Metric, (value: number) => string> = {
  time: formatTime,
  wait: formatTime,
  speedup: (factor) => `${formatRoughly(factor)}×`,
  reads: formatCount,
  distance: formatRoughly,
};

/** For each scenario, its result at each value of the factor. */
type Cells = (Compared | undefined)[][];

export function Lines({ sweep, metric, title }: { sweep: Sweep; metric: Metric; title: string }): JSX.Element {
  const cells = sweep.series.map(({ grid }) => grid[0]!.map(comparedIn));
  const values = cells.flat().flatMap((cell) => cell?.figures[metric].value ?? []);
  const isLog = Math.min(...values) > 0 && Math.max(...values) > WIDE_RANGE * Math.min(...values);
  return (
    <figure class="result">
      <figcaption>
        <h3>{title}</h3>
        {isLog && "log scale"}
      </figcaption>
      <ChartCanvas
        shape="tall"
        description={`${title} by ${sweep.x.name}. A table follows.`}
        configure={() => lineChart(sweep, cells, metric, isLog)}
        inputs={[sweep, metric]}
      />
      <ul class="legend">
        {sweep.series.map(({ name }, at) => (
          <li class={`mark ${TONES[at % TONES.length]!} ${MARKS[at % MARKS.length]!} dash-${at % DASHES.length}`}>
            {name}
          </li>
        ))}
        {cells.flat().some((cell) => cell?.planChanged) && <li class="note">A hollow point has another plan.</li>}
      </ul>
    </figure>
  );
}

function lineChart(
  { x, series }: Sweep,
  cells: Cells,
  metric: Metric,
  isLog: boolean,
): ChartConfiguration<"line", (number | null)[]> {
  const datasets = series.map(({ name }, at): ChartDataset<"line", (number | null)[]> => {
    const stroke = color(TONES[at % TONES.length]!);
    return {
      label: name,
      data: cells[at]!.map((cell) => cell?.figures[metric].value ?? null),
      borderColor: stroke,
      borderDash: DASHES[at % DASHES.length],
      pointStyle: MARKS[at % MARKS.length],
      pointBackgroundColor: cells[at]!.map((cell) => (cell?.planChanged ? color("page") : stroke)),
      pointRadius: cells[at]!.map((cell) => (cell?.planChanged ? 4 : 2.5)),
      order: -at,
    };
  });
  return {
    type: "line",
    data: { labels: x.labels, datasets },
    plugins: [planMarks(cells)],
    options: {
      elements: { line: { borderWidth: 1.75, borderJoinStyle: "round" } },
      interaction: { mode: "index", intersect: false },
      layout: { padding: { right: 6, top: 12 } },
      scales: {
        x: {
          type: "category",
          title: { display: true, text: x.name, padding: 0 },
          grid: { display: false },
          border: { color: color("line") },
          // A number that is left out can be guessed, and a word cannot.
          ticks: x.labels.every((label) => /^\d/.test(label))
            ? { autoSkipPadding: 8, maxRotation: 0 }
            : { autoSkip: false },
        },
        y: {
          ...(isLog
            ? { type: "logarithmic", afterBuildTicks: keepPowersOfTen }
            : { type: "linear", beginAtZero: true }),
          border: { display: false },
          grid: { color: color("line"), drawTicks: false },
          ticks: { callback: (value) => FORMATS[metric](Number(value)), maxTicksLimit: 6, padding: 5 },
        },
      },
      plugins: {
        tooltip: {
          boxWidth: 7,
          boxHeight: 7,
          boxPadding: 3,
          callbacks: {
            title: ([item]) => `${x.name} ${item?.label ?? ""}`,
            label: ({ datasetIndex, dataIndex, dataset }) => {
              const cell = cells[datasetIndex]![dataIndex];
              return `${cell?.figures[metric].text ?? ""}${cell?.mark ?? ""}  ${dataset.label ?? ""}`;
            },
          },
        },
      },
    },
  };
}

/** Writes a plan's mark over the point at which a line changes to it. */
function planMarks(cells: Cells): Plugin<"line"> {
  return {
    id: "planMarks",
    afterDatasetsDraw(drawn) {
      const { ctx } = drawn;
      ctx.save();
      Object.assign(ctx, {
        fillStyle: color("text"),
        textAlign: "center",
        font: `12px ${getComputedStyle(document.body).fontFamily}`,
      });
      for (const [line, results] of cells.entries()) {
        for (const [at, { x, y }] of drawn.getDatasetMeta(line).data.entries()) {
          const mark = results[at]?.mark;
          if (mark && mark !== results[at - 1]?.mark) ctx.fillText(mark, x, y - 7);
        }
      }
      ctx.restore();
    },
  };
}

function keepPowersOfTen(scale: { ticks: { value: number }[] }): void {
  scale.ticks = scale.ticks.filter(({ value }) => value.toExponential(3).startsWith("1.000"));
}
