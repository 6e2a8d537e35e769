/**
 * Parallel paths: compute_parallel_worker in PostgreSQL 18's allpaths.c, and cost_gather and cost_gather_merge in
 * costsize.c.
 */
import { accessMethodOf } from "../access/methods";
import type { Settings } from "../settings/settings";
import { clampRows } from "./cost";
import { cheapest, type Path } from "./path";
import type { Gather, Plan } from "./plan";
import { plansIn } from "./plan-walk";
import type { ScanPath } from "./scan/scan-rel";

/** The leader spends this much of its time on each worker's rows. */
const LEADER_SHARE_PER_WORKER = 0.3;
/** A Gather Merge must wait for a row from every worker. */
const MERGE_QUEUE_FACTOR = 1.05;

/** get_parallel_divisor: how many processes share the rows, with the leader as a fraction. */
export function parallelDivisor(settings: Settings, workers: number): number {
  return workers + (settings.parallel_leader_participation ? Math.max(0, 1 - LEADER_SHARE_PER_WORKER * workers) : 0);
}

/**
 * The parallel version of a scan, if it is large enough: one more worker for each tripling of the pages. A partition
 * (`isMember`) gets one worker however small it is.
 */
export function partialScan(
  settings: Settings,
  { plan, order, cpuCost, heapPages, indexPages }: ScanPath,
  isMember: boolean,
): Path[] {
  if ("index" in plan ? !accessMethodOf(plan.index).canParallel : heapPages === undefined) return [];
  const workersFor = (pages: number | undefined, least: number): number => {
    if (pages === undefined) return Infinity;
    return pages < least ? Number(isMember) : 1 + Math.floor(Math.log(pages / Math.max(1, least)) / Math.log(3));
  };
  const workers = Math.min(
    workersFor(heapPages, settings.min_parallel_table_scan_size),
    workersFor(indexPages, settings.min_parallel_index_scan_size),
    settings.max_parallel_workers_per_gather,
  );
  if (workers === 0) return [];
  const divisor = parallelDivisor(settings, workers);
  const totalCost = plan.totalCost - cpuCost * (1 - 1 / divisor);
  return [{ plan: { ...plan, totalCost, rows: clampRows(plan.rows / divisor), parallelAware: true }, order, workers }];
}

/** A Gather over the cheapest, and a Gather Merge over each that has an order. */
export function gatherPaths(settings: Settings, partial: Path[]): Path[] {
  if (partial.length === 0) return [];
  return [{ ...cheapest(partial), order: [] }, ...partial.filter(({ order }) => order.length > 0)].map((path) =>
    gathered(settings, path),
  );
}

function gathered(settings: Settings, { plan: input, order, workers = 0 }: Path): Path {
  const { parallel_setup_cost, parallel_tuple_cost, cpu_operator_cost } = settings;
  const merges = order.length > 0;
  const rows = clampRows(input.rows * parallelDivisor(settings, workers));
  const comparing = merges ? 2 * cpu_operator_cost * Math.log2(workers + 1) : 0;
  const starting = parallel_setup_cost + comparing * (workers + 1);
  const perRow = merges
    ? comparing + cpu_operator_cost + MERGE_QUEUE_FACTOR * parallel_tuple_cost
    : parallel_tuple_cost;
  const plan: Gather = {
    type: merges ? "Gather Merge" : "Gather",
    input,
    workers,
    startupCost: input.startupCost + starting,
    totalCost: input.totalCost + starting + perRow * rows,
    rows,
    widthBytes: input.widthBytes,
    disabledNodes: input.disabledNodes + Number(merges && !settings.enable_gathermerge),
  };
  return { plan, order, params: 0 };
}

/** Whether the plan has a Gather or a CTE Scan, neither of which can run inside a worker. */
export function hasGather(plan: Plan): boolean {
  return plansIn(plan).some(({ type }) => type === "Gather" || type === "Gather Merge" || type === "CTE Scan");
}
