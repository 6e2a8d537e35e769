/** Window functions: create_window_paths in PostgreSQL 18's planner.c, and cost_windowagg in costsize.c. */
import type { Call } from "../../expression/expression";
import { includes } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import { cheapest, type Path } from "../path";
import { pathKeys } from "../pathkeys";
import type { Plan, WindowAgg } from "../plan";
import { RANKING_FUNCTIONS, sortKeysOf, windowGroups, windowOf } from "../query/window";
import { estimateGroups } from "../selectivity/groups";
import { ordered } from "./sort";

/** Adds one WindowAgg for each distinct window, with a sort below it where the order is missing. */
export function windowPaths(root: PlannerInfo, inputs: Path[]): Path[] {
  const best = cheapest(inputs);
  return windowGroups(root.query).reduce((paths, functions, at) => {
    const keys = pathKeys(root, sortKeysOf(windowOf(functions[0]!)));
    return paths
      .flatMap((path) => ordered(root, path, keys, at > 0 || path === best))
      .map(({ plan, order }) => ({ plan: windowAgg(root, plan, functions), order }));
  }, inputs);
}

function windowAgg(root: PlannerInfo, input: Plan, functions: Call[]): WindowAgg {
  const { settings, query } = root;
  const { partitionBy, orderBy } = windowOf(functions[0]!);
  const totalCost =
    input.totalCost +
    (settings.cpu_tuple_cost + settings.cpu_operator_cost * (functions.length + partitionBy.length + orderBy.length)) *
      input.rows;
  // With no order, a whole partition is read before its first row can be returned.
  const isWhole = functions.some(
    ({ name, over }) =>
      !RANKING_FUNCTIONS.has(name) && (over!.frameEnd === "partition" || (orderBy.length === 0 && !over!.frameEnd)),
  );
  const rowsBeforeFirst = isWhole
    ? input.rows / estimateGroups(root, partitionBy, input.rows)
    : Number(partitionBy.length + orderBy.length > 0) + 1;
  return {
    type: "WindowAgg",
    input,
    partitionBy,
    orderBy,
    functions,
    readsWholePartition: isWhole,
    runCondition: query.runCondition && includes(functions, query.runCondition.call) ? query.runCondition : undefined,
    startupCost:
      input.startupCost +
      ((totalCost - input.startupCost) * Math.max(0, rowsBeforeFirst - 1)) / Math.max(1, input.rows),
    totalCost,
    rows: input.rows,
    widthBytes: input.widthBytes,
    disabledNodes: input.disabledNodes,
  };
}
