/** The reads of a mean call against the size of each cache, to size an instance by. */
import type { ChartConfiguration, ChartDataset } from "chart.js";
import type { JSX } from "preact";
import { formatBytes, formatRoughly } from "../../src/report/format";
import type { WorkloadReport } from "../../src/workspace";
import { axis, ChartCanvas, ChartFigure, color, type Tone } from "../charts";
import { Section } from "../report/section";

const BY_BUFFERS = "Into shared buffers, by shared_buffers";
const BY_MEMORY = "From the device, by memory";

export function Sizes({ curves }: WorkloadReport): JSX.Element {
  const { sharedBuffers, memory } = curves;
  const line = (label: string, curve: typeof memory, tone: Tone, borderDash: number[]): ChartDataset<"line"> => ({
    label,
    data: curve.map(({ reads }) => reads),
    borderColor: color(tone),
    backgroundColor: color(tone),
    borderWidth: 2,
    borderDash,
  });
  const configure = (): ChartConfiguration<"line"> => ({
    type: "line",
    data: {
      labels: memory.map(({ bytes }) => formatBytes(bytes)),
      datasets: [line(BY_BUFFERS, sharedBuffers, "memory", []), line(BY_MEMORY, memory, "device", [5, 4])],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: { x: { type: "category", grid: { display: false } }, y: axis("y", { min: 0, format: formatRoughly }) },
    },
  });
  const description = sharedBuffers
    .map(({ bytes, reads }) => `${formatRoughly(reads)} reads with ${formatBytes(bytes)}`)
    .join(", ");
  return (
    <Section id="sizes" title="Cache size">
      <ChartFigure
        title="Reads in a call"
        legend={[
          { tone: "memory", label: BY_BUFFERS, shape: "solid" },
          { tone: "device", label: BY_MEMORY, shape: "dashed" },
        ]}
      >
        <ChartCanvas description={description} configure={configure} inputs={[curves]} />
      </ChartFigure>
    </Section>
  );
}
