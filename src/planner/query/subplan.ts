/** Plans a subquery that stays in an expression, as make_subplan does in PostgreSQL 18's subselect.c. */
import { PlannerGlobal } from "../planner-global";
import { isSimple, outerColumnsOf, type Query } from "./query";
import { cheapest } from "../path";
import { wholeRow, type ParseState } from "./names";
import type { SubqueryTest } from "../../expression/bind";
import type { Call, Expression } from "../../expression/expression";
import { Unsupported } from "../../common/unsupported";
import { SUBPLAN, type Plan } from "../plan";
import { clampRows, hashMemBytes, relationBytes } from "../cost";
import { collect, includes } from "../../expression/lists";
import { materialized } from "../join/store";
import { arrayOf, BOOL, TEXT } from "../../types/types";
import { constant } from "../../expression/nodes";

/** A WITH query that writes, and that nothing reads, still runs to its end once: see ExecPostprocessPlan. */
export function addUnreadCte(glob: PlannerGlobal, cteName: string, query: Query): void {
  const { plan } = cheapest(glob.plan(query, false));
  const name = `CTE ${cteName}`;
  glob.initCosts.set(name, plan.totalCost);
  glob.subPlans.set(name, { name, plan, test: "array", runs: "once" });
}

/**
 * Plans a subquery, and returns the call that stands for it in an expression. The costs are those of
 * cost_subplan.
 */
export function subPlanCall(
  { glob, body, levels, trigger }: ParseState,
  query: Query,
  test: SubqueryTest,
  operand?: Expression,
  operator = "=",
): Call {
  const { settings } = glob;
  const selected = query.outputs.map(({ expression }) => expression);
  if (test !== "exists" && selected.length === 0) throw new Unsupported("subquery has too few columns");
  const row = selected.length === 1 ? selected[0]! : wholeRow(query.outputs);
  const output = test === "exists" ? undefined : row;
  const outer = outerColumnsOf(query);
  const stopsEarly = test === "exists" || test === "any";
  const paths = glob.plan(
    test === "exists" && isSimple(query) ? { ...query, outputs: [], targets: [] } : query,
    stopsEarly,
  );
  // EXISTS stops at the first row, and ANY is taken to stop half way.
  const runCost = ({ startupCost, totalCost, rows }: Plan): number =>
    startupCost + (totalCost - startupCost) * { exists: 1 / clampRows(rows), any: 0.5, scalar: 1, array: 1 }[test];
  const plan = stopsEarly
    ? paths.map((path) => path.plan).sort((a, b) => a.disabledNodes - b.disabledNodes || runCost(a) - runCost(b))[0]!
    : cheapest(paths).plan;

  // A statement of a function runs at each call. To a subquery inside that statement, the variables are constants.
  const isStatement = body !== undefined && levels.length === 0;
  const ofCaller = collect("column", [...(body?.variables.values() ?? [])]);
  const isIndependent = !isStatement && outer.every((column) => includes(ofCaller, column));
  const isInit = isIndependent && test !== "any";
  const isHashed =
    isIndependent &&
    test === "any" &&
    operator === "=" &&
    relationBytes(plan.rows, plan.widthBytes) <= hashMemBytes(settings);
  const name = glob.newSubPlanName(isStatement ? "Query" : `${isInit ? "Init" : "Sub"}Plan`, body?.name);
  // One that is too large to hash is kept in a list, and half of that is searched for each row.
  const kept = isIndependent && !isInit && !isHashed ? materialized(settings, plan) : plan;
  const compared = test === "any" ? settings.cpu_operator_cost * (isHashed ? 1 : plan.rows / 2) : 0;
  const cost = isHashed
    ? { startup: plan.totalCost + settings.cpu_operator_cost * plan.rows, perRow: compared }
    : { startup: 0, perRow: isInit ? 0 : runCost(kept) + compared };
  if (isInit && !body) glob.initCosts.set(name, runCost(plan));
  glob.subPlans.set(name, {
    name,
    ...(isStatement && { function: body.name, trigger }),
    plan: kept,
    output,
    test,
    runs: isInit || isHashed ? "once" : "each",
    ...(operator !== "=" && { operator }),
  });
  const type = { exists: BOOL, any: BOOL, scalar: row.type, array: arrayOf(row.type) }[test];
  return {
    kind: "call",
    name: SUBPLAN,
    type,
    args: [constant(TEXT, name), ...(operand ? [operand] : []), ...outer],
    cost,
  };
}
