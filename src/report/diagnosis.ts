/** The bottleneck in plain words. It is read off the simulation's counters, so it cannot disagree with the figures. */
import type { DeviceProfile } from "../settings/profile";
import type { Settings } from "../settings/settings";
import { elapsedUs, hitsOf, readsOf } from "../simulator/counters";
import type { Simulation } from "../simulator/simulate";
import { formatCount, formatCounted, formatShare } from "./format";
import { mainScan, nodesOf } from "./plan-tree";
import type { Diagnosis } from "./prediction";
import { readPattern, waitsForWorkers, type Evidence } from "./read-pattern";

/** Waste is worth a sentence when it is this many times the useful work. */
const WASTE_FACTOR = 10;
const NOTABLE_ROWS = 1000;

export function diagnose(simulation: Simulation, settings: Settings, device: DeviceProfile): Diagnosis {
  const scan = mainScan(simulation.root);
  if (!scan || scan.hits + scan.reads === 0)
    return { title: "Nothing to read", text: "The query can return no row from the table, so it touches no block." };
  const evidence = { ...simulation, scan, settings, device };
  const { title, text } = bottleneck(evidence);
  return { title, text: [text, waste(evidence)].filter((sentence) => sentence !== undefined).join(" ") };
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

function waste({ scan, root, counters }: Evidence): string | undefined {
  const count = (key: string): number => Number(scan.details[key] ?? 0);
  const isWaste = (rows: number, useful: number): boolean => rows >= NOTABLE_ROWS && rows > WASTE_FACTOR * useful;
  const limit = nodesOf(root).find(({ plan }) => plan.type === "Limit");
  const offset = limit?.plan.type === "Limit" ? Math.min(limit.plan.offset, scan.rows) : 0;
  if (isWaste(count("Rows Removed by Filter"), scan.rows))
    return `The filter discards ${formatCount(count("Rows Removed by Filter"))} rows to keep ${formatCount(scan.rows)}.`;
  if (isWaste(offset, root.rows)) return `OFFSET fetches ${formatCount(offset)} rows only to discard them.`;
  if (count("Lossy Heap Blocks") > count("Exact Heap Blocks"))
    return `The bitmap outgrows work_mem, so every row of ${formatCounted(count("Lossy Heap Blocks"), "page")} is rechecked.`;
  if (count("Heap Fetches") > 0 && counters.heapReads > counters.indexReads)
    return `Though index-only, it visits the heap for ${formatCounted(count("Heap Fetches"), "row")} on pages that are not all-visible.`;
  return undefined;
}
