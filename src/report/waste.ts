/**
 * Finds work that a query does for few of its rows, such as a filter that discards most of them, and says so in a
 * sentence.
 */
import { accessMethodOf } from "../access/methods";
import { plansIn } from "../planner/plan-walk";
import { BLOCK_BYTES } from "../settings/profile";
import { hitsOf, readsOf } from "../engine/counters";
import type { Instrumentation } from "../executor/nodes/node";
import { formatBytes, formatCount, formatCounted, formatRoughly } from "./format";
import { nodesOf, visitedRows } from "./plan-tree";
import type { Evidence } from "./read-pattern";

/** Waste is worth a sentence when it is this many times the useful work. */
const WASTE_FACTOR = 10;
/** Fewer rows, pages or hits than this take too little time to mention. */
const MIN_NOTABLE_COUNT = 1000;

/** Returns a sentence, or false if the query does not waste work in that way. */
type Finder = (evidence: Evidence) => string | false;

const countOf = ({ details }: Instrumentation, key: string): number => Number(details[key] ?? 0);
const isWaste = (rows: number, useful: number): boolean => rows >= MIN_NOTABLE_COUNT && rows > WASTE_FACTOR * useful;

const deadRows: Finder = ({ scan }) => {
  const dead = countOf(scan, "Dead Rows Visited");
  return (
    dead >= MIN_NOTABLE_COUNT &&
    dead > scan.rows / 4 &&
    `The scan visits ${formatCounted(dead, "dead row")} to return ${formatCount(scan.rows)}. They cost heap reads, though EXPLAIN shows none as removed.`
  );
};

const filter: Finder = ({ scan }) => {
  const removed = countOf(scan, "Rows Removed by Filter");
  return (
    isWaste(removed, scan.rows) && `The filter discards ${formatCount(removed)} rows to keep ${formatCount(scan.rows)}.`
  );
};

const offset: Finder = ({ root }) => {
  const limit = nodesOf(root).find(({ plan }) => plan.type === "Limit");
  const fetched = limit?.children[0]!.rows ?? 0;
  return (
    !!limit &&
    isWaste(fetched - limit.rows, limit.rows) &&
    `OFFSET makes it fetch ${formatCount(fetched)} rows to return ${formatCount(limit.rows)}.`
  );
};

const lossyBitmap: Finder = ({ scan }) => {
  const [lossy, exact] = [countOf(scan, "Lossy Heap Blocks"), countOf(scan, "Exact Heap Blocks")];
  const indexes = plansIn(scan.plan).flatMap((plan) => (plan.type === "Bitmap Index Scan" ? [plan.index] : []));
  const summarizing = indexes.find((index) => accessMethodOf(index).summarizing);
  const cause = summarizing
    ? `${summarizing.method.toUpperCase()} finds only ranges of pages`
    : "The bitmap outgrows work_mem";
  return lossy > exact && `${cause}, so every row of ${formatCounted(lossy, "page")} is rechecked.`;
};

const heapFetches: Finder = ({ scan, counters }) => {
  const fetches = countOf(scan, "Heap Fetches");
  const isCostly = fetches > 0 && counters.heapReads + counters.heapHits > counters.indexReads + counters.indexHits;
  return (
    isCostly &&
    `Though index-only, it visits the heap for ${formatCounted(fetches, "row")} on pages that are not all-visible.`
  );
};

const visibilityMap: Finder = ({ counters }) => {
  const { visibilityMapHits: hits } = counters;
  const isMost = hits >= MIN_NOTABLE_COUNT && hits > hitsOf(counters) / 2;
  return (
    isMost &&
    `${formatCount(hits)} of the hits are on the visibility map: neighbours in the index lie far apart in the heap, so its pages are pinned anew.`
  );
};

const toast: Finder = ({ counters }) => {
  const { toastValues: values, toastAccesses: accesses } = counters;
  const isMost = values > 0 && accesses > (hitsOf(counters) + readsOf(counters)) / 2;
  return (
    isMost &&
    `Fetching ${formatCounted(values, "value")} from TOAST takes ${formatRoughly(accesses / values)} buffers each, which selecting fewer columns would spare.`
  );
};

const rescans: Finder = ({ scan }) => {
  const { loops, plan, hits, reads } = scan;
  return (
    loops >= MIN_NOTABLE_COUNT / 10 &&
    `${plan.table.name} is scanned ${formatCount(loops)} times, at ${formatRoughly((hits + reads) / loops)} buffers each.`
  );
};

const scatteredRows: Finder = (evidence) => {
  const { scan, counters } = evidence;
  const { heap } = scan.plan.table.data;
  const [rows, pages] = [visitedRows(scan), Math.min(scan.reads, counters.heapReads)];
  const isSparse = pages >= MIN_NOTABLE_COUNT && WASTE_FACTOR * (rows / pages) < heap.rows / heap.blocks;
  if (scan.plan.type === "Seq Scan" || rescans(evidence) || toast(evidence) || heapFetches(evidence)) return false;
  if (isSparse)
    return `It takes ${formatRoughly(rows / pages)} of the ${formatRoughly(heap.rows / heap.blocks)} rows from each of ${formatCounted(pages, "heap page")}.`;
  const revisits = Math.min(scan.hits, counters.heapHits);
  return (
    pages > 0 &&
    revisits >= MIN_NOTABLE_COUNT &&
    revisits > pages / 2 &&
    `Index order is not heap order: it switches page ${formatCount(pages + revisits)} times to read ${formatCounted(pages, "heap page")}.`
  );
};

const spill: Finder = ({ root }) =>
  root.tempWritten > 0 &&
  `${formatBytes(root.tempWritten * BLOCK_BYTES)} outgrow work_mem and go through temporary files.`;

/** In order of importance, since a diagnosis shows only the first few. */
const FINDERS = [
  deadRows,
  filter,
  offset,
  toast,
  lossyBitmap,
  heapFetches,
  visibilityMap,
  rescans,
  scatteredRows,
  spill,
];

export function wasteIn(evidence: Evidence): string[] {
  return FINDERS.flatMap((find) => find(evidence) || []);
}
