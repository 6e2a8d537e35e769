/** How many groups rows fall into: estimate_num_groups in PostgreSQL 18's selfuncs.c. */
import type { Expression } from "../../expression/expression";
import { isVolatile } from "../../expression/tree";
import { clampRows } from "../cost";
import { collect, hasColumns, includes, unique } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import { distinctValues, type VariableStatData } from "./variable";

/** Multiplies the numbers of groups that each relation's keys form, and by two for each boolean key. */
export function estimateGroups(root: PlannerInfo, keys: Expression[], inputRows: number): number {
  const rows = clampRows(inputRows);
  const others = keys.filter((key) => key.type.name !== "bool");
  if (others.some((key) => isVolatile(key) && !hasColumns(key))) return rows;
  const variables = groupingVariables(root, others);
  const aliases = [...new Set(variables.map(({ alias }) => alias))];
  const counts = aliases.map((alias) =>
    combinations(
      root,
      variables.filter((variable) => variable.alias === alias),
    ),
  );
  return Math.min(
    rows,
    Math.ceil(counts.reduce((product, count) => product * count, 2 ** (keys.length - others.length))),
  );
}

/** An expression without statistics is taken to keep all the values of its columns apart. */
export function groupingVariables(root: PlannerInfo, keys: Expression[]): VariableStatData[] {
  const parts = keys.flatMap((key): Expression[] => {
    const variable = root.examine(key);
    return variable.statistics || variable.unique
      ? [key]
      : collect("column", [key]).filter((column) => root.varies(column));
  });
  return unique(parts).map((part) => root.examine(part));
}

/** The groups that some keys of one relation form among the rows that pass its conditions. */
function combinations(root: PlannerInfo, variables: VariableStatData[]): number {
  const [all, rows] = [variables[0]!.rows, root.keptRows(variables[0]!)];
  if (all <= 0) return 1;
  const counts = distinctCounts(variables);
  // Several columns are probably correlated, so they get no more than a tenth of the rows.
  const most = Math.min(all, counts.length > 1 ? Math.max(all / 10, ...counts) : all);
  const groups = Math.min(
    most,
    counts.reduce((product, count) => product * count),
  );
  // A group is lost if the conditions remove all of its rows.
  return clampRows(rows < all ? groups * (1 - ((all - rows) / all) ** (all / groups)) : groups);
}

/** estimate_multivariate_ndistinct: keys that extended statistics have counted together count as one. */
function distinctCounts(variables: VariableStatData[]): number[] {
  const [best] = (variables[0]?.table?.statistics.extended ?? [])
    .map(({ keys, distinct }) => ({
      distinct,
      covered: variables.filter(({ expression }) => includes(keys, expression)),
    }))
    .filter(({ distinct, covered }) => distinct && covered.length > 1)
    .sort((a, b) => b.covered.length - a.covered.length);
  if (!best) return variables.map(distinctValues);
  const together = best.distinct!(best.covered.map(({ expression }) => expression));
  return [together, ...distinctCounts(variables.filter((variable) => !best.covered.includes(variable)))];
}
