/** Where the blocks came from, where the time went, and what the device saw. */
import { formatBytes, formatCount, formatRoughly, formatShare, formatTime } from "../../src/report/format";
import type { Accesses, Prediction } from "../../src/report/prediction";
import { figures, note, section, table, type Row } from "../dom";
import { parts, type Part } from "../parts";

export function buffers({ buffers: { heap, index, visibilityMap }, servedFrom }: Prediction): HTMLElement {
  const row = (label: string, { hits, reads }: Accesses): Row => ({
    cells: [label, formatCount(hits), formatCount(reads)],
    className: hits + reads === 0 ? "zero" : "",
  });
  const rows = [row("Heap", heap), row("Index", index), row("Visibility map", visibilityMap)];
  const sources: Part[] = [
    { label: "Shared buffers", tone: "memory", amount: servedFrom.sharedBuffers },
    { label: "Page cache", tone: "kernel", amount: servedFrom.pageCache },
    { label: "Read-ahead", tone: "ahead", amount: servedFrom.readAhead },
    { label: "Device", tone: "device", amount: servedFrom.device },
  ];
  return section(
    "buffers",
    "Buffers",
    parts(["Served from", "Blocks"], sources, formatCount),
    table("Buffers by relation", ["Relation", "Hit", "Read"], rows),
  );
}

export function timings({ timings, explain }: Prediction): HTMLElement {
  const { deviceWaitMs, pageCacheMs, handoffMs, cpuMs } = timings;
  const uses: Part[] = [
    { label: "Device wait", tone: "device", amount: deviceWaitMs },
    { label: "Page cache", tone: "kernel", amount: pageCacheMs },
    { label: "Worker hand-off", tone: "ahead", amount: handoffMs },
    { label: "CPU", tone: "memory", amount: cpuMs },
  ];
  return section(
    "timings",
    "I/O Timings",
    parts(["Spent on", "Time"], uses, formatTime),
    table(
      "Times as EXPLAIN reports them",
      ["In EXPLAIN", "Time"],
      [
        { cells: ["I/O Timings: shared read", formatTime(explain.Plan["Shared I/O Read Time"])] },
        { cells: ["Execution Time", formatTime(explain["Execution Time"])] },
      ],
    ),
    note("I/O counts only while the backend waits for it."),
  );
}

export function device({ device: figure, summary }: Prediction): HTMLElement {
  const title = `Device: ${summary.device}`;
  if (figure.requests === 0) return section("device", title, note("No request reaches the device."));
  return section(
    "device",
    title,
    figures("iostat", [
      { label: "Requests", value: formatCount(figure.requests), detail: formatBytes(figure.bytes) },
      { label: "Mean request", value: `${formatCount(figure.meanRequestKb)} kB`, detail: "rareq-sz" },
      { label: "Mean wait", value: formatTime(figure.meanWaitMs), detail: "r_await" },
      { label: "Reads a second", value: formatRoughly(figure.readsPerSecond), detail: "r/s" },
      { label: "Throughput", value: `${formatRoughly(figure.megabytesPerSecond)} MB/s`, detail: "rMB/s" },
      { label: "Queue length", value: formatRoughly(figure.queueLength), detail: "aqu-sz" },
      { label: "Busy", value: formatShare(figure.utilization), detail: "%util" },
    ]),
  );
}
