/** Pathkeys describe the order of a path's rows. These functions compare them, as in PostgreSQL 18's pathkeys.c. */
import type { Expression } from "../expression/expression";
import { equal, includes } from "../expression/lists";
import type { SortKey } from "./plan";

/** The orders that are of use to a query. */
export interface WantedOrders {
  /** query_pathkeys: the order that the first step above the joins needs. */
  preferred: SortKey[];
  /** The keys of GROUP BY and of DISTINCT, which are useful in any sequence. */
  sets: SortKey[][];
  /** What a merge join could match on. */
  mergeable: Expression[];
}

/** Equivalence classes, and whether an expression is equal to a constant. */
export interface Equivalences {
  equivalences: Expression[][];
  isFixed(expression: Expression): boolean;
}

/** make_pathkeys_for_sortclauses: drops constant and repeated keys, and names each by the first member of its class. */
export function pathKeys(known: Equivalences, keys: SortKey[]): SortKey[] {
  const result: SortKey[] = [];
  for (const { expression, descending, nullsFirst } of keys) {
    const members = known.equivalences.find((each) => includes(each, expression)) ?? [expression];
    if (members.some((member) => known.isFixed(member)) || result.some((key) => includes(members, key.expression)))
      continue;
    result.push({ expression: members[0]!, descending, nullsFirst });
  }
  return result;
}

export function expressionsOf(keys: SortKey[]): Expression[] {
  return keys.map(({ expression }) => expression);
}

export function reversed(key: SortKey): SortKey {
  return { ...key, descending: !key.descending, nullsFirst: !key.nullsFirst };
}

function sameKey(a: SortKey, b: SortKey | undefined): boolean {
  return a.descending === b?.descending && a.nullsFirst === b.nullsFirst && equal(a.expression, b.expression);
}

function takeWhile(keys: SortKey[], test: (key: SortKey, position: number) => boolean): SortKey[] {
  const end = keys.findIndex((key, position) => !test(key, position));
  return end < 0 ? keys : keys.slice(0, end);
}

/** How many leading keys two orders share. */
export function commonKeys(a: SortKey[], b: SortKey[]): number {
  let count = 0;
  while (count < a.length && sameKey(a[count]!, b[count])) count++;
  return count;
}

/** The leading keys of an order that are all in the set. */
export function leadingMembers(order: SortKey[], set: SortKey[]): SortKey[] {
  return takeWhile(order, (key) => set.some((member) => sameKey(key, member)));
}

/** truncate_useless_pathkeys: the longest start of an order that helps ORDER BY, grouping or a merge join. */
export function usefulKeys(order: SortKey[], { preferred, sets, mergeable }: WantedOrders): SortKey[] {
  if (order.length === 0) return order;
  // A merge join goes backwards only where the query's own order does.
  const merges = (key: SortKey): boolean =>
    includes(mergeable, key.expression) &&
    key.descending === (preferred.find(({ expression }) => equal(expression, key.expression))?.descending ?? false);
  return order.slice(
    0,
    Math.max(
      commonKeys(order, preferred),
      takeWhile(order, merges).length,
      ...sets.map((set) => leadingMembers(order, set).length),
    ),
  );
}
