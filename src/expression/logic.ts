/** AND, OR, NOT and CASE, simplified as by PostgreSQL 18's eval_const_expressions and negate_clause. */
import { Unsupported } from "../common/unsupported";
import { castTo, commonType, isLiteral } from "./cast";
import type { Expression, Value } from "./expression";
import { call, constant, folded, isConstant } from "./nodes";
import { expressionKey, isVolatile } from "./tree";
import { BOOL, typeCategory, typeLabel, UNKNOWN } from "../types/types";

export const OPPOSITES = { "=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<" } as const;

const OPPOSITE_CALLS = new Map(
  (
    [
      ["~~", "!~~"],
      ["~~*", "!~~*"],
      ["~", "!~"],
      ["~*", "!~*"],
      ["IS TRUE", "IS NOT TRUE"],
      ["IS FALSE", "IS NOT FALSE"],
      ["IS UNKNOWN", "IS NOT UNKNOWN"],
    ] as const
  ).flatMap(([a, b]): [string, string][] => [
    [a, b],
    [b, a],
  ]),
);

/** The conditions that are joined by AND, like make_ands_implicit(). TRUE gives none. */
export function conjuncts(expression: Expression): Expression[] {
  if (expression.kind === "and") return expression.args.flatMap(conjuncts);
  return isConstant(expression) && expression.value === true ? [] : [expression];
}

export function asCondition(construct: string, expression: Expression): Expression {
  if (isLiteral(expression)) return castTo(expression, BOOL);
  const category = typeCategory(expression.type);
  if (category === "boolean" || category === "other") return expression;
  throw new Unsupported(`argument of ${construct} must be type boolean, not type ${typeLabel(expression.type)}`);
}

/** An AND or an OR, flattened, with its constant operands folded. */
export function junction(kind: "and" | "or", conditions: Expression[]): Expression {
  const decisive = kind === "or";
  const args = conditions
    .map((condition) => asCondition(kind.toUpperCase(), condition))
    .flatMap((condition) => (condition.kind === kind ? condition.args : [condition]))
    .filter((condition) => !isConstant(condition) || condition.value !== !decisive);
  if (args.some((arg) => isConstant(arg) && arg.value === decisive)) return constant(BOOL, decisive);
  return args.length === 1 ? args[0]! : folded({ kind, type: BOOL, args });
}

/** (A AND B) OR (A AND C) becomes A AND (B OR C), as in find_duplicate_ors, so that an index can serve A. */
export function factorCommonClauses(condition: Expression): Expression {
  if (condition.kind !== "or" || isVolatile(condition)) return condition;
  const arms = condition.args.map(conjuncts);
  const keys = arms.map((arm) => new Set(arm.map(expressionKey)));
  const isShared = (part: Expression): boolean => keys.every((arm) => arm.has(expressionKey(part)));
  const shared = arms[0]!.filter(isShared);
  if (shared.length === 0) return condition;
  const rests = arms.map((arm) =>
    junction(
      "and",
      arm.filter((part) => !isShared(part)),
    ),
  );
  return junction("and", [...shared, junction("or", rests)]);
}

export function negate(condition: Expression): Expression {
  switch (condition.kind) {
    case "not":
      return condition.args[0]!;
    case "and":
    case "or":
      return junction(condition.kind === "and" ? "or" : "and", condition.args.map(negate));
    case "comparison":
      return { ...condition, operator: OPPOSITES[condition.operator] };
    case "in":
    case "nullTest":
      return { ...condition, negated: !condition.negated };
    case "call": {
      const name = OPPOSITE_CALLS.get(condition.name);
      const { apply } = condition;
      if (name === undefined) break;
      return { ...condition, name, ...(apply && { apply: (a, b) => not(apply(a, b)) }) };
    }
    default:
      break;
  }
  return folded({ kind: "not", type: BOOL, args: [asCondition("NOT", condition)] });
}

function not(value: Value): Value {
  return value === null ? null : !value;
}

export function caseOf(
  branches: { when: Expression; then: Expression }[],
  otherwise: Expression = constant(UNKNOWN, null),
): Expression {
  const type = commonType("CASE", [otherwise, ...branches.map(({ then }) => then)]);
  const args: Expression[] = [];
  let last = otherwise;
  for (const { when, then } of branches) {
    const condition = asCondition("CASE/WHEN", when);
    if (!isConstant(condition)) {
      args.push(condition, castTo(then, type));
    } else if (condition.value === true) {
      last = then;
      break;
    }
  }
  return args.length === 0 ? castTo(last, type) : { kind: "case", type, args: [...args, castTo(last, type)] };
}

/** `CASE random(1, 3) WHEN …` draws once, so it is a function of the tested value and not a chain of comparisons. */
export function caseOver(
  tested: Expression,
  branches: { when: Expression; then: Expression }[],
  otherwise: Expression,
): Expression {
  const compared = commonType("CASE/WHEN", [tested, ...branches.map(({ when }) => when)]);
  const type = commonType("CASE", [otherwise, ...branches.map(({ then }) => then)]);
  const pairs = branches.flatMap(({ when, then }) => [castTo(when, compared), castTo(then, type)]);
  return call("case", type, [castTo(tested, compared), ...pairs, castTo(otherwise, type)], (value, ...rest) => {
    const match = value === null ? -1 : rest.findIndex((when, i) => i % 2 === 0 && i < pairs.length && when === value);
    return rest[match < 0 ? pairs.length : match + 1] ?? null;
  });
}

/** The calls that can return a value when an argument is NULL. */
const NOT_STRICT = /^(coalesce|nullif|greatest|least|concat|concat_ws|array|row|format|IS .*)$/;

/** Whether the node is NULL whenever one of its operands is. */
export function isStrict(node: Expression): boolean {
  if (node.kind === "call") return !NOT_STRICT.test(node.name) && !node.definition;
  return !["and", "or", "case", "nullTest", "rowComparison", "aggregate"].includes(node.kind);
}
