/** Sorts: make_ordered_path in PostgreSQL 18's planner.c, and cost_sort and cost_incremental_sort in costsize.c. */
import { BLOCK_BYTES } from "../../settings/profile";
import type { Settings } from "../../settings/settings";
import { relationBytes } from "../cost";
import type { PlannerInfo } from "../planner-info";
import type { Path } from "../path";
import { commonKeys, expressionsOf } from "../pathkeys";
import type { Estimate, Plan, Sort, SortKey } from "../plan";
import { estimateGroups } from "../selectivity/groups";

/** tuplesort_merge_order: each run that is merged takes two tape buffers and a read buffer. */
const MERGE_INPUT_BYTES = (2 + 32) * BLOCK_BYTES;
const MIN_MERGE_ORDER = 6;
const MAX_MERGE_ORDER = 500;

type Costs = Pick<Estimate, "startupCost" | "totalCost" | "disabledNodes">;

/** The path in the given order. A full sort is worth considering only over the cheapest input. */
export function ordered(root: PlannerInfo, path: Path, keys: SortKey[], isCheapest: boolean, bound = Infinity): Path[] {
  const { plan: input } = path;
  const common = commonKeys(keys, path.order);
  if (common === keys.length) return [path];
  const presortedKeys = root.settings.enable_incremental_sort ? common : 0;
  if (presortedKeys === 0 && !isCheapest) return [];
  const sort = { ...sortNode(root.settings, input, keys, bound), presortedKeys };
  const incremental = presortedKeys > 0 && {
    type: "Incremental Sort" as const,
    ...incrementalSortCosts(root, input, keys.slice(0, presortedKeys), bound),
    rows: Math.max(2, input.rows),
  };
  return [{ ...path, plan: { ...sort, ...incremental }, order: keys }];
}

export function sortNode(settings: Settings, input: Plan, keys: SortKey[], bound = Infinity): Sort {
  const { rows, widthBytes } = input;
  const { startup, run } = tuplesortCost(settings, rows, widthBytes, bound);
  const startupCost = input.totalCost + startup;
  const disabledNodes = input.disabledNodes + Number(!settings.enable_sort);
  return {
    type: "Sort",
    input,
    keys,
    presortedKeys: 0,
    ...(bound < Infinity && { bound }),
    startupCost,
    totalCost: startupCost + run,
    rows,
    widthBytes,
    disabledNodes,
  };
}

function incrementalSortCosts(root: PlannerInfo, input: Plan, presorted: SortKey[], bound: number): Costs {
  const { settings } = root;
  const rows = Math.max(2, input.rows);
  const groups = estimateGroups(root, expressionsOf(presorted), rows);
  const { startup, run } = tuplesortCost(settings, rows / groups, input.widthBytes, bound);
  // Each row is checked for the end of its group, and each group resets the sort.
  const overhead = settings.cpu_tuple_cost * (rows + 2 * groups);
  return {
    startupCost: input.startupCost + (input.totalCost - input.startupCost) / groups + startup,
    totalCost: input.totalCost + (startup + run) * groups + overhead,
    disabledNodes: input.disabledNodes,
  };
}

/**
 * cost_tuplesort: a quicksort, a top-N heapsort if only `bound` rows are needed, or an external merge if they exceed
 * work_mem.
 */
function tuplesortCost(
  settings: Settings,
  inputRows: number,
  widthBytes: number,
  bound: number,
): { startup: number; run: number } {
  const memoryBytes = settings.work_mem * 1024;
  const inputBytes = relationBytes(inputRows, widthBytes);
  const rows = Math.max(2, inputRows);
  const kept = Math.min(rows, bound);
  const spills = (kept < rows ? relationBytes(kept, widthBytes) : inputBytes) > memoryBytes;
  const isTopN = !spills && (rows > 2 * kept || inputBytes > memoryBytes);
  const comparing = 2 * settings.cpu_operator_cost * rows * Math.log2(isTopN ? 2 * kept : rows);
  return {
    startup: comparing + (spills ? mergeCost(settings, inputBytes) : 0),
    run: settings.cpu_operator_cost * rows,
  };
}

/** Each pass writes and reads everything, three quarters of it in sequence. */
function mergeCost({ work_mem, seq_page_cost, random_page_cost }: Settings, bytes: number): number {
  const memoryBytes = work_mem * 1024;
  const order = Math.min(MAX_MERGE_ORDER, Math.max(MIN_MERGE_ORDER, Math.floor(memoryBytes / MERGE_INPUT_BYTES)));
  const passes = Math.max(1, Math.ceil(Math.log(bytes / memoryBytes) / Math.log(order)));
  return 2 * Math.ceil(bytes / BLOCK_BYTES) * passes * (0.75 * seq_page_cost + 0.25 * random_page_cost);
}
