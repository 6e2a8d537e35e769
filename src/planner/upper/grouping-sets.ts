/**
 * GROUPING SETS, ROLLUP and CUBE: consider_groupingsets_paths in PostgreSQL 18's planner.c, and create_groupingsets_path.
 * Omitted: plans that hash some sets and sort for others.
 */
import { PlannerInfo } from "../planner-info";
import type { Expression } from "../../expression/expression";
import { cheapest, type Path } from "../path";
import { hashMemBytes, relationBytes, sum } from "../cost";
import { estimateGroups } from "../selectivity/groups";
import type { Aggregate, Plan } from "../plan";
import { aggregate } from "./aggregate";
import { expressionsOf, pathKeys } from "../pathkeys";
import { ordered, sortNode } from "./sort";
import { ascending } from "../query/query";
import { includes, unique } from "../../expression/lists";

/** One path that hashes every set, and one for each way to sort the input. */
export function groupingSetsPaths(root: PlannerInfo, sets: Expression[][], inputs: Path[]): Path[] {
  const { settings, query } = root;
  const best = cheapest(inputs);
  const groupsOf = (some: Expression[][]): number => sum(some.map((set) => estimateGroups(root, set, best.plan.rows)));
  const pass = (strategy: "Sorted" | "Hashed", input: Plan, some: Expression[][]): Aggregate =>
    aggregate(settings, strategy, input, { keys: some[0]!, aggregates: query.aggregates, groups: groupsOf(some) });
  const free = { ...best.plan, startupCost: 0, totalCost: 0, disabledNodes: 0 };
  const whole = (strategy: Aggregate["strategy"], [first, ...others]: Aggregate[]): Path => ({
    plan: {
      ...first!,
      strategy,
      groupKeys: expressionsOf(query.groupBy),
      groupingSets: sets,
      totalCost: first!.totalCost + sum(others.map(({ totalCost }) => totalCost)),
      rows: groupsOf(sets),
    },
    order: [],
  });

  const [longest, ...further] = rollupsOf(sets);
  const resorted = further.map((rollup) => pass("Sorted", sortNode(settings, free, rollup[0]!.map(ascending)), rollup));
  const sorted = inputs
    .flatMap((path) => ordered(root, path, pathKeys(root, rollupOrder(longest!).map(ascending)), path === best))
    .map(({ plan }) => whole("Sorted", [pass("Sorted", plan, longest!), ...resorted]));
  const [keyed, empty] = [sets.filter((set) => set.length > 0), sets.filter((set) => set.length === 0)];
  const fits = relationBytes(groupsOf(keyed), best.plan.widthBytes) <= hashMemBytes(settings);
  if (keyed.length === 0 || !fits || query.aggregates.some(({ distinct, order }) => distinct || order)) return sorted;
  const hashed = keyed.map((set, at) => pass("Hashed", at === 0 ? best.plan : free, [set]));
  return [
    ...sorted,
    empty.length > 0 ? whole("Mixed", [...hashed, pass("Sorted", free, empty)]) : whole("Hashed", hashed),
  ];
}

/** extract_rollup_sets: chains of sets, each within the one before, so that one sort serves a whole chain. */
function rollupsOf(sets: readonly Expression[][]): Expression[][][] {
  const rollups: Expression[][][] = [];
  for (const set of sets.toSorted((a, b) => b.length - a.length)) {
    const rollup = rollups.find((chain) => set.every((key) => includes(chain.at(-1)!, key)));
    if (rollup) rollup.push(set);
    else rollups.push([set]);
  }
  return rollups;
}

/** The keys of the smallest set come first. */
function rollupOrder(rollup: readonly Expression[][]): Expression[] {
  return unique(rollup.toReversed().flat());
}
