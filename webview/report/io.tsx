/** Where the blocks came from, where the time went, and what the device saw. */
import type { JSX } from "preact";
import { formatBytes, formatCount, formatRoughly, formatShare, formatTime } from "../../src/report/format";
import type { Accesses, Prediction } from "../../src/report/prediction";
import { Note, Table, type Row } from "../elements";
import { Figure, Section } from "./section";
import { Shares, type Part } from "./shares";

export function Buffers({ buffers: { heap, index, visibilityMap }, servedFrom }: Prediction): JSX.Element {
  const row = (label: string, { hits, reads }: Accesses): Row => ({
    cells: [label, formatCount(hits), formatCount(reads)],
    class: hits + reads === 0 ? "zero" : "",
  });
  const rows = [row("Heap", heap), row("Index", index), row("Visibility map", visibilityMap)];
  const parts: Part[] = [
    { label: "Shared buffers", tone: "memory", amount: servedFrom.sharedBuffers },
    { label: "Page cache", tone: "kernel", amount: servedFrom.pageCache },
    { label: "Read-ahead", tone: "ahead", amount: servedFrom.readAhead },
    { label: "Device", tone: "device", amount: servedFrom.device },
  ];
  return (
    <Section id="buffers" title="Buffers">
      <Shares headings={["Served from", "Blocks"]} parts={parts} format={formatCount} />
      <Table label="Buffers by relation" headings={["Relation", "Hit", "Read"]} rows={rows} />
    </Section>
  );
}

export function Timings({ timings, explain, summary }: Prediction): JSX.Element {
  const parts: Part[] = [
    { label: "Device wait", tone: "device", amount: timings.deviceWaitMs },
    { label: "Page cache", tone: "kernel", amount: timings.pageCacheMs },
    { label: "Worker hand-off", tone: "ahead", amount: timings.handoffMs },
    { label: "CPU", tone: "memory", amount: timings.cpuMs },
  ];
  const rows = [
    { cells: ["I/O Timings: shared read", formatTime(summary.ioTimeMs)] },
    { cells: ["Execution Time", formatTime(explain["Execution Time"])] },
  ];
  return (
    <Section id="timings" title="I/O Timings">
      <Shares headings={["Spent on", "Time"]} parts={parts} format={formatTime} />
      <Table label="Times as EXPLAIN reports them" headings={["In EXPLAIN", "Time"]} rows={rows} />
      <Note>I/O counts only while the backend waits for it.</Note>
    </Section>
  );
}

/** The small print names the columns of `iostat -x`. */
export function Device({ device, summary }: Prediction): JSX.Element {
  return (
    <Section id="device" title={`Device: ${summary.device}`}>
      {device.requests === 0 ? (
        <Note>No request reaches the device.</Note>
      ) : (
        <dl class="figures iostat">
          <Figure label="Requests" value={formatCount(device.requests)} detail={formatBytes(device.bytes)} />
          <Figure label="Mean request" value={`${formatCount(device.meanRequestKb)} kB`} detail="rareq-sz" />
          <Figure label="Mean wait" value={formatTime(device.meanWaitMs)} detail="r_await" />
          <Figure label="Reads a second" value={formatRoughly(device.readsPerSecond)} detail="r/s" />
          <Figure label="Throughput" value={`${formatRoughly(device.megabytesPerSecond)} MB/s`} detail="rMB/s" />
          <Figure label="Queue length" value={formatRoughly(device.queueLength)} detail="aqu-sz" />
          <Figure label="Busy" value={formatShare(device.utilization)} detail="%util" />
        </dl>
      )}
    </Section>
  );
}
