/** Plans a query on one table as PostgreSQL 18's grouping_planner does. Omitted: joins and parallel plans. */
import type { Select } from "../sql/syntax";
import { plannerAssumptions } from "./assumptions";
import type { Context } from "./from";
import { cheapest, compareTotals, survivors, type Path } from "./path";
import { expressionsOf } from "./pathkeys";
import type { Plan, PlannedQuery } from "./plan";
import { bindQuery, decidingColumns, type Query } from "./query";
import { buildRelation, type Relation } from "./relation";
import { project, scanPaths } from "./scan/paths";
import { distinctPaths, groupingInput, groupingPaths } from "./upper/grouping";
import { limit } from "./upper/limit";
import { minMaxPaths } from "./upper/min-max";
import { wantedOrders, type Orders } from "./upper/orders";
import { ordered } from "./upper/sort";

export type { Context };

/** Throws Unsupported for a query that is invalid or not modelled. */
export function planQuery(select: Select, context: Context): PlannedQuery {
  const query = bindQuery(select, context);
  const restricted = buildRelation(query, query.targets, context.settings);
  const orders = wantedOrders(query, restricted);
  const targets = query.grouped ? groupingInput(query, expressionsOf(orders.group)) : query.targets;
  const relation = { ...restricted, targets };
  const scans = scanPaths(relation, orders);
  const minMax = minMaxPaths(query, relation);
  const plan = bestPlan(query, relation, orders, scans, minMax);
  const alternatives = [
    ...scans.map((scan) => bestPlan(query, relation, orders, [scan], [])),
    ...minMax.map((path) => bestPlan(query, relation, orders, [], [path])),
  ];
  return {
    plan,
    rejected: otherWays(plan, alternatives),
    assumptions: [...query.table.assumptions(decidingColumns(query)), ...plannerAssumptions(relation, scans, plan)],
  };
}

/** Takes the paths through each step above the scan, keeping after each those that may yet win. */
function bestPlan(query: Query, relation: Relation, orders: Orders, scans: Path[], minMax: Path[]): Plan {
  const prune = (candidates: Path[]): Path[] => survivors(candidates, query.limit < Infinity);
  let paths = prune(scans).map((path) => project(relation, path));
  if (query.grouped)
    paths = prune([...minMax, ...(paths.length > 0 ? groupingPaths(query, relation, orders, paths) : [])]);
  if (query.distinct.length > 0) paths = prune(distinctPaths(query, relation, orders, paths));
  const best = cheapest(paths);
  const bound = query.offset + Math.max(1, query.limit);
  paths = prune(paths.flatMap((path) => ordered(relation, path, orders.sort, path === best, bound)));
  if (query.offset > 0 || query.limit < Infinity) {
    paths = prune(paths.map(({ plan, order }) => ({ plan: limit(plan, query.offset, query.limit), order })));
  }
  return cheapest(paths).plan;
}

function otherWays(chosen: Plan, alternatives: Plan[]): Plan[] {
  const plans = [chosen, ...alternatives.sort(compareTotals)];
  const ways = plans.map(wayOfScanning);
  return plans.filter((_, i) => i > 0 && ways.indexOf(ways[i]!) === i);
}

function wayOfScanning(plan: Plan): string {
  if ("input" in plan) return wayOfScanning(plan.input);
  return "index" in plan ? `${plan.type} ${plan.index.name}` : plan.type;
}
