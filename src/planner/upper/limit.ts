/** LIMIT and OFFSET: adjust_limit_rows_costs in PostgreSQL 18's pathnode.c. */
import type { Limit, Plan } from "../plan";

/** The input's cost is taken to be spread evenly over its rows. */
export function limit(input: Plan, offset: number, count: number): Limit {
  const costPerRow = input.rows > 0 ? (input.totalCost - input.startupCost) / input.rows : 0;
  const skipped = Math.min(offset, input.rows);
  const rows = Math.max(1, Math.min(count, input.rows - skipped));
  const startupCost = input.startupCost + costPerRow * skipped;
  const totalCost = count < Infinity && input.rows > 0 ? startupCost + costPerRow * rows : input.totalCost;
  const { widthBytes, disabledNodes } = input;
  return { type: "Limit", input, offset, count, startupCost, totalCost, rows, widthBytes, disabledNodes };
}
