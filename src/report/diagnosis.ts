/** The bottleneck in plain words. It is read off the simulation's counters, so it cannot disagree with the figures. */
import type { DeviceProfile } from "../settings/profile";
import type { Settings } from "../settings/settings";
import { elapsedUs, hitsOf, readsOf } from "../engine/counters";
import type { Simulation } from "../executor/simulate";
import { formatCount, formatCounted, formatShare } from "./format";
import { mainScan, scansOf } from "./plan-tree";
import type { Diagnosis, Writes } from "./prediction";
import { readPattern, waitsForWorkers, type Evidence } from "./read-pattern";
import { wasteIn } from "./waste";
import type { Instrumentation } from "../executor/nodes/node";
import { diagnoseWrites } from "./write-diagnosis";

/** The most sentences about wasted work that follow the bottleneck. */
const MAX_REMARKS = 2;

export function diagnose(
  simulation: Simulation,
  settings: Settings,
  device: DeviceProfile,
  writes?: Writes,
): Diagnosis {
  const ofWrites = writes && diagnoseWrites(simulation, writes);
  if (ofWrites) return ofWrites;
  const scan = mainScan(simulation.root);
  if (!scan || scan.hits + scan.reads === 0)
    return { title: "Nothing to read", text: "No row of a table can be in the result, so the query touches no block." };
  const evidence = { ...simulation, scan, settings, device };
  const { title, text } = missingRows(simulation.root) ?? bottleneck(evidence);
  return { title, text: [text, ...wasteIn(evidence).slice(0, MAX_REMARKS)].join(" ") };
}

/** An approximate search that ran out of rows while more were wanted gives a wrong answer, which matters more than its time. */
function missingRows(root: Instrumentation): Diagnosis | undefined {
  const short = scansOf(root).find(({ details }) => details["Searches Cut Short"] !== undefined);
  if (!short || !("index" in short.plan)) return undefined;
  const { index, mostRows = 0, filter } = short.plan;
  const passing = filter.length > 0 ? `, and the filter leaves ${formatCount(short.rows / short.loops)} of them` : "";
  const text = `The search of ${index.name} ends after ${formatCounted(mostRows, "row")}${passing}, so the query returns fewer rows than it asks for. Set ${index.method}.iterative_scan, or raise ${index.method === "hnsw" ? "hnsw.ef_search" : "ivfflat.probes"}.`;
  return { title: "Fewer rows than the LIMIT", text };
}

function bottleneck(evidence: Evidence): Diagnosis {
  const { counters } = evidence;
  const { deviceWaitUs, pageCacheUs, handoffUs, cpuUs } = counters;
  const parts = [
    { kind: "device", timeUs: deviceWaitUs },
    { kind: "handoff", timeUs: handoffUs },
    { kind: "cpu", timeUs: cpuUs },
    { kind: "copying", timeUs: pageCacheUs },
  ] as const;
  const largest = parts.reduce((best, part) => (part.timeUs > best.timeUs ? part : best));
  const share = formatShare(largest.timeUs / elapsedUs(counters));
  if (readsOf(counters) === 0) {
    const text = `No block is read. The time is CPU work on the rows, and on ${formatCounted(hitsOf(counters), "buffer hit")}.`;
    return { title: "All in shared buffers", text };
  }
  const pattern = readPattern(evidence);
  const leaving = (rest: string): string => `${pattern.text} That leaves ${rest} as ${share} of the time.`;
  switch (largest.kind) {
    case "device":
      return pattern;
    case "handoff": {
      if (waitsForWorkers(evidence)) return pattern;
      const text = `Each read is handed to a sleeping process, which must wake the backend in turn. That is ${share} of the time, because too few reads are in flight to hide it.`;
      return { title: "The hand-off costs more than the reads", text };
    }
    case "cpu":
      return { title: "Bound by CPU, not by the device", text: leaving("CPU work on rows") };
    case "copying":
      return {
        title: "Bound by copying from the page cache",
        text: leaving("system calls and copying into shared buffers"),
      };
  }
}
