/** What the index prefetching patch would make of a query that a released server runs without prefetching. */
import { nodesOf } from "../report/plan-tree";
import type { PatchPreview } from "../report/prediction";
import { isNeon, resolveServer, settingsFrom, type Assignments } from "../settings/settings";
import { elapsedUs } from "../engine/counters";
import { meanOf } from "../executor/mean";
import { simulate, type Conditions, type Instrumentation, type Simulation } from "../executor/simulate";
import type { Run } from "./runs";

/** A smaller change is within the model's error. */
const NOTABLE_FACTOR = 1.25;
/** The patch cannot help unless index scans spend this share of the time reading. */
const LEAST_WAIT_SHARE = 1 / 3;
/** The patch reads this many heap blocks one by one before it starts to prefetch. */
const UNPREFETCHED_BLOCKS = 3;

/** Undefined where the patch would change little. The patch changes no cost, so the plans are kept. */
export function previewPatch(
  runs: readonly Run[],
  mean: Simulation,
  assignments: Assignments,
  conditions: Conditions,
): PatchPreview | undefined {
  if (resolveServer(conditions.settings).indexPrefetch || isNeon(conditions.settings) || !mayGain(mean))
    return undefined;
  const settings = settingsFrom([...assignments, ["scanlens.server", "index-prefetch"]]);
  const all = runs.map(({ planned }) => simulate(planned.plan, { ...conditions, settings }));
  const distances = all.flatMap(({ root }) => indexScans(root).flatMap((scan) => scan.prefetching?.distance ?? []));
  const timeUs = elapsedUs(meanOf(all, all.slice(0, 1)).counters);
  const speedUp = elapsedUs(mean.counters) / timeUs;
  if (distances.length === 0 || Math.max(speedUp, 1 / speedUp) < NOTABLE_FACTOR) return undefined;
  const distance = distances.reduce((sum, each) => sum + each, 0) / distances.length;
  return { distance, speedUp, timeMs: timeUs / 1000 };
}

function indexScans(root: Instrumentation): Instrumentation[] {
  return nodesOf(root).filter(({ plan }) => plan.type === "Index Scan" || plan.type === "Index Only Scan");
}

/** Reads that the kernel had already begun or finished leave the patch little to do. */
function mayGain({ root, counters }: Simulation): boolean {
  const readingUs = indexScans(root)
    .filter(({ hits, reads, loops }) => hits + reads > UNPREFETCHED_BLOCKS * loops)
    .reduce((sum, scan) => sum + scan.ioTimeUs, 0);
  return (
    counters.heapReads > UNPREFETCHED_BLOCKS &&
    counters.fromDevice > counters.fromReadAhead / 4 &&
    Math.min(readingUs, counters.deviceWaitUs) > LEAST_WAIT_SHARE * elapsedUs(counters)
  );
}
