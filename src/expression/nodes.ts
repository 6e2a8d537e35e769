/** Constructors that fold constants as they build. */
import { Unsupported } from "../common/unsupported";
import { compile } from "./evaluate";
import { operands, type Apply, type Constant, type DataType, type Expression, type Value } from "./expression";

/** An implementation whose parameter types the binder guarantees, by casting the arguments. */
export type Implementation = (...args: never[]) => Value;

/** A constant that PostgreSQL would fail to compute. */
export class ComputationError extends Unsupported {}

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
  if (!compute) return expression;
  const result = constant(expression.type, compute(0));
  const waits = isStable(expression) || operands(expression).some((arg) => isConstant(arg) && arg.unfolded);
  return waits ? { ...result, unfolded: expression } : result;
}

const READS_LOCALE = /^(to_char|concat(_ws)?|format|to_jsonb?|jsonb?_build_\w+)$/;
const READS_TIME_ZONE = /^([+-]|cast|date_trunc|date_part|extract)$/;

/** A function that depends on the session's settings is not computed at planning time. */
function isStable(node: Expression): boolean {
  if (node.kind !== "call") return false;
  const zoned = node.type.name !== "interval" && [node, ...node.args].some(({ type }) => type.name === "timestamptz");
  return READS_LOCALE.test(node.name) || (zoned && READS_TIME_ZONE.test(node.name));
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

/** In a row, a failure becomes NULL. Among constants it would pass for a condition that nothing meets, so it is thrown. */
export function computed(result: Expression, args: readonly Expression[], failure: () => string): Expression {
  if (isNull(result) && !args.some(isNull)) throw new ComputationError(failure());
  return result;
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
