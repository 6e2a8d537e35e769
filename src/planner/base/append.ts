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

/** An Append does less for a row than other nodes. */
const APPEND_CPU_COST_MULTIPLIER = 0.5;

export function appendPaths({ root, columns: needed }: PathRequest, all: AppendMembers): BasePaths {
  const { settings, considerStartup } = root;
  const widthBytes = root.widthBytes(needed);
  const members = all.members.map(({ paths }) =>
    addPaths(paths, considerStartup).map((path) => withWidth(path, widthBytes)),
  );
  const picks = considerStartup ? [cheapest, cheapestToStart] : [cheapest];
  const orders = [
    ...new Map(members.flat().map(({ order }) => [JSON.stringify(order.map(keyOfSortKey)), order])).values(),
  ];
  const paths = orders.concat([[]]).flatMap((order) =>
    picks.map((pick) => {
      const inputs = members.map((own, at) => {
        const sorted = own.filter((path) => commonKeys(order, path.order) === order.length);
        return sorted.length > 0
          ? pick(sorted).plan
          : sortNode(
              settings,
              cheapest(own).plan,
              order.map((key) => inMember(key, all, at)),
            );
      });
      return { plan: appendNode(settings, all, inputs, order), order };
    }),
  );
  return {
    paths,
    partial: partialAppend(settings, all, widthBytes),
    allRows: sum(all.members.map(({ allRows }) => allRows)),
  };
}

function keyOfSortKey({ expression, descending, nullsFirst }: SortKey): unknown {
  return [expressionKey(expression), descending, nullsFirst];
}

function inMember(key: SortKey, { alias, columns }: AppendMembers, at: number): SortKey {
  const expression = rewrite(key.expression, (part) =>
    part.kind === "column" && part.relation === alias ? columns.get(part.name)?.[at] : undefined,
  );
  return { ...key, expression };
}

function appendNode(
  settings: Settings,
  { alias, columns, pruning, inherentOrder = [] }: AppendMembers,
  given: Plan[],
  keys: SortKey[],
): Append {
  const follows = (order: SortKey[]): boolean =>
    order.length > 0 && commonKeys(order, keys) === Math.min(order.length, keys.length);
  const isBackward = keys.length > 0 && follows(inherentOrder.map(reversed));
  const merges = keys.length > 0 && !isBackward && !follows(inherentOrder);
  const inOrder = <T>(list: T[]): T[] => (isBackward ? list.toReversed() : list);
  const inputs = inOrder(given);
  const rows = sum(inputs.map((input) => input.rows));
  const comparing = merges ? 2 * settings.cpu_operator_cost * Math.log2(inputs.length) : 0;
  const startups = keys.length > 0 ? inputs : inputs.slice(0, 1);
  return {
    type: merges ? "Merge Append" : "Append",
    alias,
    inputs,
    columns: new Map([...columns].map(([name, each]) => [name, inOrder(each)])),
    keys: merges ? keys : [],
    pruning: pruning && { ...pruning, partitions: inOrder(pruning.partitions) },
    startupCost: sum(startups.map(({ startupCost }) => startupCost)) + comparing * inputs.length,
    totalCost:
      sum(inputs.map(({ totalCost }) => totalCost)) +
      comparing * (inputs.length + rows) +
      APPEND_CPU_COST_MULTIPLIER * settings.cpu_tuple_cost * rows,
    rows,
    widthBytes: inputs[0]!.widthBytes,
    disabledNodes: sum(inputs.map(({ disabledNodes }) => disabledNodes)),
  };
}

/** Omitted: a Parallel Append in which some members are each run whole by one process. */
function partialAppend(settings: Settings, all: AppendMembers, widthBytes: number): Path[] {
  if (all.members.some(({ partial }) => partial.length === 0)) return [];
  const inputs = all.members.map(({ partial }) => withWidth(cheapest(partial), widthBytes));
  const spread = settings.enable_parallel_append ? Math.floor(Math.log2(inputs.length)) + 1 : 0;
  const workers = Math.min(
    settings.max_parallel_workers_per_gather,
    Math.max(spread, ...inputs.map((input) => input.workers!)),
  );
  const node = appendNode(
    settings,
    all,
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
