/** What the comments above a query say of it. */
import { budgetFrom, type Budget } from "../../settings/budget";
import { SettingError } from "../../settings/error";
import type { Of } from "../../sql/syntax";

export interface Annotations {
  /** As sqlc's `-- name:` gives it. */
  name?: string;
  /** From `scanlens check`. */
  excused?: boolean;
  /** How often it runs, beside the workload's other queries. */
  calls?: number;
  budget?: Budget;
}

/** Throws SettingError. */
export function withAnnotation(earlier: Annotations, { name, excused, options = [] }: Of<"annotation">): Annotations {
  const given = new Map(
    options
      .map((option) => option.split(/=(.*)/s, 2) as [string, string])
      .map(([key, text]) => [key.toLowerCase(), text]),
  );
  const calls = given.get("calls");
  given.delete("calls");
  if (calls !== undefined && !/^\d+(\.\d+)?(e\+?\d+)?$/.test(calls.trim()))
    throw new SettingError(`calls must be a number, not "${calls}"`);
  return {
    ...earlier,
    ...(name !== undefined && { name }),
    ...(excused && { excused }),
    ...(calls !== undefined && { calls: Number(calls) }),
    ...(given.size > 0 && { budget: { ...earlier.budget, ...budgetFrom(given) } }),
  };
}
