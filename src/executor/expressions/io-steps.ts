/**
 * The I/O that it takes to evaluate expressions on a row: running their subplans, and fetching out-of-line values. As in
 * ExecInterpExpr(), CASE, COALESCE, AND and OR evaluate only the operands that they need.
 */
import type { Tuple } from "../rows/tuple";
import { isParam, operands, type Expression, type Value } from "../../expression/expression";
import { Execution } from "../execution";
import { detoasters, valuesNeededBy } from "./detoast";
import { Evaluator } from "./evaluator";
import { walker } from "../../expression/tree";
import { lazy } from "../../common/lazy";

export type IoStep = (tuple: Tuple) => void;

/** Gives the step that runs a subplan, if evaluating its call should. */
export type SubPlanRunner = (call: Expression) => IoStep | undefined;

export function ioStepsOf(
  execution: Execution,
  expressions: readonly Expression[],
  scope: string,
  runnerOf: SubPlanRunner,
): IoStep[] {
  const subPlans = subPlanStep(execution.planRows.evaluator, expressions, scope, runnerOf);
  return [...(subPlans ? [subPlans] : []), ...detoasters(execution, expressions.flatMap(valuesNeededBy), scope)];
}

/** Undefined if no subplan is ever run. An operand whose value is not known is taken to decide nothing. */
export function subPlanStep(
  evaluator: Evaluator,
  expressions: readonly Expression[],
  scope: string,
  runnerOf: SubPlanRunner,
): IoStep | undefined {
  let evaluation = 0;
  const stepOf = walker<IoStep | undefined>((node, walk) => {
    if (isParam(node) || (node.kind === "aggregate" && !expressions.includes(node))) return undefined;
    const args = [...operands(node), ...(node.kind === "aggregate" && node.filter ? [node.filter] : [])];
    const steps = [...args.map(walk), runnerOf(node)];
    if (!steps.some(Boolean)) return undefined;
    const readers = args.map((arg) => lazy(() => evaluator.value(arg, scope)));
    const nextAfter = successor(node);
    let evaluatedIn = -1;
    return (tuple) => {
      // A node that several parents share is evaluated once.
      if (evaluatedIn === evaluation) return;
      evaluatedIn = evaluation;
      for (let at = 0; at < steps.length; at = nextAfter(at, () => readers[at]?.()?.(tuple))) steps[at]?.(tuple);
    };
  });
  const steps = expressions.flatMap((expression) => stepOf(expression) ?? []);
  if (steps.length === 0) return undefined;
  return (tuple) => {
    evaluation += 1;
    for (const step of steps) step(tuple);
  };
}

/** Which operand is evaluated after the one at a place, given its value. */
function successor(node: Expression): (at: number, value: () => Value | undefined) => number {
  if (node.kind === "and" || node.kind === "or")
    return (at, value) => (value() === (node.kind === "or") ? Infinity : at + 1);
  if (isCoalesce(node)) return (at, value) => ((value() ?? null) === null ? at + 1 : Infinity);
  if (node.kind !== "case") return (at) => at + 1;
  let isChosen = false;
  return (at, value) => {
    if (at % 2 === 1) return isChosen ? Infinity : at + 1;
    const holds = at < node.args.length - 1 ? value() : undefined;
    isChosen = holds === true;
    return holds === false || holds === null ? at + 2 : at + 1;
  };
}

function isCoalesce(node: Expression): boolean {
  return node.kind === "call" && node.name === "coalesce";
}

/** The parts of an expression that no CASE or COALESCE can spare. */
export function unconditionalParts(expression: Expression): Expression[] {
  const found: Expression[] = [];
  walker<unknown>((node, walk) => {
    found.push(node);
    if (node.kind === "aggregate" && node.filter) walk(node.filter);
    (node.kind === "case" || isCoalesce(node) ? operands(node).slice(0, 1) : operands(node)).forEach(walk);
  })(expression);
  return found;
}
