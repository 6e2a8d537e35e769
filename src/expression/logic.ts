/** AND, OR, NOT and CASE, simplified as by PostgreSQL 18's eval_const_expressions and negate_clause. */
import { Unsupported } from "../sql/unsupported";
import { castTo, commonType, isLiteral } from "./cast";
import type { Expression, Value } from "./expression";
import { constant, folded, isConstant } from "./nodes";
import { BOOL, typeCategory, typeLabel, UNKNOWN } from "./types";

const OPPOSITES = { "=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<" } as const;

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

export function junction(kind: "and" | "or", conditions: Expression[]): Expression {
  const decisive = kind === "or";
  const args = conditions
    .map((condition) => asCondition(kind.toUpperCase(), condition))
    .flatMap((condition) => (condition.kind === kind ? condition.args : [condition]))
    .filter((condition) => !isConstant(condition) || condition.value !== !decisive);
  if (args.some((arg) => isConstant(arg) && arg.value === decisive)) return constant(BOOL, decisive);
  return args.length === 1 ? args[0]! : folded({ kind, type: BOOL, args });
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
