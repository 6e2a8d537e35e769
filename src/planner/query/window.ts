/** The PARTITION BY and ORDER BY of a query's window functions, and which functions can share one WindowAgg node. */
import type { Call, Expression } from "../../expression/expression";
import { expressionKey } from "../../expression/tree";
import type { SortKey } from "../plan";
import { ascending, windowsOf, type Query } from "./query";

/** The window functions that only rise within a partition, and need none of the rows that follow. */
export const RANKING_FUNCTIONS: ReadonlySet<string> = new Set(["row_number", "rank", "dense_rank"]);

export interface WindowKeys {
  partitionBy: Expression[];
  orderBy: SortKey[];
}

/** A window function's call holds its PARTITION BY and ORDER BY expressions as its last arguments. */
export function windowOf({ args, over }: Call): WindowKeys {
  const { partitions, order } = over!;
  const keys = args.slice(args.length - partitions - order.length);
  return {
    partitionBy: keys.slice(0, partitions),
    orderBy: order.map((direction, at) => ({ ...direction, expression: keys[partitions + at]! })),
  };
}

export function sortKeysOf({ partitionBy, orderBy }: WindowKeys): SortKey[] {
  return [...partitionBy.map(ascending), ...orderBy];
}

/**
 * Groups the functions by their window, like select_active_windows in planner.c. The window with the longest order
 * comes first, so that its sort may serve the others.
 */
export function windowGroups(query: Query): Call[][] {
  const groups = new Map<string, Call[]>();
  for (const each of windowsOf(query)) {
    const key = JSON.stringify([
      each.over!.partitions,
      sortKeysOf(windowOf(each)).map((by) => [expressionKey(by.expression), by.descending]),
    ]);
    groups.set(key, [...(groups.get(key) ?? []), each]);
  }
  const length = ([first]: Call[]): number => sortKeysOf(windowOf(first!)).length;
  return [...groups.values()].sort((a, b) => length(b) - length(a));
}
