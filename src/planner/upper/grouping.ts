/**
 * Paths for GROUP BY, aggregates and DISTINCT: create_grouping_paths and create_distinct_paths in PostgreSQL 18's
 * planner.c.
 */
import type { Expression } from "../../expression/expression";
import { charge, cheapestFirst, clampRows, qualCost } from "../cost";
import type { PlannerInfo } from "../planner-info";
import { gatherPaths } from "../parallel";
import { addPaths, cheapest, withWidth, type Path } from "../path";
import { commonKeys, expressionsOf, leadingMembers, pathKeys } from "../pathkeys";
import type { Aggregate, SortKey } from "../plan";
import { selectivity } from "../selectivity/clauses";
import { estimateGroups } from "../selectivity/groups";
import { adjacentGroups, aggregate } from "./aggregate";
import { limit } from "./limit";
import type { Orders } from "./orders";
import { inputFor, projected } from "./projection";
import { ordered } from "./sort";
import { groupingSetsPaths } from "./grouping-sets";
import { resolveServer } from "../../settings/settings";

/** These have no function that combines two states. */
const NOT_COMBINABLE = /^(jsonb?_\w+|mode|percentile_\w+)$/;

/**
 * Sorted and hashed aggregation over the inputs. With partial inputs, also Partial Aggregate below a Gather and
 * Finalize Aggregate above it.
 */
export function groupingPaths(
  root: PlannerInfo,
  orders: Orders,
  targets: Expression[],
  inputs: Path[],
  partial: Path[],
): Path[] {
  const { settings, query } = root;
  const { aggregates, groupingSets } = query;
  const { reorders } = resolveServer(settings);
  if (groupingSets) return groupingSetsPaths(root, groupingSets, inputs).map((path) => finish(root, path, targets));
  const keys = expressionsOf(orders.group);
  const isOrdered = aggregates.some(({ distinct, order }) => distinct || order);
  const grouped = (from: Path[], groups: number, partialMode?: Aggregate["partialMode"]): Path[] => {
    const grouping = { keys, aggregates, groups, partialMode };
    const sorted = sortedInputs(root, from, orders.groupInput, reorders.groupBy ? orders.group : []).map((path) => {
      const order = query.groupBy.length > 0 ? path.order.slice(0, keys.length) : [];
      const inOrder = { ...grouping, keys: expressionsOf(order) };
      const plan =
        query.groupBy.length > 0 && aggregates.length === 0
          ? adjacentGroups(settings, "Group", path.plan, inOrder)
          : aggregate(settings, query.groupBy.length > 0 ? "Sorted" : "Plain", path.plan, inOrder);
      return { ...path, plan, order };
    });
    const best = cheapest(from);
    return keys.length === 0 || isOrdered
      ? sorted
      : [...sorted, { ...best, plan: aggregate(settings, "Hashed", best.plan, grouping), order: [] }];
  };
  const groupsIn = (from: Path[]): number => estimateGroups(root, keys, cheapest(from).plan.rows);
  const paths = grouped(inputs, groupsIn(inputs));
  if (partial.length > 0 && !isOrdered && !aggregates.some(({ name }) => NOT_COMBINABLE.test(name))) {
    const widthBytes = root.widthBytes(inputFor([...targets, ...query.having], keys, true));
    const parts = grouped(partial, groupsIn(partial), "Partial").map((path) => withWidth(path, widthBytes));
    paths.push(...grouped(gatheredInOrder(root, parts, orders.group), groupsIn(inputs), "Finalize"));
  }
  return paths.map((path) => finish(root, path, targets));
}

/** Each process may sort its own share, for a Gather Merge. */
function gatheredInOrder(root: PlannerInfo, parts: Path[], keys: SortKey[]): Path[] {
  const sorted = parts.flatMap((path) => ordered(root, path, keys, path === cheapest(parts)));
  return addPaths(gatherPaths(root.settings, [...new Set([...parts, ...sorted])]), root.considerStartup);
}

/** Applies HAVING, and computes the select list. */
function finish(root: PlannerInfo, path: Path, targets: Expression[]): Path {
  const { having } = root.query;
  const plan = {
    ...charge(path.plan as Aggregate, qualCost(having, root.settings)),
    having: cheapestFirst(having),
    rows: clampRows(path.plan.rows * selectivity(root, having)),
  };
  return projected(root, { ...path, plan }, targets);
}

/**
 * Unique over sorted input, and HashAggregate. With partial inputs, each worker may remove its own duplicates first.
 */
export function distinctPaths(root: PlannerInfo, orders: Orders, inputs: Path[], partial: Path[]): Path[] {
  const { settings, query } = root;
  const keys = expressionsOf(orders.distinct);
  // DISTINCT ON keeps the first row of each group, so it needs all of ORDER BY.
  const needed = query.distinctOn && orders.sort.length > keys.length ? orders.sort : orders.distinct;
  // If WHERE has fixed every column, all rows are the same.
  const { reorders, presortsDistinct } = resolveServer(settings);
  if (keys.length === 0 && presortsDistinct)
    return sortedInputs(root, inputs, needed, []).map(({ plan, order }) => ({ plan: limit(plan, 0, 1), order }));
  const distinct = (from: Path[], rows: number, partialMode?: "Distinct"): Path[] => {
    // generate_union_paths assumes the worst: that a UNION has no duplicates.
    const groups = query.grouped || query.isUnion ? rows : estimateGroups(root, keys, rows);
    const grouping = { keys, aggregates: [], groups, partialMode };
    const paths = sortedInputs(root, from, needed, query.distinctOn || !reorders.distinct ? [] : needed).map(
      (path) => ({
        ...path,
        plan: adjacentGroups(settings, "Unique", path.plan, grouping),
      }),
    );
    if (!settings.enable_hashagg || query.distinctOn) return paths;
    // PostgreSQL charges the select list again, though the input has computed it.
    const best = cheapest(from);
    return [
      ...paths,
      {
        ...best,
        plan: charge(aggregate(settings, "Hashed", best.plan, grouping), qualCost(query.targets, settings)),
        order: [],
      },
    ];
  };
  const { rows } = cheapest(inputs).plan;
  if (partial.length === 0 || query.distinctOn || query.isUnion) return distinct(inputs, rows);
  return [
    ...distinct(inputs, rows),
    ...distinct(gatheredInOrder(root, distinct(partial, cheapest(partial).plan.rows, "Distinct"), needed), rows),
  ];
}

/** Each input sorted by the keys as they are, and with the `movable` ones rearranged to suit the order that it has. */
function sortedInputs(root: PlannerInfo, inputs: Path[], keys: SortKey[], movable: SortKey[]): Path[] {
  const best = cheapest(inputs);
  return inputs.flatMap((input) => {
    const presorted = leadingMembers(input.order, movable);
    const rearranged = pathKeys(root, [...presorted, ...keys]);
    const helps = root.settings.enable_incremental_sort || presorted.length === movable.length;
    const choices = helps && commonKeys(rearranged, keys) < keys.length ? [keys, rearranged] : [keys];
    return choices.flatMap((choice) => ordered(root, input, choice, input === best));
  });
}
