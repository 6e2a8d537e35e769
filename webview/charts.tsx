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
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { formatCount } from "../src/report/format";
import type { Parent } from "./elements";

Chart.register(DoughnutController, LineController, ScatterController);
Chart.register(ArcElement, LineElement, PointElement, Filler, Tooltip);
Chart.register(CategoryScale, LinearScale, LogarithmicScale);

/** The colours of theme.css. Each keeps its meaning throughout the report. */
export type Tone = "device" | "kernel" | "ahead" | "memory";

export function color(name: Tone | "text" | "muted" | "line" | "page", opacity = 1): string {
  const value = getComputedStyle(document.body).getPropertyValue(`--${name}`);
  return `color-mix(in srgb, ${value} ${100 * opacity}%, transparent)`;
}

interface CanvasProps<Type extends ChartType> {
  shape?: "tall" | "wide";
  /** For screen readers. */
  description: string;
  /** Called again when the theme or one of `inputs` changes. */
  configure: () => ChartConfiguration<Type>;
  inputs: unknown[];
}

export function ChartCanvas<Type extends ChartType>(props: CanvasProps<Type>): JSX.Element {
  const { shape = "", description, configure, inputs } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const draw = (): Chart<Type> => {
      Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: color("muted") });
      Object.assign(Chart.defaults.font, { family: getComputedStyle(document.body).fontFamily, size: 11 });
      return new Chart(canvas.current!, configure());
    };
    let chart = draw();
    // VS Code applies a theme by rewriting the variables in the root's style attribute.
    const theme = new MutationObserver(() => {
      chart.destroy();
      chart = draw();
    });
    theme.observe(document.documentElement, { attributeFilter: ["style"] });
    return () => {
      theme.disconnect();
      chart.destroy();
    };
  }, inputs);
  return (
    <div class={`chart ${shape}`}>
      <canvas ref={canvas} role="img" aria-label={description} />
    </div>
  );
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

interface SwatchProps {
  tone: Tone;
  label: string;
  shape?: "circle" | "triangle" | "solid" | "dashed";
}

/** One entry of a chart's legend. */
export function Swatch({ tone, label, shape }: SwatchProps): JSX.Element {
  return <span class={`swatch ${tone} ${shape ?? ""}`}>{label}</span>;
}

export function ChartFigure({
  title,
  legend,
  children,
}: { title: string; legend: SwatchProps[] } & Parent): JSX.Element {
  return (
    <figure>
      <figcaption>
        <h3>{title}</h3>
        <span class="key">
          {legend.map((entry) => (
            <Swatch {...entry} />
          ))}
        </span>
      </figcaption>
      {children}
    </figure>
  );
}
