/** The nodes that keep their input's rows. */
import { BLOCK_BYTES } from "../../settings/profile";
import type { Settings } from "../../settings/settings";
import { relationBytes } from "../cost";
import type { Estimate, Plan, Store } from "../plan";

export function store(type: Store["type"], input: Plan, startupCost: number, totalCost: number): Store {
  const { rows, widthBytes, disabledNodes } = input;
  return { type, input, cacheKeys: [], startupCost, totalCost, rows, widthBytes, disabledNodes };
}

/** cost_material */
export function materialized(settings: Settings, input: Plan): Store {
  return store(
    "Materialize",
    input,
    input.startupCost,
    input.totalCost + 2 * settings.cpu_operator_cost * input.rows + overflowCost(settings, input),
  );
}

/** Writing rows that outgrow work_mem, or reading them back. */
export function overflowCost(settings: Settings, { rows, widthBytes }: Estimate): number {
  const bytes = relationBytes(rows, widthBytes);
  return bytes > settings.work_mem * 1024 ? settings.seq_page_cost * Math.ceil(bytes / BLOCK_BYTES) : 0;
}
