/** A whole and its parts: a ring, and beside it the table that is also its key. */
import { formatShare } from "../src/report/format";
import { chart, color, swatch, type Tone } from "./charts";
import { element, table } from "./dom";

export interface Part {
  label: string;
  tone: Tone;
  amount: number;
}

/** Below this, two significant digits of a share are noise. */
const LEAST_SHARE = 0.001;

export function parts(headings: [string, string], items: Part[], format: (amount: number) => string): HTMLElement {
  const total = items.reduce((sum, { amount }) => sum + amount, 0);
  const rows = items.map(({ label, tone, amount }) => ({
    cells: [swatch(tone, label), format(amount), share(amount, total)],
    className: amount === 0 ? "zero" : "",
  }));
  return element("div", "parts", total > 0 && ring(items, total), table(headings[0], [...headings, "Share"], rows));
}

function share(amount: number, total: number): string {
  if (amount === 0) return "–";
  if (amount / total < LEAST_SHARE) return `<${formatShare(LEAST_SHARE)}`;
  // Only the whole is 100%.
  return amount < total && amount / total > 0.99 ? ">99%" : formatShare(amount / total);
}

function ring(items: Part[], total: number): HTMLElement {
  const largest = items.reduce((a, b) => (b.amount > a.amount ? b : a));
  const largestShare = share(largest.amount, total);
  const backgroundColor = items.map(({ tone }) => color(tone));
  const drawing = chart("", `The largest part is ${largest.label}, with ${largestShare}.`, {
    type: "doughnut",
    data: { datasets: [{ data: items.map(({ amount }) => amount), backgroundColor, borderWidth: 0 }] },
    options: { cutout: "78%", events: [] },
  });
  const centre = element("p", "", element("strong", "", largestShare), largest.label);
  return element("div", "ring", drawing, Object.assign(centre, { ariaHidden: "true" }));
}
