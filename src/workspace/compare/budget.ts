/** Work on a query's tables that is done outside `predict`, and must end and be cancelled as that does. */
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
