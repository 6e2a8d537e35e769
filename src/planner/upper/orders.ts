/** The sort order that each step above the joins wants: standard_qp_callback in PostgreSQL 18's planner.c. */
import { isVolatile } from "../../expression/tree";
import { isEquality } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import { commonKeys, expressionsOf, pathKeys, type WantedOrders } from "../pathkeys";
import type { SortKey } from "../plan";
import { ascending, type AggregateCall } from "../query/query";
import { sortKeysOf, windowGroups, windowOf } from "../query/window";
import { resolveServer } from "../../settings/settings";

export interface Orders extends WantedOrders {
  group: SortKey[];
  /** The group keys, then the arguments of DISTINCT aggregates, which are spared a sort of their own. */
  groupInput: SortKey[];
  distinct: SortKey[];
  sort: SortKey[];
}

export function wantedOrders(root: PlannerInfo): Orders {
  const { query, conditions } = root;
  const group = pathKeys(root, query.groupBy);
  const groupInput =
    mostShared(
      query.aggregates
        .filter((call) => resolveServer(root.settings).presortsDistinct && canPresort(call))
        .map(({ args }) => pathKeys(root, [...group, ...args.map(ascending)])),
    ) ?? group;
  const distinct = pathKeys(root, query.distinct);
  const sort = pathKeys(root, query.orderBy);
  const [window = []] = windowGroups(query).map(([first]) => pathKeys(root, sortKeysOf(windowOf(first!))));
  const preferred =
    [groupInput, window].find(({ length }) => length > 0) ?? (distinct.length > sort.length ? distinct : sort);
  const joining = [
    ...root.equivalences,
    ...conditions.clauses.map(({ expression }) => (isEquality(expression) ? expression.args : [])),
  ];
  const sides = joining.filter((members) => new Set(members.map(root.relidsOf).filter(Boolean)).size > 1).flat();
  const mergeable = sides.flatMap((side) => expressionsOf(pathKeys(root, [ascending(side)])));
  return { group, groupInput, distinct, sort, preferred, sets: [groupInput, distinct], mergeable };
}

/** Under a FILTER, computing an argument for every row might raise an error. */
function canPresort({ distinct, filter, args }: AggregateCall): boolean {
  return distinct && args.every((arg) => (filter ? !("args" in arg) : !isVolatile(arg)));
}

/** adjust_group_pathkeys_for_groupagg: the order that serves the most aggregates. */
function mostShared(orders: SortKey[][]): SortKey[] | undefined {
  const served = (order: SortKey[]): number =>
    orders.filter((other) => commonKeys(other, order) === other.length).length;
  return orders.toSorted((a, b) => served(b) - served(a))[0];
}
