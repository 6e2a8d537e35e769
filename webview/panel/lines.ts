/** A sweep of one factor: a line for each scenario. Lines differ in dash and mark as well as in colour. */
import type { ChartDataset, Plugin, PointStyle } from "chart.js";
import type { Compared, Metric, Sweep } from "../../src/workspace";
import { formatCount, formatRoughly, formatTime } from "../../src/report/format";
import { chart, color, type Tone } from "../charts";
import { element } from "../dom";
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

export function lines({ x, series }: Sweep, metric: Metric, title: string): HTMLElement {
  const cells = series.map(({ grid }) => grid[0]!.map(comparedIn));
  const datasets = series.map(({ name }, at): ChartDataset<"line", (number | null)[]> => {
    const stroke = color(TONES[at % TONES.length]!);
    return {
      label: name,
      data: cells[at]!.map((cell) => cell?.figures[metric].value ?? null),
      borderColor: stroke,
      borderDash: DASHES[at % DASHES.length],
      pointStyle: MARKS[at % MARKS.length],
      pointBackgroundColor: cells[at]!.map((cell) => (cell?.planChanged ? color("background") : stroke)),
      pointRadius: cells[at]!.map((cell) => (cell?.planChanged ? 4 : 2.5)),
      order: -at,
    };
  });
  const values = datasets.flatMap(({ data }) => data.filter((value) => value !== null));
  const isLog = Math.min(...values) > 0 && Math.max(...values) > WIDE_RANGE * Math.min(...values);
  const drawing = chart("tall", `${title} by ${x.name}. A table follows.`, {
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
  });
  const isAnyHollow = cells.flat().some((cell) => cell?.planChanged);
  const legend = series.map(({ name }, at) =>
    element("li", `mark ${TONES[at % TONES.length]!} ${MARKS[at % MARKS.length]!} dash-${at % DASHES.length}`, name),
  );
  return element(
    "figure",
    "result",
    element("figcaption", "", element("h3", "", title), isLog && "log scale"),
    drawing,
    element("ul", "legend", ...legend, isAnyHollow && element("li", "note", "A hollow point has another plan.")),
  );
}

/** Writes a plan's mark over the point at which a line changes to it. */
function planMarks(cells: readonly (Compared | undefined)[][]): Plugin<"line"> {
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
