/** Functions in FROM: addRangeTableEntryForFunction in parse_relation.c, and inline_set_returning_function in clauses.c. */
import type { From } from "../../sql/syntax";
import type { ColumnReference, DataType, Expression } from "../../expression/expression";
import type { FromItem, Namespace, ParseState } from "./names";
import { bindTerm, callWithBody, invocationOf } from "./terms";
import {
  functionCall,
  isInlinable,
  parametersOf,
  type Invocation,
  type UserFunction,
} from "../../expression/user-function";
import { isVolatile, subexpressions } from "../../expression/tree";
import { subPlanName } from "../plan-walk";
import { appendRange, definedBy, namesOfQuery, subqueryRange, wholeItem } from "./range";
import { fromList, plainQuery, type Query } from "./query";
import { INT8, isUnknown, resolveType, TEXT } from "../../types/types";
import { constant } from "../../expression/nodes";
import { expectedRows } from "../../data/layout/sets";
import { PlannerGlobal } from "../planner-global";
import { setFunctionOf } from "../../expression/functions/sets";
import { isBuiltIn } from "../../expression/functions/built-in";

type FunctionItem = Extract<From, { kind: "function" }>;

interface Field {
  name: string;
  type: DataType;
}

export function bindFunctions(from: FunctionItem, pstate: ParseState): FromItem {
  const [only, another] = from.calls;
  const isPlainCall = only?.kind === "function" && !another && !from.ordinality;
  const isUsers = isPlainCall && pstate.glob.context.catalog.userFunctions(only.name).some((each) => each.returnsSet);
  const invocation = isUsers
    ? invocationOf(
        only.name,
        only.args.map((arg) => bindTerm(arg, pstate)),
        only.argumentNames ?? [],
        pstate,
      )
    : undefined;
  if (invocation) return inlinedQuery(invocation, from, pstate) ?? scanOfBody(invocation, from, pstate);
  return scanOfCalls(
    from.calls.map((call) => bindTerm(call, pstate)),
    from,
    pstate,
  );
}

/** An SQL function that is one SELECT, and neither volatile nor strict, is planned as a subquery. */
function inlinedQuery(invocation: Invocation, from: FunctionItem, pstate: ParseState): FromItem | undefined {
  const { called, args } = invocation;
  const { name, volatility, strict, body } = called;
  const step = isInlinable(called) && volatility !== "volatile" && !strict ? body![0] : undefined;
  if (step?.kind !== "returnQuery" || step.statement.kind !== "select" || pstate.expanding.includes(name))
    return undefined;
  if (args.some(isVolatile) || args.flatMap(subexpressions).some((part) => subPlanName(part) !== undefined))
    return undefined;
  const inBody = {
    ...pstate,
    levels: [],
    ctes: [],
    expanding: [...pstate.expanding, name],
    body: { name, variables: parametersOf(invocation) },
  };
  return subqueryRange(
    asReturned(pstate.bindQuery(step.statement.select, inBody), called, from),
    from.alias,
    pstate.glob,
  );
}

/** The rows of a body's queries are known, unless it makes some in a loop. */
function scanOfBody(invocation: Invocation, from: FunctionItem, pstate: ParseState): FromItem {
  const { glob } = pstate;
  const { steps, returned = [], hasOtherRows } = pstate.bindBody(invocation, pstate);
  const [first] = returned;
  if (!first || hasOtherRows) return scanOfCalls([callWithBody(invocation, { steps, returned }, pstate)], from, pstate);
  const query = asReturned(
    returned.length > 1 ? wholeItem(appendRange(returned, glob)) : first,
    invocation.called,
    from,
  );
  const alias = glob.newAlias(from.alias);
  const calls = [{ call: functionCall(invocation, steps), names: [] }];
  return { tree: { kind: "subquery", alias, query, calls }, names: definedBy(query, from.alias, alias, glob) };
}

/** The query, with the function's names for its columns. */
function asReturned(query: Query, { columns }: UserFunction, { alias }: FunctionItem): Query {
  const nameAt = (at: number): string | undefined =>
    columns.length + query.outputs.length > 1 ? columns[at]?.name : alias;
  return {
    ...query,
    outputs: query.outputs.map(({ name, expression }, at) => ({ name: nameAt(at) ?? name, expression })),
  };
}

/** A Function Scan. With several functions, it has as many rows as the longest. */
function scanOfCalls(bound: Expression[], from: FunctionItem, { glob }: ParseState): FromItem {
  const alias = glob.newAlias(from.alias);
  const fields = bound.map((call) => fieldsOf(call, from, glob));
  const all = [...fields.flat(), ...(from.ordinality ? [{ name: "ordinality", type: INT8 }] : [])];
  const names = namesOfQuery(
    from.alias,
    alias,
    plainQuery(
      fromList([]),
      all.map(({ name, type }, at) => ({ name: from.columnAliases[at] ?? name, expression: constant(type, null) })),
    ),
  );
  const unused = columnNames(names);
  const calls = bound.map((call, at) => ({ call, names: unused.splice(0, fields[at]!.length) }));
  const list = {
    type: "Function Scan",
    listRows: Math.max(...bound.map(expectedRows)),
    values: new Map(),
    calls,
    ordinality: unused[0],
  } as const;
  // The alias of a function with one column names that column too, even one that has a name of its own.
  const [source] = names.sources;
  const [single] = fields.flat().length === 1 && from.columnAliases.length === 0 ? names.outputs : [];
  const hidden = single ? [{ ...single, name: from.alias }] : [];
  return { tree: { kind: "list", alias, args: bound, list }, names: { ...names, sources: [{ ...source!, hidden }] } };
}

function columnNames({ outputs }: Namespace): string[] {
  return outputs.map(({ expression }) => (expression as ColumnReference).name);
}

function fieldsOf(
  call: Expression,
  { alias, columnAliases, columnTypes, calls }: FunctionItem,
  { context: { catalog } }: PlannerGlobal,
): Field[] {
  if (columnTypes)
    return columnTypes.map((type, at) => ({
      name: columnAliases[at]!,
      type: resolveType(type, (name) => catalog.enumType(name)),
    }));
  const name = call.kind === "call" ? call.name : alias;
  const declared = catalog.userFunctions(name)[0]?.columns ?? [];
  if (declared.length > 0) return [...declared];
  const own = setFunctionOf(call)?.columns;
  if (own) return own.map((column) => ({ name: column, type: column === "key" ? TEXT : call.type }));
  // A function that is not known has as many columns as it is given names.
  const count = isUnknown(call.type) && calls.length === 1 && !isBuiltIn(name) ? Math.max(1, columnAliases.length) : 1;
  return Array.from({ length: count }, () => ({ name: calls.length > 1 ? name : alias, type: call.type }));
}
