/** The expressions that stand for the statements and variables of a function's body. */
import { isParam, type DataType, type Expression } from "../../expression/expression";
import { constant, isConstant } from "../../expression/nodes";
import type { BodyVariables } from "../../expression/user-function";
import { BOOL } from "../../types/types";
import type { ParseState } from "./names";
import type { Query } from "./query";
import { subPlanCall } from "./subplan";

/** The subplan for a statement whose rows are not kept. */
export function runWhole(query: Query, pstate: ParseState): Expression {
  const outputs = query.outputs.length > 0 ? query.outputs : [{ name: "done", expression: constant(BOOL, true) }];
  return subPlanCall(pstate, { ...query, outputs }, "array");
}

export function assigned(variables: BodyVariables, values: readonly [string, Expression][]): BodyVariables {
  return new Map([...variables, ...values.map(([name, value]) => [name, asVariable(name, value)] as const)]);
}

/** A variable is read, and not computed again. A custom plan sees its value if that is a constant. */
export function asVariable(name: string, value: Expression): Expression {
  if (isConstant(value)) return { ...value, unfolded: undefined };
  if (value.kind === "column" || isParam(value)) return value;
  return {
    kind: "call",
    name: name.startsWith("$") ? name : `$${name}`,
    type: value.type,
    args: [value],
    apply: (same) => same,
  };
}

export function unknown(type: DataType): Expression {
  return { kind: "call", name: "$unknown", type, args: [] };
}

/** Evaluates the steps in turn, and then gives the result. */
export function sequence(steps: Expression[], result: Expression): Expression {
  const definition = { arity: 0, cost: 0, volatile: false, leakproof: true };
  return { kind: "call", name: "BEGIN", type: result.type, args: [...steps, result], definition };
}

export function choice(condition: Expression, then: Expression, otherwise: Expression): Expression {
  return { kind: "case", type: then.type, args: [condition, then, otherwise] };
}
