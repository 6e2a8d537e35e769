/**
 * Runs work on a query's tables that is done outside `predict` under the same work budget, so that it too ends and can
 * be cancelled.
 */
import { OverBudget, withBudget, type Budget } from "../../common/work";

/** Undefined if the work is over the budget. Throws Cancelled. */
export function withinBudget<T>(budget: Budget, compute: () => T): T | undefined {
  try {
    return withBudget(budget, compute);
  } catch (error) {
    if (error instanceof OverBudget) return undefined;
    throw error;
  }
}
