/**
 * Turns the terms of a query's syntax tree into typed expressions. A subquery among them is planned at once, as by
 * make_subplan in PostgreSQL 18's subselect.c.
 */
import type { UserFunction } from "../../schema/catalog";
import { bind, type SubqueryTest } from "../../expression/bind";
import { castTo, isLiteral } from "../../expression/cast";
import type { Expression } from "../../expression/expression";
import { asCondition, conjuncts } from "../../expression/logic";
import { call, constant } from "../../expression/nodes";
import { arrayOf, BOOL, TEXT, UNKNOWN } from "../../types/types";
import type { Target, Term } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { clampRows, hashMemBytes, relationBytes } from "../cost";
import { collect, hasAggregates } from "../../expression/lists";
import { materialized } from "../join/store";
import { cheapest } from "../path";
import { SUBPLAN, type Plan } from "../plan";
import type { PlannerGlobal } from "../planner-global";
import { findColumn, expandStar, wholeRow, type ParseState } from "./names";
import { isSimple, outerColumnsOf, type TargetEntry, type Query } from "./query";

const SET_RETURNING =
  /^(generate_(series|subscripts)|unnest|regexp_matches|\w+_to_table|jsonb?_(array_elements|each|object_keys)(_text)?|jsonb_path_query)$/;

export function bindTerm(term: Term, pstate: ParseState): Expression {
  const { catalog, nowUs, timeZone, parameter } = pstate.glob.context;
  return bind(term, {
    column: (relation, name) => findColumn(pstate, relation, name),
    row: (relation) => wholeRow(expandStar(pstate, relation)),
    parameter: (name) => parameter?.(name),
    unbound: (name) => call(name.startsWith("$") ? name : `:${name}`, UNKNOWN, []),
    subquery: (select, test, operand, operator) =>
      subPlanCall(pstate.glob, pstate.bindQuery(select, pstate), test, operand && bindTerm(operand, pstate), operator),
    functionType: (name) => calledFunction(name, pstate.glob)?.type,
    enumType: (name) => catalog.enumType(name),
    nowUs,
    timeZone,
  });
}

function calledFunction(name: string, glob: PlannerGlobal): UserFunction | undefined {
  const called = glob.context.catalog.userFunction(name);
  if (called?.usesTables) glob.omissions.add(`The queries inside the function ${name} are not counted.`);
  return called;
}

export function bindCondition(clause: string, term: Term, pstate: ParseState): Expression[] {
  const condition = asCondition(clause, bindTerm(term, pstate));
  if (clause !== "HAVING" && hasAggregates(condition))
    throw new Unsupported(`aggregate functions are not allowed in ${clause}`);
  if (collect("call", [condition]).some(({ over }) => over))
    throw new Unsupported(`window functions are not allowed in ${clause}`);
  return conjuncts(condition);
}

export function bindTargets(targets: readonly Target[], pstate: ParseState): TargetEntry[] {
  return targets.flatMap(({ term, name }) => {
    if (term.kind === "star") return expandStar(pstate, term.relation);
    const expression = bindTerm(term, pstate);
    for (const each of collect("call", [expression]))
      if (SET_RETURNING.test(each.name))
        pstate.glob.omissions.add(`The rows that ${each.name} adds in the select list are not modelled.`);
    return { name, expression: isLiteral(expression) ? castTo(expression, TEXT) : expression };
  });
}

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
  glob: PlannerGlobal,
  query: Query,
  test: SubqueryTest,
  operand?: Expression,
  operator = "=",
): Expression {
  const { settings } = glob;
  const selected = query.outputs.map(({ expression }) => expression);
  if (test !== "exists" && selected.length === 0) throw new Unsupported("subquery has too few columns");
  const row = selected.length === 1 ? selected[0]! : wholeRow(query.outputs);
  const output = test === "exists" ? undefined : row;
  const outer = outerColumnsOf(query);
  const paths = glob.plan(
    test === "exists" && isSimple(query) ? { ...query, outputs: [], targets: [] } : query,
    test === "exists",
  );
  // EXISTS stops at the first row, and ANY is taken to stop half way.
  const runCost = ({ startupCost, totalCost, rows }: Plan): number =>
    startupCost + (totalCost - startupCost) * { exists: 1 / clampRows(rows), any: 0.5, scalar: 1, array: 1 }[test];
  const plan =
    test === "exists"
      ? paths.map((path) => path.plan).sort((a, b) => a.disabledNodes - b.disabledNodes || runCost(a) - runCost(b))[0]!
      : cheapest(paths).plan;

  const isInit = outer.length === 0 && test !== "any";
  const isHashed =
    outer.length === 0 &&
    test === "any" &&
    operator === "=" &&
    relationBytes(plan.rows, plan.widthBytes) <= hashMemBytes(settings);
  const name = `${isInit ? "InitPlan" : "SubPlan"} ${glob.subPlans.size + 1}`;
  // One that is too large to hash is kept in a list, and half of that is searched for each row.
  const kept = outer.length === 0 && !isInit && !isHashed ? materialized(settings, plan) : plan;
  const compared = test === "any" ? settings.cpu_operator_cost * (isHashed ? 1 : plan.rows / 2) : 0;
  const cost = isHashed
    ? { startup: plan.totalCost + settings.cpu_operator_cost * plan.rows, perRow: compared }
    : { startup: 0, perRow: isInit ? 0 : runCost(kept) + compared };
  if (isInit) glob.initCosts.set(name, runCost(plan));
  glob.subPlans.set(name, {
    name,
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
