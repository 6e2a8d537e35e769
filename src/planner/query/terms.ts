/** Turns the terms of a query's syntax tree into typed expressions. A subquery among them is planned at once. */
import { bind, placeholderLabel, type Scope } from "../../expression/bind";
import { castTo, isLiteral } from "../../expression/cast";
import type { Expression } from "../../expression/expression";
import { asCondition, conjuncts } from "../../expression/logic";
import { call } from "../../expression/nodes";
import { TEXT, UNKNOWN } from "../../types/types";
import type { Target, Term } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { collect, hasAggregates } from "../../expression/lists";
import { expandStar, findColumn, wholeRow, type FunctionBody, type ParseState } from "./names";
import type { TargetEntry } from "./query";
import {
  functionCall,
  inlined,
  resolveInvocation,
  variableScope,
  type Invocation,
} from "../../expression/user-function";
import { subPlanCall } from "./subplan";
import { sessionCall } from "./session-calls";
import { isBuiltIn } from "../../expression/functions/built-in";

export function bindTerm(term: Term, pstate: ParseState): Expression {
  return bind(term, scopeAt(pstate));
}

export function scopeAt(pstate: ParseState): Scope {
  const { catalog, nowUs, timeZone, parameter, isGeneric } = pstate.glob.context;
  const variables = pstate.body && variableScope(pstate.body.variables);
  return {
    parameter: (name) => parameter?.(name),
    unbound: (name) => call(placeholderLabel(name), UNKNOWN, []),
    ...variables,
    column: (relation, name) => findColumn(pstate, relation, name) ?? variables?.column(relation, name),
    row: (relation) => wholeRow(expandStar(pstate, relation)),
    subquery: (select, test, operand, operator) =>
      subPlanCall(pstate, pstate.bindQuery(select, pstate), test, operand && bindTerm(operand, pstate), operator),
    sessionCall: (name, args) => sessionCall(name, args, pstate),
    otherCall: (name, args, argumentNames = []) => userCall(name, args, argumentNames, pstate),
    enumType: (name) => catalog.enumType(name),
    isGeneric,
    nowUs,
    timeZone,
  };
}

/** Undefined unless the user has defined a function of this name that takes these arguments. */
export function invocationOf(
  name: string,
  args: Expression[],
  argumentNames: readonly string[],
  pstate: ParseState,
): Invocation | undefined {
  const invocation = resolveInvocation(
    pstate.glob.context.catalog.userFunctions(name),
    args,
    argumentNames,
    scopeAt(pstate),
  );
  if (invocation?.called.parallelSafe === false) pstate.glob.isParallelUnsafe = true;
  return invocation;
}

function userCall(
  name: string,
  args: Expression[],
  argumentNames: readonly string[],
  pstate: ParseState,
): Expression | undefined {
  const invocation = invocationOf(name, args, argumentNames, pstate);
  if (!invocation) {
    const what = /^\w/.test(name) ? `function ${name}` : `operator ${name}`;
    if (!isBuiltIn(name))
      pstate.glob.omissions.add(`The ${what} is not known. It is taken to be stable, and to read nothing.`);
    return undefined;
  }
  const within = { ...pstate, expanding: [...pstate.expanding, name] };
  const expression = pstate.expanding.includes(name) ? undefined : inlined(invocation, scopeAt(within));
  return expression ?? callWithBody(invocation, pstate.bindBody(invocation, pstate), pstate);
}

/** A call that runs all the queries of the body, those that give its rows too. */
export function callWithBody(
  invocation: Invocation,
  { steps, returned = [] }: FunctionBody,
  pstate: ParseState,
): Expression {
  const inBody = { ...pstate, levels: [], body: { name: invocation.called.name, variables: new Map() } };
  return functionCall(invocation, [...returned.map((query) => subPlanCall(inBody, query, "array")), ...steps]);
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
    return { name, expression: isLiteral(expression) ? castTo(expression, TEXT) : expression };
  });
}
