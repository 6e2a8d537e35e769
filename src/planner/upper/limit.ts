/** LIMIT and OFFSET: adjust_limit_rows_costs in PostgreSQL 18's pathnode.c. */
import type { Limit, Plan } from "../plan";
import type { Query } from "../query/query";
import { clampRows } from "../cost";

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

/** A count that the planner cannot see is taken to be this share of the rows. */
const GUESSED_SHARE = 0.1;

export function limitOf({ offset, limit: count, unknownCounts, withTies, orderBy }: Query, input: Plan): Limit {
  const guess = clampRows(GUESSED_SHARE * input.rows);
  const estimated = limit(input, unknownCounts?.offset ? guess : offset, unknownCounts?.limit ? guess : count);
  return { ...estimated, offset, count, ...(withTies && { ties: orderBy }) };
}
