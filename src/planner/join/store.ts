/** Makes the nodes that store their input's rows, Hash, Materialize and Memoize, with costs from costsize.c. */
import { BLOCK_BYTES } from "../../settings/profile";
import type { Settings } from "../../settings/settings";
import { relationBytes } from "../cost";
import type { Estimate, Plan, MaterializingPlan } from "../plan";

/** Makes such a node with the given costs. It returns its input's rows. */
export function store(
  type: MaterializingPlan["type"],
  input: Plan,
  startupCost: number,
  totalCost: number,
): MaterializingPlan {
  const { rows, widthBytes, disabledNodes } = input;
  return { type, input, cacheKeys: [], startupCost, totalCost, rows, widthBytes, disabledNodes };
}

/** cost_material */
export function materialized(settings: Settings, input: Plan): MaterializingPlan {
  return store(
    "Materialize",
    input,
    input.startupCost,
    input.totalCost + 2 * settings.cpu_operator_cost * input.rows + overflowCost(settings, input),
  );
}

/** The cost of writing rows that exceed work_mem, or of reading them back. */
export function overflowCost(settings: Settings, { rows, widthBytes }: Estimate): number {
  const bytes = relationBytes(rows, widthBytes);
  return bytes > settings.work_mem * 1024 ? settings.seq_page_cost * Math.ceil(bytes / BLOCK_BYTES) : 0;
}
