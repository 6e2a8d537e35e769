/** The shares of a total: a ring chart, and beside it a table that is also its legend. */
import type { ChartConfiguration } from "chart.js";
import type { JSX } from "preact";
import { formatShare } from "../../src/report/format";
import { ChartCanvas, color, Swatch, type Tone } from "../charts";
import { Table } from "../elements";

export interface Part {
  label: string;
  tone: Tone;
  amount: number;
}

interface SharesProps {
  headings: [string, string];
  parts: Part[];
  format: (amount: number) => string;
}

/** Below this, two significant digits of a share are noise. */
const MIN_SHARE = 0.001;

export function Shares({ headings, parts, format }: SharesProps): JSX.Element {
  const total = parts.reduce((sum, { amount }) => sum + amount, 0);
  const rows = parts.map(({ label, tone, amount }) => ({
    cells: [<Swatch tone={tone} label={label} />, format(amount), share(amount, total)],
    class: amount === 0 ? "zero" : "",
  }));
  return (
    <div class="parts">
      {total > 0 && <Ring parts={parts} total={total} />}
      <Table label={headings[0]} headings={[...headings, "Share"]} rows={rows} />
    </div>
  );
}

function share(amount: number, total: number): string {
  if (amount === 0) return "–";
  if (amount / total < MIN_SHARE) return `<${formatShare(MIN_SHARE)}`;
  // Only the whole is 100%.
  return amount < total && amount / total > 0.99 ? ">99%" : formatShare(amount / total);
}

function Ring({ parts, total }: { parts: Part[]; total: number }): JSX.Element {
  const largest = parts.reduce((a, b) => (b.amount > a.amount ? b : a));
  const largestShare = share(largest.amount, total);
  const data = parts.map(({ amount }) => amount);
  const configure = (): ChartConfiguration<"doughnut"> => ({
    type: "doughnut",
    data: { datasets: [{ data, backgroundColor: parts.map(({ tone }) => color(tone)), borderWidth: 0 }] },
    options: { cutout: "78%", events: [] },
  });
  return (
    <div class="ring">
      <ChartCanvas
        description={`The largest part is ${largest.label}, with ${largestShare}.`}
        configure={configure}
        inputs={data}
      />
      <p aria-hidden="true">
        <strong>{largestShare}</strong>
        {largest.label}
      </p>
    </div>
  );
}
