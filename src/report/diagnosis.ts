/** The bottleneck in plain words. It is read off the simulation's counters, so it cannot disagree with the figures. */
import type { DeviceProfile } from "../settings/profile";
import type { Settings } from "../settings/settings";
import { elapsedUs, hitsOf, readsOf } from "../engine/counters";
import type { Simulation } from "../executor/simulate";
import { formatCounted, formatShare } from "./format";
import { mainScan } from "./plan-tree";
import type { Diagnosis } from "./prediction";
import { readPattern, waitsForWorkers, type Evidence } from "./read-pattern";
import { wasteIn } from "./waste";

const MAX_REMARKS = 2;

export function diagnose(simulation: Simulation, settings: Settings, device: DeviceProfile): Diagnosis {
  const scan = mainScan(simulation.root);
  if (!scan || scan.hits + scan.reads === 0)
    return { title: "Nothing to read", text: "No row of a table can be in the result, so the query touches no block." };
  const evidence = { ...simulation, scan, settings, device };
  const { title, text } = bottleneck(evidence);
  return { title, text: [text, ...wasteIn(evidence).slice(0, MAX_REMARKS)].join(" ") };
}

function bottleneck(evidence: Evidence): Diagnosis {
  const { counters } = evidence;
  const { deviceWaitUs, pageCacheUs, handoffUs, cpuUs } = counters;
  const most = Math.max(deviceWaitUs, pageCacheUs, handoffUs, cpuUs);
  const share = formatShare(most / elapsedUs(counters));
  if (readsOf(counters) === 0) {
    const text = `No block is read. The time is CPU work on the rows, and on ${formatCounted(hitsOf(counters), "buffer hit")}.`;
    return { title: "All in shared buffers", text };
  }
  const pattern = readPattern(evidence);
  if (most === deviceWaitUs || (most === handoffUs && waitsForWorkers(evidence))) return pattern;
  if (most === handoffUs) {
    const text = `Each read is handed to a sleeping process, which must wake the backend in turn. That is ${share} of the time, because too few reads are in flight to hide it.`;
    return { title: "The hand-off costs more than the reads", text };
  }
  const rest = most === cpuUs ? "CPU work on rows" : "system calls and copying into shared buffers";
  return {
    title: most === cpuUs ? "Bound by CPU, not by the device" : "Bound by copying from the page cache",
    text: `${pattern.text} That leaves ${rest} as ${share} of the time.`,
  };
}
