/** How many groups rows fall into: PostgreSQL 18's estimate_num_groups, for one table. */
import type { Expression } from "../../expression/expression";
import { isVolatile } from "../../expression/tree";
import { clampRows } from "../cost";
import { collect, hasColumns, unique } from "../expressions";
import type { Relation } from "../relation";
import { distinctValues, examine } from "./variable";

export function estimateGroups(relation: Relation, keys: Expression[], inputRows: number): number {
  const rows = clampRows(inputRows);
  const others = keys.filter((key) => key.type.name !== "bool");
  if (others.some((key) => isVolatile(key) && !hasColumns(key))) return rows;
  // An expression without statistics is taken to keep all the values of its columns apart.
  const variables = others.flatMap((key): Expression[] => {
    const variable = examine(relation, key);
    return variable.statistics || variable.unique ? [key] : collect("column", [key]);
  });
  const counts = unique(variables).map((variable) => distinctValues(examine(relation, variable)));
  return Math.min(rows, 2 ** (keys.length - others.length) * combinations(relation, counts));
}

function combinations({ table, rows }: Relation, counts: number[]): number {
  const all = table.statistics.rows;
  if (counts.length === 0 || all <= 0) return 1;
  // Several columns are probably correlated, so they get no more than a tenth of the rows.
  const most = Math.min(all, counts.length > 1 ? Math.max(all / 10, ...counts) : all);
  const groups = Math.min(
    most,
    counts.reduce((product, count) => product * count),
  );
  // A group is lost if the conditions remove all of its rows.
  return clampRows(rows < all ? groups * (1 - ((all - rows) / all) ** (all / groups)) : groups);
}
