/** Builds expression nodes, and folds those whose operands are all constants, like evaluate_function() in clauses.c. */
import { readsTimeZone, walker, withOperands } from "./tree";
import { textMarker, textOrder } from "../types/collation";
import { isMarked, unmarked } from "../types/marked";
import { typeCategory } from "../types/types";
import { Unsupported } from "../common/unsupported";
import { compile } from "./evaluate";
import {
  operands,
  type Apply,
  type Call,
  type Constant,
  type DataType,
  type Expression,
  type Value,
} from "./expression";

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

/** A constant, if the operands are all constants and the node can be computed. Otherwise the node itself. */
export function folded(expression: Expression): Expression {
  const compute = operands(expression).every(isConstant) ? compile(expression, () => undefined) : undefined;
  if (!compute) return expression;
  const result = constant(expression.type, compute(0));
  const isLeftToExecutor = isStable(expression) || operands(expression).some((arg) => isConstant(arg) && arg.unfolded);
  return isLeftToExecutor ? { ...result, unfolded: expression } : result;
}

const READS_LOCALE = /^(to_char|concat(_ws)?|format|to_jsonb?|jsonb?_build_\w+)$/;

/** A stable function depends on the session's settings, so PostgreSQL does not compute it at planning time. */
function isStable(node: Expression): boolean {
  return node.kind === "call" && (READS_LOCALE.test(node.name) || readsTimeZone(node));
}

/** `apply` sees NULL arguments. */
export function call(name: string, type: DataType, args: Expression[], apply?: Apply): Expression {
  return folded({ kind: "call", type, name, args, ...(apply && { apply }) });
}

/** A value that the executor knows and the planner does not, such as a generic plan's `$1`. It is never folded. */
export function runTimeConstant(name: string, { type, value }: Constant): Call {
  return { kind: "call", type, name, args: [], apply: () => value };
}

export function isRunTimeConstant(expression: Expression): expression is Call & { apply: Apply } {
  return expression.kind === "call" && expression.args.length === 0 && expression.apply !== undefined;
}

/** The expression as the executor sees it: with the values of its run-time constants, folded. */
export function withRunTimeConstants(expression: Expression): Expression {
  return walker<Expression>((node, walk) => {
    if (isRunTimeConstant(node)) return { ...constant(node.type, node.apply()), unfolded: node };
    const result = withOperands(node, operands(node).map(walk));
    return result === node || (result.kind === "call" && result.definition) ? result : folded(result);
  })(expression);
}

/** A call that is NULL if any argument is. */
export function strictCall(
  name: string,
  type: DataType,
  args: Expression[],
  implementation?: Implementation,
): Expression {
  if (args.some(isNull)) return constant(type, null);
  const collated = withCollationOf(args, type);
  const apply = implementation && onPlainText(implementation as Apply, args, collated);
  return call(name, collated, args, apply && strict(apply, args.length));
}

/** As in assign_collations_walker(), a text result has the collation of any argument that has one. */
export function withCollationOf(args: readonly Expression[], type: DataType): DataType {
  const collation = type.collation ?? args.find((arg) => arg.type.collation !== undefined)?.type.collation;
  return collation !== type.collation && typeCategory(type) === "text" ? { ...type, collation } : type;
}

/** Functions work on plain text. This takes the marks of collations off their arguments, and marks their result. */
export function onPlainText(apply: Apply, args: readonly Expression[], result: DataType): Apply {
  const isText = (type: DataType): boolean => typeCategory(type) === "text";
  const hasMark = (type: DataType): boolean => isText(type) && textOrder(type) !== undefined;
  if (!hasMark(result) && !args.some(({ type }) => hasMark(type))) return apply;
  const [texts, mark] = [args.map(({ type }) => isText(type)), textMarker(result)];
  return (...values) => {
    const value = apply(...values.map((each, at) => (texts[at] && isMarked(each) ? unmarked(each) : each)));
    return typeof value === "string" && !isMarked(value) ? mark(value) : value;
  };
}

/** Implementations return NULL for an error. If folding gave NULL from arguments that are not, this throws the error. */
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
