/** One level of a query, from its scans and joins to its LIMIT: PostgreSQL 18's grouping_planner. */
import type { Expression } from "../../expression/expression";
import { unique } from "../expressions";
import { freePaths, searchOf } from "../join/rel";
import { scansAndJoins } from "../join/search";
import { Level } from "../level";
import { gatherPaths } from "../parallel";
import { cheapest, survivors, type Path } from "../path";
import { expressionsOf } from "../pathkeys";
import type { Passage, Plan } from "../plan";
import { withJoinsReduced } from "../query/outer-joins";
import { windowsOf, type Query } from "../query/query";
import { sortKeysOf, windowOf } from "../query/window";
import { Root } from "../root";
import { distinctPaths, groupingPaths } from "./grouping";
import { limit } from "./limit";
import { minMaxPaths } from "./min-max";
import { wantedOrders, type Orders } from "./orders";
import { inputFor, postponed, projected } from "./projection";
import { ordered } from "./sort";
import { windowPaths } from "./window";

export interface Planned {
  paths: Path[];
  /** The best plan over each way to scan or join that was offered. */
  alternatives: () => Plan[];
}

export function planLevel(root: Root, given: Query, considerStartup: boolean): Planned {
  const query = withJoinsReduced(given);
  const level = new Level(root, query, considerStartup || query.limit < Infinity);
  const orders = wantedOrders(level);
  const targets = targetsOf(level, orders);
  const rel = scansAndJoins(searchOf(level, orders, targets.scan));
  const minMax = minMaxPaths(level);
  const free = freePaths(rel);
  const above = (paths: Path[], partial: Path[], extremes: Path[]): Path[] =>
    stepsAbove(level, orders, targets, { paths, partial, extremes });
  return {
    paths: above(free, rel.partial, minMax),
    alternatives: () =>
      [
        ...free.map((path) => above([path], [], [])),
        ...rel.partial.map((path) => above([], [path], [])),
        ...minMax.map((path) => above([], [], [path])),
      ].map((paths) => cheapest(paths).plan),
  };
}

/** What each step must produce for the next. */
interface Targets {
  scan: Expression[];
  grouping: Expression[];
  sortInput: Expression[];
}

function targetsOf(level: Level, orders: Orders): Targets {
  const { query } = level;
  const late = postponed(level);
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
    scan: query.grouped ? inputFor([...grouping, ...query.having], expressionsOf(orders.group), false) : grouping,
  };
}

/** Takes the paths through each step, keeping after each those that may yet win. */
function stepsAbove(
  level: Level,
  orders: Orders,
  targets: Targets,
  inputs: Record<"paths" | "partial" | "extremes", Path[]>,
): Path[] {
  const { query, settings } = level;
  const prune = (candidates: Path[]): Path[] => survivors(candidates, level.considerStartup);
  const scanned = (path: Path): Path => projected(level, path, targets.scan);
  const bound = query.offset + Math.max(1, query.limit);
  const hasWindows = windowsOf(query).length > 0;
  const isLastStep = !query.grouped && !hasWindows && query.distinct.length === 0;
  const partial = survivors(inputs.partial, false).map(scanned);
  const sortedParts = partial.flatMap((path) =>
    ordered(level, path, orders.preferred, path === cheapest(partial), isLastStep ? bound : Infinity),
  );
  let paths = [
    ...prune(inputs.paths).map(scanned),
    ...gatherPaths(settings, [...new Set([...partial, ...sortedParts])]),
  ];
  if (partial.length > 0) paths = prune(paths);

  if (query.grouped)
    paths = prune([
      ...inputs.extremes,
      ...(paths.length > 0 ? groupingPaths(level, orders, targets.grouping, paths, partial) : []),
    ]);
  if (hasWindows)
    paths = prune(
      windowPaths(level, paths).map((path) =>
        projected(level, path, targets.sortInput, [...targets.grouping, ...windowsOf(query)]),
      ),
    );
  if (query.distinct.length > 0)
    paths = prune(distinctPaths(level, orders, paths, query.grouped || hasWindows ? [] : partial));
  const best = cheapest(paths);
  paths = prune(paths.flatMap((path) => ordered(level, path, orders.sort, path === best, bound)));
  if (targets.sortInput !== query.targets)
    paths = paths.map((path) => projected(level, path, query.targets, targets.sortInput));
  const above = (make: (input: Plan) => Plan): Path[] =>
    prune(paths.map(({ plan, order }) => ({ plan: make(plan), order })));
  if (query.locks) paths = above((input) => passage("LockRows", input, settings.cpu_tuple_cost * input.rows));
  if (query.offset > 0 || query.limit < Infinity) paths = above((input) => limit(input, query.offset, query.limit));
  if (!query.modifies) return paths;
  const computes = query.outputs.map(({ expression }) => expression).filter(({ kind }) => kind === "column");
  return above((input) => ({
    ...passage("ModifyTable", input, 0),
    modifies: query.modifies,
    computes,
    rows: query.outputs.length > 0 ? input.rows : 0,
  }));
}

function passage(type: Passage["type"], input: Plan, cost: number): Passage {
  const { startupCost, totalCost, rows, widthBytes, disabledNodes } = input;
  return { type, input, startupCost, totalCost: totalCost + cost, rows, widthBytes, disabledNodes };
}
