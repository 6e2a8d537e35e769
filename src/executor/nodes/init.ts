/** Makes a plan ready to run, like ExecInitNode() in execProcnode.c. */
import type { Expression } from "../../expression/expression";
import type { Join, Plan } from "../../planner/plan";
import { isTableScan, ownExpressionsOf, plansIn, scopeOf, subPlanName } from "../../planner/plan-walk";
import type { Execution } from "../execution";
import { PlanRows } from "../rows/plan-rows";
import { aggregator } from "../rows/groups";
import { RowSetCache } from "../rows/row-set-cache";
import { detoasters } from "../expressions/detoast";
import { ExpressionIoNode, InputIoNode } from "./expression-io";
import { isRank } from "./materialize/window-agg";
import type { Node } from "./node";
import type { InitContext } from "./operator";
import { operatorOf } from "./operators";
import { SubPlanState, subPlanValue } from "./subplan";
import { isStored } from "../expressions/stored";
import { subexpressions } from "../../expression/tree";
import { ioStepsOf, subPlanStep, unconditionalParts, type IoStep, type SubPlanRunner } from "../expressions/io-steps";

/** The rows of every node of a plan. They do not depend on settings or caches, so several runs can share them. */
export function planRowsOf(root: Plan, cache = new RowSetCache()): PlanRows {
  return new PlanRows(root, cache, {
    rowsOf: (plan, planRows) => planRows.cached(operatorOf(plan).rows, plan),
    valueOf(part, scope, planRows) {
      const { evaluator } = planRows;
      const subPlan = planRows.subPlanOf(part);
      if (subPlan) return subPlanValue(subPlan, part, scope, planRows);
      const isKnown = isRank(part) || aggregator(evaluator, part, scope) || isStored(part, scope, evaluator);
      return isKnown ? evaluator.slotValue(part) : undefined;
    },
  });
}

export function initNode(execution: Execution, plan: Plan): Node {
  const expressions = plansIn(plan).flatMap(ownExpressionsOf);
  const [all, unconditional] = [subexpressions, unconditionalParts].map(
    (partsOf) => new Set(expressions.flatMap(partsOf).flatMap((part) => subPlanName(part) ?? [])),
  ) as [Set<string>, Set<string>];
  const isLazy = (name: string): boolean => all.has(name) && !unconditional.has(name);
  return init(plan, { execution, cteStores: new Map(), initPlans: new Map(), isLazy });
}

interface QueryState extends Omit<InitContext, "inputs"> {
  /** The subplans that run once, by name. Any node below the one that has them may be the first to need their value. */
  initPlans: Map<string, SubPlanState>;
  /** Whether a subplan stands only where a CASE or a COALESCE may spare it. Any other that runs once does so at the start. */
  isLazy: (name: string) => boolean;
}

/** Fetches the out-of-line values of the select list for the client. Undefined if there are none. */
export function senderOf(execution: Execution, plan: Plan, node: Node): Node | undefined {
  const columns = (plan.computes ?? []).filter((target) => target.kind === "column");
  const steps = plan.type === "ModifyTable" ? [] : detoasters(execution, columns, scopeOf(plan));
  return steps.length > 0 ? new ExpressionIoNode(execution, plan, node, { inputPlan: plan, steps }) : undefined;
}

