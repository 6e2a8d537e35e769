/** The CPU time of expressions. */
import type { Table } from "../../schema/catalog";
import type { Expression } from "../../expression/expression";
import { columnsOf } from "../../expression/tree";
import { countOperators } from "../../planner/cost";
import type { Execution } from "../execution";

/** The time for one row: a table's row is deformed up to the last column used, and then the operators run. */
export function filterUs({ host }: Execution, table: Table | undefined, conditions: readonly Expression[]): number {
  const used = new Set(conditions.flatMap((condition) => [...columnsOf(condition)]));
  const deformed = table ? table.attributes.findLastIndex(({ name }) => used.has(name)) + 1 : 0;
  return deformed * host.deformColumnUs + countOperators(conditions) * host.operatorUs;
}
