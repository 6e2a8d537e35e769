/** Figures as people read them. The webview bundles this file, so it must not import the model. */
import { lazy } from "../common/lazy";

/** The first NumberFormat loads the locale, which would slow down every start. */
const wholeFormat = lazy(() => new Intl.NumberFormat("en-US"));
const roughFormat = lazy(() => new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 }));

export function formatCount(count: number): string {
  return wholeFormat().format(Math.round(count));
}

/** "1 read", "50,872 reads" */
export function formatCounted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;
}

/** Two significant digits, since the model is no more precise than that. */
export function formatRoughly(value: number): string {
  return roughFormat().format(value);
}

/** "40 to 5,300" */
export function formatRange({ low, high }: { low: number; high: number }): string {
  return `${formatRoughly(low)} to ${formatRoughly(high)}`;
}

export function describeUnknown({ fact, remedy }: { fact: string; remedy: string }): string {
  return `It is not known ${fact}. ${remedy}`;
}

/** A unit is used below the figure that would round up to 1,000 or 100. */
const TIME_UNITS: readonly { name: string; ms: number; below: number }[] = [
  { name: "µs", ms: 0.001, below: 995 },
  { name: "ms", ms: 1, below: 995 },
  { name: "s", ms: 1000, below: 99.5 },
  { name: "min", ms: 60_000, below: 99.5 },
];

export function formatTime(timeMs: number): string {
  if (timeMs === 0) return "0 ms";
  const { name, ms } = TIME_UNITS.find((unit) => timeMs / unit.ms < unit.below) ?? { name: "h", ms: 3_600_000 };
  return `${formatRoughly(timeMs / ms)} ${name}`;
}

/** In PostgreSQL's units, where a kB is 1024 bytes. */
export function formatBytes(bytes: number): string {
  const units = ["bytes", "kB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const size = bytes / 1024 ** power;
  return `${size < 10 ? formatRoughly(size) : formatCount(size)} ${units[power]}`;
}

export function formatShare(share: number): string {
  return `${formatRoughly(100 * share)}%`;
}

/** "2.2× faster" */
export function formatFactor(speedUp: number): string {
  return speedUp >= 1 ? `${formatRoughly(speedUp)}× faster` : `${formatRoughly(1 / speedUp)}× slower`;
}

type Figures = Record<"timeMs" | "reads" | "hits" | "walBytes" | "blockedMs", number>;

/** What a remedy does to the figure that it `lowers`, which is otherwise the time. */
interface Gain {
  after: Figures;
  speedUp: number;
  lowers?: "blockedMs" | "walBytes";
}

/** "740× faster" */
export function formatGain({ after, speedUp, lowers }: Gain): string {
  if (lowers === "blockedMs")
    return after.blockedMs > 0 ? `blocks for ${formatTime(after.blockedMs)}` : "blocks nothing";
  return lowers ? `${formatRoughly(speedUp)}× less WAL` : formatFactor(speedUp);
}

/** "3.1 s → 4.2 ms (740× faster) · 50,872 → 12 reads · 7 → 0 hits" */
export function formatChange(before: Figures, { after, speedUp, lowers }: Gain): string {
  const change = (figure: keyof Figures, format: (value: number) => string): string =>
    `${format(before[figure])} → ${format(after[figure])}`;
  if (lowers)
    return `blocks ${change("blockedMs", formatTime)} · takes ${change("timeMs", formatTime)} · ${change("walBytes", formatBytes)} of WAL`;
  const times = `${change("timeMs", formatTime)} (${formatFactor(speedUp)})`;
  return `${times} · ${formatCount(before.reads)} → ${formatCounted(after.reads, "read")} · ${formatCount(before.hits)} → ${formatCounted(after.hits, "hit")}`;
}

/** "plan changes from Seq Scan to Index Scan; reads grow 40× with 10× the rows" */
export function formatGrowth(
  growth: Record<"readsFactor" | "dataFactor", number> & Record<"planBefore" | "planAfter", string>,
): string {
  const { readsFactor, dataFactor, planBefore, planAfter } = growth;
  const reads = `reads grow ${formatRoughly(readsFactor)}× with ${formatRoughly(dataFactor)}× the rows`;
  return planBefore === planAfter ? reads : `the plan changes from ${planBefore} to ${planAfter}; ${reads}`;
}

type Cost = Pick<Figures, "timeMs" | "reads">;

/** "GetOrders (3.1 s → 4.2 ms, 900 → 4 reads); and so on" */
export function formatEffects(effects: readonly { name: string; before: Cost; after: Cost }[]): string {
  const change = (before: Cost, after: Cost): string =>
    `${formatTime(before.timeMs)} → ${formatTime(after.timeMs)}, ${formatCount(before.reads)} → ${formatCounted(after.reads, "read")}`;
  return effects.map(({ name, before, after }) => `${name} (${change(before, after)})`).join("; ");
}
