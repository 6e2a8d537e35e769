/** A scenario's figures, set against the baseline's. */
import { formatCount, formatRoughly, formatTime } from "../../report/format";
import type { Measurement, Trial } from "./runner";

export const METRICS = {
  time: "Time",
  speedup: "Speed-up",
  reads: "Reads",
  wait: "I/O wait",
  distance: "Prefetch distance",
} as const;

export type Metric = keyof typeof METRICS;

/** With no value, there is nothing to plot. */
export interface Figure {
  value?: number;
  text: string;
}

export interface Compared extends Measurement {
  figures: Record<Metric, Figure>;
  /** Absent if the baseline cannot be predicted. */
  verdict?: "faster" | "slower" | "same";
  /** "2.2× faster", "12% slower", "same" */
  change: string;
  planChanged: boolean;
  /** In a sweep, which of its plans this is. */
  mark?: string;
}

export type Result = Compared | { reason: string };

/** Times that differ by less than this factor count as the same: the model cannot tell them apart. */
export const NOTICEABLE = 1.02;

export function compareWithBaseline(trial: Trial, baseline: Trial): Result {
  if ("reason" in trial) return trial;
  const base = "reason" in baseline ? undefined : baseline;
  const speedUp = base && base.timeMs / trial.timeMs;
  const figures = {
    time: figure(trial.timeMs, formatTime),
    speedup: figure(speedUp, (factor) => `${formatRoughly(factor)}×`),
    reads: figure(trial.reads, formatCount),
    wait: figure(trial.ioWaitMs, formatTime),
    distance: figure(trial.prefetchDistance, (distance) => (distance < 10 ? formatRoughly : formatCount)(distance)),
  };
  return { ...trial, figures, ...changeOf(speedUp), planChanged: base !== undefined && base.plan !== trial.plan };
}

function figure(value: number | undefined, format: (value: number) => string): Figure {
  return value === undefined ? { text: "none" } : { value, text: format(value) };
}

export function changeOf(speedUp: number | undefined): Pick<Compared, "verdict" | "change"> {
  if (speedUp === undefined) return { change: "" };
  const factor = Math.max(speedUp, 1 / speedUp);
  if (factor < NOTICEABLE) return { verdict: "same", change: "same" };
  const verdict = speedUp > 1 ? "faster" : "slower";
  const amount = factor < 1.5 ? `${Math.round(100 * (factor - 1))}%` : `${formatRoughly(factor)}×`;
  return { verdict, change: `${amount} ${verdict}` };
}
