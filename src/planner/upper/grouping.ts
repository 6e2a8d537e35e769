/** Paths for GROUP BY, aggregates and DISTINCT: PostgreSQL 18's create_grouping_paths and create_distinct_paths. */
import type { Expression } from "../../expression/expression";
import { charge, cheapestFirst, clampRows, qualCost } from "../cost";
import { Level } from "../level";
import { gatherPaths } from "../parallel";
import { cheapest, survivors, withWidth, type Path } from "../path";
import { commonKeys, expressionsOf, leadingMembers, pathKeys } from "../pathkeys";
import type { Aggregate, SortKey } from "../plan";
import { selectivity } from "../selectivity/clauses";
import { estimateGroups } from "../selectivity/groups";
import { adjacentGroups, aggregate } from "./aggregate";
import { limit } from "./limit";
import type { Orders } from "./orders";
import { inputFor, projected } from "./projection";
import { ordered } from "./sort";

/** These have no function that combines two states. */
const NOT_COMBINABLE = /^(jsonb?_\w+|mode|percentile_\w+)$/;

export function groupingPaths(
  level: Level,
  orders: Orders,
  targets: Expression[],
  inputs: Path[],
  partial: Path[],
): Path[] {
  const { settings, query } = level;
  const { aggregates } = query;
  const keys = expressionsOf(orders.group);
  const isOrdered = aggregates.some(({ distinct, order }) => distinct || order);
  const grouped = (from: Path[], groups: number, partialMode?: Aggregate["partialMode"]): Path[] => {
    const grouping = { keys, aggregates, groups, partialMode };
    const sorted = sortedInputs(level, from, orders.groupInput, orders.group).map((path) => {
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
  const groupsIn = (from: Path[]): number => estimateGroups(level, keys, cheapest(from).plan.rows);
  const paths = grouped(inputs, groupsIn(inputs));
  if (partial.length > 0 && !isOrdered && !aggregates.some(({ name }) => NOT_COMBINABLE.test(name))) {
    const widthBytes = level.widthBytes(inputFor([...targets, ...query.having], keys, true));
    const parts = grouped(partial, groupsIn(partial), "Partial").map((path) => withWidth(path, widthBytes));
    paths.push(...grouped(gatheredInOrder(level, parts, orders.group), groupsIn(inputs), "Finalize"));
  }
  return paths.map((path) => finish(level, path, targets));
}

/** Each process may sort its own share, for a Gather Merge. */
function gatheredInOrder(level: Level, parts: Path[], keys: SortKey[]): Path[] {
  const sorted = parts.flatMap((path) => ordered(level, path, keys, path === cheapest(parts)));
  return survivors(gatherPaths(level.settings, [...new Set([...parts, ...sorted])]), level.considerStartup);
}

/** Applies HAVING, and computes the select list. */
function finish(level: Level, path: Path, targets: Expression[]): Path {
  const { having } = level.query;
  const plan = {
    ...charge(path.plan as Aggregate, qualCost(having, level.settings)),
    having: cheapestFirst(having),
    rows: clampRows(path.plan.rows * selectivity(level, having)),
  };
  return projected(level, { ...path, plan }, targets);
}

export function distinctPaths(level: Level, orders: Orders, inputs: Path[], partial: Path[]): Path[] {
  const { settings, query } = level;
  const keys = expressionsOf(orders.distinct);
  // DISTINCT ON keeps the first row of each group, so it needs all of ORDER BY.
  const needed = query.distinctOn && orders.sort.length > keys.length ? orders.sort : orders.distinct;
  // If WHERE has fixed every column, all rows are the same.
  if (keys.length === 0)
    return sortedInputs(level, inputs, needed, []).map(({ plan, order }) => ({ plan: limit(plan, 0, 1), order }));
  const distinct = (from: Path[], rows: number, partialMode?: "Distinct"): Path[] => {
    const groups = query.grouped ? rows : estimateGroups(level, keys, rows);
    const grouping = { keys, aggregates: [], groups, partialMode };
    const paths = sortedInputs(level, from, needed, query.distinctOn ? [] : needed).map((path) => ({
      ...path,
      plan: adjacentGroups(settings, "Unique", path.plan, grouping),
    }));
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
  if (partial.length === 0 || query.distinctOn) return distinct(inputs, rows);
  return [
    ...distinct(inputs, rows),
    ...distinct(gatheredInOrder(level, distinct(partial, cheapest(partial).plan.rows, "Distinct"), needed), rows),
  ];
}

/** Each input sorted by the keys as they are, and with the `movable` ones rearranged to suit the order that it has. */
function sortedInputs(level: Level, inputs: Path[], keys: SortKey[], movable: SortKey[]): Path[] {
  const best = cheapest(inputs);
  return inputs.flatMap((input) => {
    const presorted = leadingMembers(input.order, movable);
    const rearranged = pathKeys(level, [...presorted, ...keys]);
    const helps = level.settings.enable_incremental_sort || presorted.length === movable.length;
    const choices = helps && commonKeys(rearranged, keys) < keys.length ? [keys, rearranged] : [keys];
    return choices.flatMap((choice) => ordered(level, input, choice, input === best));
  });
}
