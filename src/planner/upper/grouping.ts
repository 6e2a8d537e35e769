/** Paths for GROUP BY, aggregates and DISTINCT: PostgreSQL 18's create_grouping_paths and create_distinct_paths. */
import type { Expression } from "../../expression/expression";
import { charge, cheapestFirst, clampRows, qualCost } from "../cost";
import { collect, includes, unique } from "../expressions";
import { cheapest, type Path } from "../path";
import { commonKeys, expressionsOf, leadingMembers, pathKeys } from "../pathkeys";
import type { Aggregate, SortKey } from "../plan";
import type { Query } from "../query";
import { type Relation, widthBytes } from "../relation";
import { selectivity } from "../selectivity/clauses";
import { estimateGroups } from "../selectivity/groups";
import { adjacentGroups, aggregate } from "./aggregate";
import { limit } from "./limit";
import type { Orders } from "./orders";
import { ordered } from "./sort";

/** make_group_input_target: the keys, and the bare columns of everything else. */
export function groupingInput(query: Query, keys: Expression[]): Expression[] {
  const others = [...query.targets.filter((target) => !includes(keys, target)), ...query.having];
  return unique([...keys, ...collect("column", others)]);
}

export function groupingPaths(query: Query, relation: Relation, orders: Orders, inputs: Path[]): Path[] {
  const { settings } = relation;
  const { aggregates } = query;
  const best = cheapest(inputs);
  const keys = expressionsOf(orders.group);
  const grouping = { keys, aggregates, groups: estimateGroups(relation, keys, best.plan.rows) };
  const hasGroupBy = query.groupBy.length > 0;
  const paths = sortedInputs(relation, inputs, orders.groupInput, orders.group).map(({ plan, order }) => {
    const sorted = { ...grouping, keys: expressionsOf(order.slice(0, keys.length)) };
    const node =
      hasGroupBy && aggregates.length === 0
        ? adjacentGroups(settings, "Group", plan, sorted)
        : aggregate(settings, hasGroupBy ? "Sorted" : "Plain", plan, sorted);
    return { plan: finish(query, relation, node), order: hasGroupBy ? order.slice(0, keys.length) : [] };
  });
  if (keys.length === 0 || aggregates.some(({ distinct }) => distinct)) return paths;
  return [...paths, { plan: finish(query, relation, aggregate(settings, "Hashed", best.plan, grouping)), order: [] }];
}

/** Applies HAVING, and computes the select list. */
function finish({ having, targets }: Query, relation: Relation, node: Aggregate): Aggregate {
  const { settings } = relation;
  const filtered = {
    ...charge(node, qualCost(having, settings)),
    having: cheapestFirst(having),
    rows: clampRows(node.rows * selectivity(relation, having)),
    widthBytes: widthBytes(relation, targets),
  };
  return charge(filtered, qualCost(targets, settings));
}

export function distinctPaths(query: Query, relation: Relation, orders: Orders, inputs: Path[]): Path[] {
  const { settings } = relation;
  const best = cheapest(inputs);
  const keys = expressionsOf(orders.distinct);
  // If WHERE has fixed every column, all rows are the same.
  if (keys.length === 0) return inputs.map(({ plan, order }) => ({ plan: limit(plan, 0, 1), order }));
  const groups = query.grouped ? best.plan.rows : estimateGroups(relation, keys, best.plan.rows);
  const grouping = { keys, aggregates: [], groups };
  const paths = sortedInputs(relation, inputs, orders.distinct, orders.distinct).map(({ plan, order }) => ({
    plan: adjacentGroups(settings, "Unique", plan, grouping),
    order,
  }));
  if (!settings.enable_hashagg) return paths;
  // PostgreSQL charges the select list again, though the input has computed it.
  const hashed = charge(aggregate(settings, "Hashed", best.plan, grouping), qualCost(query.targets, settings));
  return [...paths, { plan: hashed, order: [] }];
}

/** Each input sorted by the keys as they are, and with the `movable` ones rearranged to suit the order that it has. */
function sortedInputs(relation: Relation, inputs: Path[], keys: SortKey[], movable: SortKey[]): Path[] {
  const best = cheapest(inputs);
  return inputs.flatMap((input) => {
    const presorted = leadingMembers(input.order, movable);
    const rearranged = pathKeys(relation, [...presorted, ...keys]);
    const helps = relation.settings.enable_incremental_sort || presorted.length === movable.length;
    const choices = helps && commonKeys(rearranged, keys) < keys.length ? [keys, rearranged] : [keys];
    return choices.flatMap((choice) => ordered(relation, input, choice, input === best));
  });
}
