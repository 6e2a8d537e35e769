/** Plans a statement as PostgreSQL 18 does. */
import type { DataType } from "../expression/expression";
import type { Select } from "../sql/syntax";
import { tableAssumptions } from "./assumptions";
import { finished } from "./finish";
import { cheapest, compareTotals } from "./path";
import type { Plan, PlannedQuery } from "./plan";
import { inputsOf } from "./plan-walk";
import { bindStatement } from "./query/select";
import { Root, type Context } from "./root";
import { planLevel } from "./upper/steps";

export type { Context };

const MAX_REJECTED = 8;

/** Throws Unsupported for a query that is invalid or not modelled. */
export function planQuery(select: Select, context: Context): PlannedQuery {
  const root = rootOf(context);
  const query = bindStatement(select, root);
  const { paths, alternatives } = planLevel(root, query, false);
  const chosen = cheapest(paths).plan;
  const plan = finished(root, query, chosen);
  return {
    plan,
    rejected: otherWays(chosen, alternatives()).map((other) => finished(root, query, other)),
    assumptions: [...tableAssumptions(plan), ...[...root.assumptions].map((text) => ({ text, source: "the planner" }))],
    partial: root.omissions.size > 0 ? [...root.omissions].join(" ") : undefined,
  };
}

/** The columns that a query returns. */
export function outputsOf(select: Select, context: Context): { name: string; type: DataType }[] {
  return bindStatement(select, rootOf(context)).outputs.map(({ name, expression }) => ({
    name,
    type: expression.type,
  }));
}

function rootOf(context: Context): Root {
  return new Root(context, (...level) => planLevel(...level).paths);
}

function otherWays(chosen: Plan, alternatives: Plan[]): Plan[] {
  const plans = [chosen, ...alternatives.sort(compareTotals)];
  const ways = plans.map(wayOfScanning);
  return plans.filter((_, i) => i > 0 && ways.indexOf(ways[i]!) === i).slice(0, MAX_REJECTED);
}

function wayOfScanning(plan: Plan): string {
  if ("input" in plan) return wayOfScanning(plan.input);
  const below = "bitmap" in plan || plan.type === "Result" ? [] : (inputsOf(plan) as Plan[]);
  return (
    JSON.stringify([plan.type, plan.parallelAware, "index" in plan && plan.index.name]) +
    below.map(wayOfScanning).join()
  );
}
