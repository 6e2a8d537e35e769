/** The order that each step above the scan wants: PostgreSQL 18's standard_qp_callback. */
import { isVolatile } from "../../expression/tree";
import { isEquality } from "../expressions";
import { Level } from "../level";
import { commonKeys, expressionsOf, pathKeys, type WantedOrders } from "../pathkeys";
import type { SortKey } from "../plan";
import { ascending, type AggregateCall } from "../query/query";
import { sortKeysOf, windowGroups, windowOf } from "../query/window";

export interface Orders extends WantedOrders {
  group: SortKey[];
  /** The group keys, then the arguments of DISTINCT aggregates, which are spared a sort of their own. */
  groupInput: SortKey[];
  distinct: SortKey[];
  sort: SortKey[];
}

export function wantedOrders(level: Level): Orders {
  const { query, conditions } = level;
  const group = pathKeys(level, query.groupBy);
  const groupInput =
    mostShared(
      query.aggregates.filter(canPresort).map(({ args }) => pathKeys(level, [...group, ...args.map(ascending)])),
    ) ?? group;
  const distinct = pathKeys(level, query.distinct);
  const sort = pathKeys(level, query.orderBy);
  const [window = []] = windowGroups(query).map(([first]) => pathKeys(level, sortKeysOf(windowOf(first!))));
  const preferred =
    [groupInput, window].find(({ length }) => length > 0) ?? (distinct.length > sort.length ? distinct : sort);
  const joining = [
    ...level.equivalences,
    ...conditions.clauses.map(({ expression }) => (isEquality(expression) ? expression.args : [])),
  ];
  const sides = joining.filter((members) => new Set(members.map(level.relidsOf).filter(Boolean)).size > 1).flat();
  const mergeable = sides.flatMap((side) => expressionsOf(pathKeys(level, [ascending(side)])));
  return { group, groupInput, distinct, sort, preferred, sets: [groupInput, distinct], mergeable };
}

/** Under a FILTER, computing an argument for every row might raise an error. */
function canPresort({ distinct, filter, args }: AggregateCall): boolean {
  return distinct && args.every((arg) => (filter ? !("args" in arg) : !isVolatile(arg)));
}

function mostShared(orders: SortKey[][]): SortKey[] | undefined {
  const served = (order: SortKey[]): number =>
    orders.filter((other) => commonKeys(other, order) === other.length).length;
  return orders.toSorted((a, b) => served(b) - served(a))[0];
}
