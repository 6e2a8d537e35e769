/** The planner's entry point. It plans a statement as standard_planner does in PostgreSQL 18's planner.c. */
import type { DataType } from "../expression/expression";
import type { Select } from "../sql/syntax";
import { tableAssumptions } from "./assumptions";
import { createPlan } from "./create-plan";
import { cheapest, compareTotals } from "./path";
import type { Plan, PlannedQuery } from "./plan";
import { inputsOf } from "./plan-walk";
import { bindStatement } from "./query/select";
import { PlannerGlobal, type Context } from "./planner-global";
import { subqueryPlanner, type PlannedLevel } from "./upper/grouping-planner";
import { eagerVariants } from "./query/eager-aggregation";
import type { Query } from "./query/query";

export type { Context };

const MAX_REJECTED = 8;

/** Throws Unsupported for a query that is invalid or not modelled. */
export function planQuery(select: Select, context: Context): PlannedQuery {
  const glob = newGlobal(context);
  const written = bindStatement(select, glob);
  const [{ query, chosen, alternatives }] = [written, ...eagerVariants(written, glob)]
    .map((variant) => {
      const level = subqueryPlanner(glob, variant, false);
      return { ...level, query: variant, chosen: cheapest(level.paths).plan };
    })
    .sort((a, b) => compareTotals(a.chosen, b.chosen)) as [PlannedLevel & { query: Query; chosen: Plan }];
  if (query !== written)
    glob.assumptions.add(
      "A table is grouped before it is joined. The server's plan names the two steps Partial and Finalize.",
    );
  const plan = createPlan(glob, query, chosen);
  return {
    plan,
    rejected: () => rejectedPlans(chosen, alternatives()).map((other) => createPlan(glob, query, other)),
    assumptions: [...tableAssumptions(plan), ...[...glob.assumptions].map((text) => ({ text, source: "the planner" }))],
    partial: glob.omissions.size > 0 ? [...glob.omissions].join(" ") : undefined,
  };
}

/** The columns that a query returns. */
export function outputsOf(select: Select, context: Context): { name: string; type: DataType }[] {
  return bindStatement(select, newGlobal(context)).outputs.map(({ name, expression }) => ({
    name,
    type: expression.type,
  }));
}

function newGlobal(context: Context): PlannerGlobal {
  return new PlannerGlobal(context, (...root) => subqueryPlanner(...root).paths);
}

/** The cheapest plans that differ from the chosen one, and from each other, in how they scan or join. */
function rejectedPlans(chosen: Plan, alternatives: Plan[]): Plan[] {
  const plans = [chosen, ...alternatives.sort(compareTotals)];
  const ways = plans.map(scanSignature);
  return plans.filter((_, i) => i > 0 && ways.indexOf(ways[i]!) === i).slice(0, MAX_REJECTED);
}

/** A text that identifies a plan's scans and joins, and ignores the nodes above them. */
function scanSignature(plan: Plan): string {
  if ("input" in plan) return scanSignature(plan.input);
  const below = "bitmap" in plan || plan.type === "Result" ? [] : (inputsOf(plan) as Plan[]);
  return (
    JSON.stringify([plan.type, plan.parallelAware, "index" in plan && plan.index.name]) +
    below.map(scanSignature).join()
  );
}
