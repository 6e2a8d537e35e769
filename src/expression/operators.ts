/** Binds an operator to its operands, like transformAExpr() in parse_expr.c. That includes AND, IN, BETWEEN and IS. */
import { Unsupported } from "../common/unsupported";
import { castTo, isLiteral } from "./cast";
import { compare, distinctFrom, inList, isComparator, memberOf, nullTest } from "./comparison";
import type { Expression, Value } from "./expression";
import { resolveCall } from "./functions/resolve";
import { asCondition, factorCommonClauses, junction, negate } from "./logic";
import { call, constant, isConstant } from "./nodes";
import { arrayOf, BOOL, isUnknown, TEXT, withoutModifiers } from "../types/types";
import { arrayElements, compareValues } from "../types/values";

const TRUTH_TESTS = new Map<string, Value>([
  ["IS TRUE", true],
  ["IS FALSE", false],
  ["IS UNKNOWN", null],
]);

export function applyOperator(name: string, args: Expression[]): Expression {
  const [first, second, third] = args;
  if (name === "AND") return junction("and", args);
  if (name === "OR") return factorCommonClauses(junction("or", args));
  if (!first) return resolveCall(name, args);
  if (name === "NOT") return negate(first);
  if (name === "IN") return memberOf(first, args.slice(1));
  if (name === "IS NULL") return nullTest(first);
  const truth = TRUTH_TESTS.get(name);
  if (truth !== undefined) return call(name, BOOL, [asCondition(name, first)], (value) => value === truth);
  if (!second) return resolveCall(name, args);
  if (isComparator(name)) return compare(name, first, second);
  if (name === "IS DISTINCT FROM") return distinctFrom(first, second);
  if (name === "BETWEEN" && third) return junction("and", [compare(">=", first, second), compare("<=", first, third)]);
  const [operator = "", quantifier] = name.split(" ");
  return quantifier === undefined
    ? resolveCall(name, args)
    : bindAnyOrAll(operator, quantifier === "ALL", first, second);
}

/** `operand operator ANY (array)`, or ALL. */
function bindAnyOrAll(operator: string, all: boolean, operand: Expression, given: Expression): Expression {
  const elementType = isUnknown(operand.type) ? TEXT : withoutModifiers(operand.type);
  const array = isLiteral(given) ? castTo(given, arrayOf(elementType)) : given;
  const { element } = array.type;
  if (!element && isConstant(array)) throw new Unsupported("op ANY/ALL (array) requires array on right side");
  const isEquality = operator === (all ? "<>" : "=");
  if (element && isConstant(array)) {
    if (array.value === null) return constant(BOOL, null);
    const items = arrayElements(element, String(array.value)).map((value) => constant(element, value));
    if (!isEquality) return expandOverElements(operator, all, operand, items);
    return all ? negate(inList(operand, items)) : inList(operand, items);
  }
  if (array.kind === "call" && array.name === "array") return expandOverElements(operator, all, operand, array.args);
  const name = `${operator} ${all ? "ALL" : "ANY"}`;
  if (!element || !isEquality) return call(name, BOOL, [operand, array]);
  return call(name, BOOL, [isLiteral(operand) ? castTo(operand, element) : operand, array], (value, literal) => {
    if (value === null || literal === null) return null;
    const items = arrayElements(element, String(literal));
    if (items.some((item) => compareValues(item, value) === 0)) return !all;
    return items.includes(null) ? null : all;
  });
}

function expandOverElements(operator: string, all: boolean, operand: Expression, items: Expression[]): Expression {
  return junction(
    all ? "and" : "or",
    items.map((item) => applyOperator(operator, [operand, item])),
  );
}
