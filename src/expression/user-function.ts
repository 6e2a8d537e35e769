/** Calls of the functions that a user has defined: func_get_detail() in parse_func.c, and inline_function() in clauses.c. */
import type { Step } from "../sql/syntax";
import type { CreateFunction, FunctionProperties, Term } from "../sql/syntax";
import { operands, type Call, type Constant, type DataType, type Expression } from "./expression";
import { bind, placeholderLabel, type Scope } from "./bind";
import { castTo, isLiteral, promotionSteps } from "./cast";
import { UNKNOWN, withoutModifiers } from "../types/types";
import { call, constant, isConstant, isNull } from "./nodes";
import { attempt, Unsupported } from "../common/unsupported";
import { hasAggregates } from "./lists";
import { isVolatile, rewrite, subexpressions } from "./tree";
import { isStrict } from "./logic";

/** A row of pg_proc. */
export interface UserFunction
  extends FunctionProperties, Pick<CreateFunction, "name" | "language" | "returnsSet" | "body"> {
  parameters: { name?: string; type: DataType; default?: Term }[];
  type: DataType;
  /** The columns that it gives in FROM, if it returns rows of a table or has OUT parameters. */
  columns: readonly { name: string; type: DataType }[];
  /** Its body names a table, or calls a function that does. */
  usesTables: boolean;
}

/** A function with a value for each of its parameters. */
export interface Invocation {
  called: UserFunction;
  args: Expression[];
}

/** The parameters and variables of a body by name: "$1", "total", "row.id". */
export type BodyVariables = ReadonlyMap<string, Expression>;

/** Of the overloads that take these arguments, the one whose types fit best. */
export function resolveInvocation(
  overloads: readonly UserFunction[],
  given: readonly Expression[],
  argumentNames: readonly string[],
  scope: Scope,
): Invocation | undefined {
  const positional = given.length - argumentNames.length;
  const candidates = overloads.flatMap((called) => {
    const args = called.parameters.map(({ name, default: initial }, at) => {
      const named = argumentNames.indexOf(name ?? "");
      if (at < positional || named >= 0) return given[at < positional ? at : positional + named];
      return initial && bind(initial, scope);
    });
    return given.length <= args.length && args.every((arg) => arg !== undefined) ? [{ called, args }] : [];
  });
  const misfit = ({ called, args }: Invocation): number =>
    args.reduce((sum, { type }, at) => sum + (promotionSteps(type, called.parameters[at]!.type) ?? MISFIT), 0);
  const [best] = candidates.sort((a, b) => misfit(a) - misfit(b));
  return best && { ...best, args: best.args.map((arg, at) => asParameter(arg, best.called.parameters[at]!.type)) };
}

/** More than any implicit cast. */
const MISFIT = 100;

function asParameter(arg: Expression, type: DataType): Expression {
  return isLiteral(arg) || promotionSteps(arg.type, type) ? castTo(arg, withoutModifiers(type)) : arg;
}

export function parametersOf({ called, args }: Invocation): BodyVariables {
  return new Map(
    called.parameters.flatMap(({ name }, at) =>
      [`$${at + 1}`, ...(name === undefined ? [] : [name, `${called.name}.${name}`])].map((key) => [key, args[at]!]),
    ),
  );
}

/** The part of a Scope that finds a body's variables. */
export function variableScope(variables: BodyVariables): Pick<Scope, "column" | "parameter" | "unbound"> {
  return {
    column: (record, name) => variables.get(record === undefined ? name : `${record}.${name}`),
    parameter: () => undefined,
    unbound: (name) => variables.get(name) ?? call(placeholderLabel(name), UNKNOWN, []),
  };
}

/** An SQL function that only returns an expression is replaced by it, if that cannot change the result. */
export function inlined(invocation: Invocation, scope: Scope): Expression | undefined {
  const { called, args } = invocation;
  const body = isInlinable(called) ? returnedExpression(invocation, scope) : undefined;
  if (!body) return undefined;
  const own = rewrite(body, (part) => (args.includes(part) ? constant(part.type, null) : undefined));
  const parts = subexpressions(own);
  const isStable = parts.some((part) => part.kind === "constant" && part.unfolded);
  if (isVolatile(own) ? called.volatility !== "volatile" : isStable && called.volatility === "immutable")
    return undefined;
  if (called.strict && !parts.every(isStrict)) return undefined;
  const usesOf = (arg: Expression): number =>
    subexpressions(body)
      .flatMap(operands)
      .filter((part) => part === arg).length;
  return args.some((arg) => isVolatile(arg) && usesOf(arg) > 1) ? undefined : body;
}

export function isInlinable({ language, securityDefiner, hasSettings, body }: UserFunction): boolean {
  return language === "sql" && !securityDefiner && !hasSettings && body?.length === 1;
}

/** Undefined unless the body does nothing but return an expression that has no subquery. */
function returnedExpression(invocation: Invocation, scope: Scope): Expression | undefined {
  const { body, returnsSet, type } = invocation.called;
  const term = body && !returnsSet ? returnedTerm(body) : undefined;
  const inner = { ...scope, ...variableScope(parametersOf(invocation)), subquery: undefined, isGeneric: false };
  const result = term && attempt(() => castTo(bind(term, inner), type));
  return !result || result instanceof Unsupported || hasAggregates(result) ? undefined : result;
}

/** Of `RETURN x` or `SELECT x`. */
function returnedTerm([step]: readonly Step[]): Term | undefined {
  if (step?.kind === "block") return returnedTerm(step.body);
  if (step?.kind === "return") return step.term;
  const select = step?.kind === "returnQuery" && step.statement.kind === "select" ? step.statement.select : undefined;
  if (select?.targets.length !== 1 || select.from.length + select.with.length > 0) return undefined;
  return (select.where ?? select.limit ?? select.offset ?? select.having) ? undefined : select.targets[0]!.term;
}

/** A call that is not inlined. `body` is what it evaluates, and last its result. It is empty where that is not known. */
export function functionCall({ called, args }: Invocation, body: readonly Expression[] = []): Expression {
  const { name, type, cost, volatility, leakproof, returnsSet, rows, strict } = called;
  if (strict && !returnsSet && args.some(isNull)) return constant(type, null);
  const definition = {
    arity: args.length,
    cost,
    volatile: volatility === "volatile",
    leakproof,
    ...(returnsSet && { setRows: rows }),
  };
  const node: Call = { kind: "call", name, type, args: [...args, ...body], definition };
  const result = body.at(-1);
  if (!result || returnsSet || definition.volatile || ![...args, ...body].every(isConstant)) return node;
  // The planner runs a stable function to estimate with its value, and the executor then runs it again.
  return { ...(result as Constant), unfolded: volatility === "stable" ? node : undefined };
}

/** For the keys of an index, which must equal the calls in a query. */
export function withUserFunctions(scope: Scope, find: (name: string) => UserFunction[], calling: string[] = []): Scope {
  const otherCall: Scope["otherCall"] = (name, args, argumentNames = []) => {
    const invocation = resolveInvocation(find(name), args, argumentNames, scope);
    if (!invocation || calling.includes(name)) return undefined;
    const within = withUserFunctions(scope, find, [...calling, name]);
    return (
      inlined(invocation, within) ?? functionCall(invocation, [returnedExpression(invocation, within) ?? []].flat())
    );
  };
  return { ...scope, otherCall };
}
