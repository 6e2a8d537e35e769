/** Set-returning functions in a select list: adjust_paths_for_srfs in PostgreSQL 18's planner.c. */
import { setFunctionsOf, windowsOf, type Query } from "../query/query";
import type { Expression } from "../../expression/expression";
import type { ProjectSet, SortKey } from "../plan";
import { expressionsOf } from "../pathkeys";
import { PlannerInfo } from "../planner-info";
import type { Path } from "../path";
import { expectedRows } from "../../data/layout/sets";

/** The functions that are evaluated after each step. They wait for the sort, unless an earlier step needs them. */
export function setFunctionSteps(query: Query): Record<"scan" | "grouping" | "sort", Expression[]> {
  const all = setFunctionsOf(query);
  const neededBy = (keys: SortKey[]): boolean => setFunctionsOf({ ...query, targets: expressionsOf(keys) }).length > 0;
  const none = { scan: [], grouping: [], sort: [] };
  if (all.length === 0) return none;
  if (neededBy(query.groupBy)) return { ...none, scan: all };
  if (!neededBy(query.orderBy) && query.distinct.length === 0) return { ...none, sort: all };
  return query.grouped || windowsOf(query).length > 0 ? { ...none, grouping: all } : { ...none, scan: all };
}

/** create_set_projection_path. Each input row gives as many rows as the longest of the sets. */
export function projectSet({ settings }: PlannerInfo, path: Path, functions: Expression[]): Path {
  if (functions.length === 0) return path;
  const { plan: input } = path;
  const rows = input.rows * Math.max(1, ...functions.map(expectedRows));
  const plan: ProjectSet = {
    type: "ProjectSet",
    input,
    functions,
    startupCost: input.startupCost,
    totalCost: input.totalCost + (settings.cpu_tuple_cost * (input.rows + rows)) / 2,
    rows,
    widthBytes: input.widthBytes,
    disabledNodes: input.disabledNodes,
  };
  return { ...path, plan };
}
