/**
 * Append and Merge Append paths, over partitions or the arms of a UNION ALL: add_paths_to_append_rel in PostgreSQL 18's
 * allpaths.c, with cost_append and cost_merge_append.
 */
import { expressionKey, rewrite } from "../../expression/tree";
import type { Settings } from "../../settings/settings";
import { clampRows, sum } from "../cost";
import { parallelDivisor } from "../parallel";
import { cheapest, cheapestToStart, addPaths, withWidth, type Path } from "../path";
import { commonKeys, reversed } from "../pathkeys";
import type { Append, Plan, SortKey } from "../plan";
import { sortNode } from "../upper/sort";
import type { BasePaths, PathRequest } from "./request";

export interface AppendMembers extends Pick<Append, "alias" | "columns" | "pruning"> {
  /** The paths of each input. Their orders are in terms of the Append's alias. */
  members: BasePaths[];
  /** The order that reading the members one after another gives, as with range partitions. */
  inherentOrder?: SortKey[];
}

/** An Append neither filters nor projects, so it is charged only this share of cpu_tuple_cost for a row. */
const APPEND_CPU_COST_MULTIPLIER = 0.5;

/**
 * One path for each order that some member offers, and one with no order. A member that lacks the order gets a Sort. If
 * startup cost matters, each order also gets a path made of the members' paths that start soonest.
 */
export function appendPaths({ root, columns: needed }: PathRequest, append: AppendMembers): BasePaths {
  const { settings, considerStartup } = root;
  const widthBytes = root.widthBytes(needed);
  const members = append.members.map(({ paths }) =>
    addPaths(paths, considerStartup).map((path) => withWidth(path, widthBytes)),
  );
  const choosers = considerStartup ? [cheapest, cheapestToStart] : [cheapest];
  const orders = [
    ...new Map(members.flat().map(({ order }) => [JSON.stringify(order.map(keyOfSortKey)), order])).values(),
  ];
  const paths = orders.concat([[]]).flatMap((order) =>
    choosers.map((choose) => {
      const inputs = members.map((memberPaths, at) => {
        const sorted = memberPaths.filter((path) => commonKeys(order, path.order) === order.length);
        return sorted.length > 0
          ? choose(sorted).plan
          : sortNode(
              settings,
              cheapest(memberPaths).plan,
              order.map((key) => inMember(key, append, at)),
            );
      });
      return { plan: appendNode(settings, append, inputs, order), order };
    }),
  );
  return {
    paths,
    partial: partialAppend(settings, append, widthBytes),
    allRows: sum(append.members.map(({ allRows }) => allRows)),
  };
}

function keyOfSortKey({ expression, descending, nullsFirst }: SortKey): unknown {
  return [expressionKey(expression), descending, nullsFirst];
}

/** Restates a sort key of the Append in terms of the member numbered `at`: adjust_appendrel_attrs. */
function inMember(key: SortKey, { alias, columns }: AppendMembers, at: number): SortKey {
  const expression = rewrite(key.expression, (part) =>
    part.kind === "column" && part.relation === alias ? columns.get(part.name)?.[at] : undefined,
  );
  return { ...key, expression };
}

/**
 * An Append if no order is asked for, or if the members in sequence, forwards or backwards, give it. Otherwise a Merge
 * Append.
 */
function appendNode(
  settings: Settings,
  { alias, columns, pruning, inherentOrder = [] }: AppendMembers,
  inputsInOrder: Plan[],
  keys: SortKey[],
): Append {
  const servesKeys = (order: SortKey[]): boolean =>
    order.length > 0 && commonKeys(order, keys) === Math.min(order.length, keys.length);
  const isBackward = keys.length > 0 && servesKeys(inherentOrder.map(reversed));
  const needsMerge = keys.length > 0 && !isBackward && !servesKeys(inherentOrder);
  const inScanOrder = <T>(list: T[]): T[] => (isBackward ? list.toReversed() : list);
  const inputs = inScanOrder(inputsInOrder);
  const rows = sum(inputs.map((input) => input.rows));
  const comparisonCost = needsMerge ? 2 * settings.cpu_operator_cost * Math.log2(inputs.length) : 0;
  const inputsStartedFirst = keys.length > 0 ? inputs : inputs.slice(0, 1);
  return {
    type: needsMerge ? "Merge Append" : "Append",
    alias,
    inputs,
    columns: new Map([...columns].map(([name, each]) => [name, inScanOrder(each)])),
    keys: needsMerge ? keys : [],
    pruning: pruning && { ...pruning, partitions: inScanOrder(pruning.partitions) },
    startupCost: sum(inputsStartedFirst.map(({ startupCost }) => startupCost)) + comparisonCost * inputs.length,
    totalCost:
      sum(inputs.map(({ totalCost }) => totalCost)) +
      comparisonCost * (inputs.length + rows) +
      APPEND_CPU_COST_MULTIPLIER * settings.cpu_tuple_cost * rows,
    rows,
    widthBytes: inputs[0]!.widthBytes,
    disabledNodes: sum(inputs.map(({ disabledNodes }) => disabledNodes)),
  };
}

/**
 * The Append that runs under a Gather, if every member has a partial path. Omitted: a Parallel Append in which some
 * members are each run whole by one process.
 */
function partialAppend(settings: Settings, append: AppendMembers, widthBytes: number): Path[] {
  if (append.members.some(({ partial }) => partial.length === 0)) return [];
  const inputs = append.members.map(({ partial }) => withWidth(cheapest(partial), widthBytes));
  const workersForMembers = settings.enable_parallel_append ? Math.floor(Math.log2(inputs.length)) + 1 : 0;
  const workers = Math.min(
    settings.max_parallel_workers_per_gather,
    Math.max(workersForMembers, ...inputs.map((input) => input.workers!)),
  );
  const node = appendNode(
    settings,
    append,
    inputs.map(({ plan }) => plan),
    [],
  );
  const rows =
    sum(inputs.map((input) => input.plan.rows * parallelDivisor(settings, input.workers!))) /
    parallelDivisor(settings, workers);
  const totalCost = node.totalCost + APPEND_CPU_COST_MULTIPLIER * settings.cpu_tuple_cost * (rows - node.rows);
  return [
    {
      plan: { ...node, rows: clampRows(rows), totalCost, parallelAware: settings.enable_parallel_append },
      order: [],
      workers,
    },
  ];
}
