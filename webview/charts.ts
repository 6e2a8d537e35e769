/** chart.js in the editor's colours. A canvas cannot use CSS variables, so they are read when a chart is made. */
import {
  ArcElement,
  CategoryScale,
  Chart,
  DoughnutController,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
  ScatterController,
  Tooltip,
  type ChartConfiguration,
  type ChartOptions,
  type ChartType,
} from "chart.js";
import { formatCount } from "../src/report/format";
import { element } from "./dom";

Chart.register(DoughnutController, LineController, ScatterController);
Chart.register(ArcElement, LineElement, PointElement, Filler, Tooltip);
Chart.register(CategoryScale, LinearScale, LogarithmicScale);

/** The colours of theme.css. Each keeps its meaning throughout the report. */
export type Tone = "device" | "kernel" | "ahead" | "memory";

export function color(name: Tone | "text" | "muted" | "line" | "background", opacity = 1): string {
  const value = getComputedStyle(document.body).getPropertyValue(`--${name}`);
  return `color-mix(in srgb, ${value} ${100 * opacity}%, transparent)`;
}

export function resetCharts(): void {
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: color("muted") });
  Object.assign(Chart.defaults.font, { family: getComputedStyle(document.body).fontFamily, size: 11 });
}

export function dropDetachedCharts(): void {
  for (const each of Object.values(Chart.instances)) if (!each.canvas.isConnected) each.destroy();
}

export function chart<Type extends ChartType>(
  className: string,
  description: string,
  configuration: ChartConfiguration<Type>,
): HTMLElement {
  const canvas = Object.assign(element("canvas", ""), { role: "img", ariaLabel: description });
  // A chart measures its box, so it waits until the page has been put together.
  queueMicrotask(() => new Chart(canvas, configuration));
  return element("div", `chart ${className}`, canvas);
}

type Axis = NonNullable<NonNullable<ChartOptions<"line">["scales"]>[string]>;

interface AxisOptions {
  title?: string;
  min?: number;
  max?: number;
  /** Whole numbers, if absent. */
  format?: (value: number) => string;
}

export function axis(direction: "x" | "y", { title, min, max, format }: AxisOptions): Axis {
  const isX = direction === "x";
  return {
    type: "linear",
    min,
    max,
    title: { display: title !== undefined, text: title },
    border: { display: false },
    grid: { display: !isX, color: color("line"), drawTicks: false },
    ticks: {
      callback: (value) => (format ?? formatCount)(Number(value)),
      precision: format ? undefined : 0,
      includeBounds: false,
      maxRotation: 0,
      maxTicksLimit: isX ? 6 : 5,
      padding: 6,
    },
  };
}

export function swatch(tone: Tone, label: string, shape = ""): HTMLElement {
  return element("span", `swatch ${tone} ${shape}`, label);
}

/** A chart's title and key. */
export function figure(title: string, key: HTMLElement[], content: HTMLElement): HTMLElement {
  return element(
    "figure",
    "",
    element("figcaption", "", element("h3", "", title), element("span", "key", ...key)),
    content,
  );
}
