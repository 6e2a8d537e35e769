/** Binds a query's terms. A subquery among them is planned on the spot, as by PostgreSQL 18's make_subplan. */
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
import { collect, hasAggregates } from "../expressions";
import { materialized } from "../join/store";
import { cheapest } from "../path";
import { SUBPLAN, type Plan } from "../plan";
import { Root } from "../root";
import { findColumn, starOf, wholeRow, type Environment } from "./names";
import { isSimple, outerColumnsOf, type Output, type Query } from "./query";

const SET_RETURNING =
  /^(generate_(series|subscripts)|unnest|regexp_matches|\w+_to_table|jsonb?_(array_elements|each|object_keys)(_text)?|jsonb_path_query)$/;

export function bindTerm(term: Term, environment: Environment): Expression {
  const { catalog, nowUs, timeZone, parameter } = environment.root.context;
  return bind(term, {
    column: (relation, name) => findColumn(environment, relation, name),
    row: (relation) => wholeRow(starOf(environment, relation)),
    parameter: (name) => parameter?.(name),
    unbound: (name) => call(name.startsWith("$") ? name : `:${name}`, UNKNOWN, []),
    subquery: (select, test, operand, operator) =>
      subPlanCall(
        environment.root,
        environment.bindQuery(select, environment),
        test,
        operand && bindTerm(operand, environment),
        operator,
      ),
    functionType: (name) => calledFunction(name, environment.root)?.type,
    enumType: (name) => catalog.enumType(name),
    nowUs,
    timeZone,
  });
}

function calledFunction(name: string, root: Root): UserFunction | undefined {
  const called = root.context.catalog.userFunction(name);
  if (called?.usesTables) root.omissions.add(`The queries inside the function ${name} are not counted.`);
  return called;
}

export function bindCondition(clause: string, term: Term, environment: Environment): Expression[] {
  const condition = asCondition(clause, bindTerm(term, environment));
  if (clause !== "HAVING" && hasAggregates(condition))
    throw new Unsupported(`aggregate functions are not allowed in ${clause}`);
  if (collect("call", [condition]).some(({ over }) => over))
    throw new Unsupported(`window functions are not allowed in ${clause}`);
  return conjuncts(condition);
}

export function bindTargets(targets: readonly Target[], environment: Environment): Output[] {
  return targets.flatMap(({ term, name }) => {
    if (term.kind === "star") return starOf(environment, term.relation);
    const expression = bindTerm(term, environment);
    for (const each of collect("call", [expression]))
      if (SET_RETURNING.test(each.name))
        environment.root.omissions.add(`The rows that ${each.name} adds in the select list are not modelled.`);
    return { name, expression: isLiteral(expression) ? castTo(expression, TEXT) : expression };
  });
}

/** It runs to its end once, as ExecPostprocessPlan() sees to. */
export function addUnreadCte(root: Root, cteName: string, query: Query): void {
  const { plan } = cheapest(root.plan(query, false));
  const name = `CTE ${cteName}`;
  root.initCosts.set(name, plan.totalCost);
  root.subPlans.set(name, { name, plan, test: "array", runs: "once" });
}

export function subPlanCall(
  root: Root,
  query: Query,
  test: SubqueryTest,
  operand?: Expression,
  operator = "=",
): Expression {
  const { settings } = root;
  const selected = query.outputs.map(({ expression }) => expression);
  if (test !== "exists" && selected.length === 0) throw new Unsupported("subquery has too few columns");
  const output = test === "exists" ? undefined : selected.length === 1 ? selected[0]! : wholeRow(query.outputs);
  const outer = outerColumnsOf(query);
  const paths = root.plan(
    test === "exists" && isSimple(query) ? { ...query, outputs: [], targets: [] } : query,
    test === "exists",
  );
  const runCost = ({ startupCost, totalCost, rows }: Plan): number =>
    startupCost + (totalCost - startupCost) * (test === "exists" ? 1 / clampRows(rows) : test === "any" ? 0.5 : 1);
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
  const name = `${isInit ? "InitPlan" : "SubPlan"} ${root.subPlans.size + 1}`;
  // One that is too large to hash is kept in a list, and half of that is searched for each row.
  const kept = outer.length === 0 && !isInit && !isHashed ? materialized(settings, plan) : plan;
  const compared = test === "any" ? settings.cpu_operator_cost * (isHashed ? 1 : plan.rows / 2) : 0;
  const cost = isHashed
    ? { startup: plan.totalCost + settings.cpu_operator_cost * plan.rows, perRow: compared }
    : { startup: 0, perRow: isInit ? 0 : runCost(kept) + compared };
  if (isInit) root.initCosts.set(name, runCost(plan));
  root.subPlans.set(name, {
    name,
    plan: kept,
    output,
    test,
    runs: isInit || isHashed ? "once" : "each",
    ...(operator !== "=" && { operator }),
  });
  const type = test === "scalar" ? output!.type : test === "array" ? arrayOf(output!.type) : BOOL;
  return {
    kind: "call",
    name: SUBPLAN,
    type,
    args: [constant(TEXT, name), ...(operand ? [operand] : []), ...outer],
    cost,
  };
}
