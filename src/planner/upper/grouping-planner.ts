/** Plans one query level, from its scans and joins up to its LIMIT: grouping_planner in PostgreSQL 18's planner.c. */
import type { Expression } from "../../expression/expression";
import { unique } from "../../expression/lists";
import { beginJoinSearch, unparameterizedPaths } from "../join/rel";
import { makeOneRel } from "../join/search";
import { extractRestrictionOrClauses } from "../or-clauses";
import { PlannerInfo } from "../planner-info";
import { gatherPaths } from "../parallel";
import { addPaths, cheapest, type Path } from "../path";
import { expressionsOf } from "../pathkeys";
import type { Estimate, Plan } from "../plan";
import { withJoinsReduced } from "../query/outer-joins";
import { rangesOf, windowsOf, type Query } from "../query/query";
import { sortKeysOf, windowOf } from "../query/window";
import type { PlannerGlobal } from "../planner-global";
import { distinctPaths, groupingPaths } from "./grouping";
import { limitOf } from "./limit";
import { minMaxPaths } from "./min-max";
import { wantedOrders, type Orders } from "./orders";
import { inputFor, postponed, projected } from "./projection";
import { ordered } from "./sort";
import { windowPaths } from "./window";
import { withoutSelfJoins } from "../query/self-joins";
import { projectSet, setFunctionSteps } from "./project-set";

export interface PlannedLevel {
  paths: Path[];
  /** The best plan over each way to scan or join that was offered. */
  alternatives: () => Plan[];
}

/**
 * Simplifies the joins, finds the best ways to scan and join, and adds the steps above them. `considerStartup` also
 * keeps paths that are cheaper to start.
 */
export function subqueryPlanner(glob: PlannerGlobal, given: Query, considerStartup: boolean): PlannedLevel {
  const query = withoutSelfJoins(withJoinsReduced(given), glob);
  const root = new PlannerInfo(glob, query, considerStartup || query.limit < Infinity);
  extractRestrictionOrClauses(root);
  const orders = wantedOrders(root);
  const targets = targetsOf(root, orders);
  const rel = makeOneRel(beginJoinSearch(root, orders, targets.scan));
  const fromIndexEnds = minMaxPaths(root);
  const unparameterized = unparameterizedPaths(rel);
  const withUpperSteps = (paths: Path[], partial: Path[], minMax: Path[]): Path[] =>
    stepsAbove(root, orders, targets, { paths, partial, minMax });
  return {
    paths: withUpperSteps(unparameterized, rel.partial, fromIndexEnds),
    alternatives: () =>
      [
        ...unparameterized.map((path) => withUpperSteps([path], [], [])),
        ...rel.partial.map((path) => withUpperSteps([], [path], [])),
        ...fromIndexEnds.map((path) => withUpperSteps([], [], [path])),
      ].map((paths) => cheapest(paths).plan),
  };
}

/** The target list that each step must produce for the next. */
interface Targets {
  scan: Expression[];
  grouping: Expression[];
  sortInput: Expression[];
}

/** Works down from the select list to what the sort, the grouping and the scans must each return. */
function targetsOf(root: PlannerInfo, orders: Orders): Targets {
  const { query } = root;
  const late = postponed(root);
  const sortInput =
    late.length > 0
      ? inputFor(
          late,
          query.targets.filter((target) => !late.includes(target)),
          true,
        )
      : query.targets;
  const windowKeys = windowsOf(query).flatMap((call) => expressionsOf(sortKeysOf(windowOf(call))));
  const grouping =
    windowsOf(query).length > 0
      ? inputFor(sortInput, unique([...windowKeys, ...expressionsOf(query.groupBy)]), true)
      : sortInput;
  return {
    sortInput,
    grouping,
    scan: query.grouped
      ? inputFor(
          [...grouping, ...query.having],
          expressionsOf(query.groupingSets ? query.groupBy : orders.group),
          false,
        )
      : grouping,
  };
}

/** Adds grouping, windows, DISTINCT, ORDER BY and LIMIT to the paths, and drops the losers after each step. */
function stepsAbove(
  root: PlannerInfo,
  orders: Orders,
  targets: Targets,
  inputs: Record<"paths" | "partial" | "minMax", Path[]>,
): Path[] {
  const { query, settings } = root;
  const prune = (candidates: Path[]): Path[] => addPaths(candidates, root.considerStartup);
  const scanned = (path: Path): Path => projected(root, path, targets.scan);
  const sets = setFunctionSteps(query);
  const withSets = (step: keyof typeof sets, candidates: Path[]): Path[] =>
    candidates.map((path) => projectSet(root, path, sets[step]));
  const bound = query.withTies || sets.sort.length > 0 ? Infinity : query.offset + Math.max(1, query.limit);
  const hasWindows = windowsOf(query).length > 0;
  const isLastStep = !query.grouped && !hasWindows && query.distinct.length === 0;
  const partial = withSets("scan", addPaths(inputs.partial, false).map(scanned));
  const sortedParts = partial.flatMap((path) =>
    ordered(root, path, orders.preferred, path === cheapest(partial), isLastStep ? bound : Infinity),
  );
  let paths = [
    ...withSets("scan", prune(inputs.paths).map(scanned)),
    ...gatherPaths(settings, [...new Set([...partial, ...sortedParts])]),
  ];
  if (partial.length > 0) paths = prune(paths);

  if (query.grouped)
    paths = prune([
      ...inputs.minMax,
      ...(paths.length > 0 ? groupingPaths(root, orders, targets.grouping, paths, partial) : []),
    ]);
  if (hasWindows)
    paths = prune(
      windowPaths(root, paths).map((path) =>
        projected(root, path, targets.sortInput, [...targets.grouping, ...windowsOf(query)]),
      ),
    );
  paths = withSets("grouping", paths);
  if (query.distinct.length > 0)
    paths = prune(distinctPaths(root, orders, paths, query.grouped || hasWindows ? [] : partial));
  const best = cheapest(paths);
  paths = prune(paths.flatMap((path) => ordered(root, path, orders.sort, path === best, bound)));
  paths = withSets("sort", paths);
  if (targets.sortInput !== query.targets)
    paths = paths.map((path) => projected(root, path, query.targets, targets.sortInput));
  const underNode = (make: (input: Plan) => Plan): Path[] =>
    prune(paths.map(({ plan, order }) => ({ plan: make(plan), order })));
  if (query.locks) {
    const aliases = rangesOf(query.from).flatMap((range) => (range.kind === "table" && range.locks ? range.alias : []));
    paths = underNode((input) => ({ type: "LockRows", aliases, ...over(input, settings.cpu_tuple_cost * input.rows) }));
  }
  if (query.offset > 0 || query.limit < Infinity) paths = underNode((input) => limitOf(query, input));
  const { modifies } = query;
  if (!modifies) return paths;
  const computes = query.outputs.map(({ expression }) => expression).filter(({ kind }) => kind === "column");
  return underNode((input) => ({
    type: "ModifyTable",
    ...over(input, 0),
    modifies,
    computes,
    rows: query.outputs.length > 0 ? input.rows : 0,
  }));
}

function over(input: Plan, cost: number): Estimate & { input: Plan } {
  const { startupCost, totalCost, rows, widthBytes, disabledNodes } = input;
  return { input, startupCost, totalCost: totalCost + cost, rows, widthBytes, disabledNodes };
}
