/** Constructors that fold constants as they build. */
import { compile } from "./evaluate";
import { type Apply, type Constant, type DataType, type Expression, operands, type Value } from "./expression";

/** An implementation whose parameter types the binder guarantees, by casting the arguments. */
export type Implementation = (...args: never[]) => Value;

export function constant(type: DataType, value: Value): Constant {
  return { kind: "constant", type, value };
}

export function isConstant(expression: Expression): expression is Constant {
  return expression.kind === "constant";
}

export function isNull(expression: Expression): boolean {
  return isConstant(expression) && expression.value === null;
}

export function folded(expression: Expression): Expression {
  const compute = operands(expression).every(isConstant) ? compile(expression, () => undefined) : undefined;
  return compute ? constant(expression.type, compute(0)) : expression;
}

/** `apply` sees NULL arguments. */
export function call(name: string, type: DataType, args: Expression[], apply?: Apply): Expression {
  return folded({ kind: "call", type, name, args, ...(apply && { apply }) });
}

/** A call that is NULL if any argument is. */
export function strictCall(
  name: string,
  type: DataType,
  args: Expression[],
  implementation?: Implementation,
): Expression {
  if (args.some(isNull)) return constant(type, null);
  return call(name, type, args, implementation && strict(implementation as Apply, args.length));
}

function strict(apply: Apply, arity: number): Apply {
  if (arity === 1) return (a) => (a === null ? null : apply(a));
  if (arity === 2) return (a, b) => (a === null || b === null ? null : apply(a, b));
  return (...args) => (args.includes(null) ? null : apply(...args));
}

/** For patterns and array literals, which are nearly always the same from one row to the next. */
export function rememberLast<Result>(compute: (text: string) => Result): (text: string) => Result {
  let last: { text: string; result: Result } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: compute(text) };
    return last.result;
  };
}
