/** The order that each step above the scan wants: PostgreSQL 18's standard_qp_callback. */
import { isVolatile } from "../../expression/tree";
import { commonKeys, pathKeys, type WantedOrders } from "../pathkeys";
import type { SortKey } from "../plan";
import { type AggregateCall, ascending, type Query } from "../query";
import type { Relation } from "../relation";

export interface Orders extends WantedOrders {
  group: SortKey[];
  /** The group keys, then the arguments of DISTINCT aggregates, which are spared a sort of their own. */
  groupInput: SortKey[];
  distinct: SortKey[];
  sort: SortKey[];
}

export function wantedOrders(query: Query, relation: Relation): Orders {
  const group = pathKeys(relation, query.groupBy);
  const groupInput =
    mostShared(
      query.aggregates.filter(canPresort).map(({ args }) => pathKeys(relation, [...group, ...args.map(ascending)])),
    ) ?? group;
  const distinct = pathKeys(relation, query.distinct);
  const sort = pathKeys(relation, query.orderBy);
  const preferred = groupInput.length > 0 ? groupInput : distinct.length > sort.length ? distinct : sort;
  return { group, groupInput, distinct, sort, preferred, sets: [groupInput, distinct] };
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