/** No operator deals with expressions that need I/O. They are taken out of its plan, and given to a node above it. */
function init(plan: Plan, query: QueryState): Node {
  const { execution, initPlans, isLazy } = query;
  const { planRows } = execution;
  const operator = operatorOf(plan);
  const subPlans = (plan.subPlans ?? []).map(
    (subPlan) => new SubPlanState(subPlan, init(subPlan.plan, query), execution),
  );
  for (const state of subPlans) if (state.subPlan.runs === "once") initPlans.set(state.subPlan.name, state);
  const runnerOf: SubPlanRunner = (call) => {
    const name = subPlanName(call) ?? "";
    const state = subPlans.find(({ subPlan }) => subPlan.name === name) ?? initPlans.get(name);
    if (!state || (state.subPlan.runs === "once" && !isLazy(name))) return undefined;
    return state.runner(planRows.evaluator.value(call, scopeOf(plan)));
  };
  const stepsFor = (expressions: readonly Expression[]): IoStep[] =>
    ioStepsOf(execution, expressions, scopeOf(plan), runnerOf);

  const qual = qualOf(plan);
  const conditions = qual
    .map((condition) => ({ condition, steps: stepsFor([condition]) }))
    .filter(
      ({ condition, steps }) => steps.length > 0 || (isTableScan(plan) && planRows.needsSubPlan(plan, condition)),
    );
  const withoutIo = qual.filter((each) => !conditions.some(({ condition }) => condition === each));
  const inputPlan = conditions.length === 0 ? plan : withQual(plan, withoutIo);

  const onInput = operator.inputExpressions?.(plan) ?? [];
  const inputSteps = stepsFor(onInput);
  const initInput = (input: Plan): Node => {
    const node = init(input, query);
    if (inputSteps.length === 0) return node;
    return new InputIoNode(execution, input, node, { inputPlan: input, steps: inputSteps, subPlans });
  };
  const node = operator.init(inputPlan, { ...query, inputs: (...plans) => plans.map(initInput) });

  const onOutput = outputExpressionsOf(plan);
  const steps = stepsFor(onOutput);
  const atStart = [
    ...subPlans.flatMap((state) =>
      state.subPlan.runs === "once" && !isLazy(state.subPlan.name) ? state.runner() : [],
    ),
    ...[subPlanStep(planRows.evaluator, startExpressionsOf(plan), scopeOf(plan), runnerOf) ?? []].flat(),
  ];
  if (subPlans.length + conditions.length + steps.length + atStart.length === 0 && !planRows.oneTimeFilterOf(plan))
    return node;
  return new ExpressionIoNode(execution, plan, node, { inputPlan, atStart, conditions, steps, subPlans });
}

/** The conditions that decide whether the node returns a row. In an inner join the Join Filter is just such. */
function qualOf(plan: Plan): Expression[] {
  if ("having" in plan) return plan.having;
  if (isInnerJoin(plan)) return [...plan.joinFilter, ...plan.filter];
  return "filter" in plan ? plan.filter : [];
}

function withQual(plan: Plan, qual: Expression[]): Plan {
  if (!isInnerJoin(plan)) return { ...plan, ["having" in plan ? "having" : "filter"]: qual };
  const kept = (conditions: readonly Expression[]): Expression[] => conditions.filter((each) => qual.includes(each));
  return { ...plan, joinFilter: kept(plan.joinFilter), filter: kept(plan.filter) };
}

function isInnerJoin(plan: Plan): plan is Join & { joinType: "Inner" } {
  return "joinType" in plan && plan.joinType === "Inner";
}

/** A join's keys, and the Join Filter of any but an inner join, are charged only for the rows that it returns. */
function outputExpressionsOf(plan: Plan): Expression[] {
  return [
    ...(plan.computes ?? []).filter(({ kind }) => kind !== "aggregate"),
    ...("joinFilter" in plan ? plan.keys.map(({ clause }) => clause) : []),
    ...("joinFilter" in plan && !isInnerJoin(plan) ? plan.joinFilter : []),
  ];
}

/** What is evaluated once for each loop: the one-time filter, the keys of a search, and a function in FROM. */
function startExpressionsOf(plan: Plan): Expression[] {
  return [
    ...(plan.oneTimeFilter ?? []),
    ...("modifies" in plan ? plan.modifies.statementTriggers : []),
    ...("scanKeys" in plan ? plan.scanKeys.map(({ clause }) => clause) : []),
    ...("recheck" in plan ? plan.recheck : []),
    ...("calls" in plan ? (plan.calls ?? []).map(({ call }) => call) : []),
  ];
}
