/**
 * Comparisons, IN and row comparisons. Types of one B-tree operator family compare without a cast, as in
 * PostgreSQL 18; any other pair is cast to the wider type, which hides a column from its index.
 */
import { Unsupported } from "../common/unsupported";
import { joinArray } from "../types/array-literal";
import { castTo, commonType, exactMomentConversion, isLiteral, widerType } from "./cast";
import { inCollationOf } from "./collation";
import type { Comparator, Constant, DataType, Expression, Written } from "./expression";
import { junction, negate } from "./logic";
import { call, constant, folded, isConstant, isNull, withCollationOf } from "./nodes";
import {
  arrayOf,
  BOOL,
  FLOAT8,
  isMoment,
  isUnknown,
  TEXT,
  typeCategory,
  typeLabel,
  withoutModifiers,
} from "../types/types";
import { compareValues, formatValue } from "../types/values";

export const COMMUTED = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

export function isComparator(name: string): name is Comparator {
  return Object.hasOwn(COMMUTED, name);
}

/** Binds a comparison. A constant goes to the right, and `flag = true` becomes `flag`. */
export function compare(operator: Comparator, left: Expression, right: Expression): Expression {
  const [a, b] = coerceOperands(operator, left, right);
  if (isNull(a) || isNull(b)) return constant(BOOL, null);
  return isConstant(a) && !isConstant(b) ? comparison(COMMUTED[operator], b, a) : comparison(operator, a, b);
}

function comparison(operator: Comparator, left: Expression, right: Expression): Expression {
  if (isConstant(right) && typeof right.value === "boolean" && (operator === "=" || operator === "<>")) {
    return right.value === (operator === "=") ? left : negate(left);
  }
  return folded({ kind: "comparison", type: BOOL, operator, args: [left, right] });
}

/** Casts the two sides so that their values can be compared directly. */
function coerceOperands(operator: string, left: Expression, right: Expression): [Expression, Expression] {
  if (isLiteral(right)) return [left, castTo(right, literalType(left.type))];
  if (isLiteral(left)) return [castTo(left, literalType(right.type)), right];
  const wider = widerType(left.type, right.type);
  if (!wider) {
    const [a, b] = [left, right].map(({ type }) => typeLabel(withoutModifiers(type)));
    throw new Unsupported(`operator does not exist: ${a!} ${operator} ${b!}`);
  }
  if (isMoment(left.type) && isMoment(right.type) && !haveSameRepresentation(left.type, right.type)) {
    if (isConstant(right)) return [left, convertMoment(right, left.type)];
    if (isConstant(left)) return [convertMoment(left, right.type), right];
    return [castTo(left, wider), castTo(right, wider)];
  }
  // Beside a real, an integer or numeric becomes the preferred double precision.
  const target = wider.name === "float4" ? FLOAT8 : withCollationOf([left, right], withoutModifiers(wider));
  const convert = (side: Expression): Expression =>
    needsCast(side.type, target) ? castTo(side, target) : inCollationOf(side, target);
  return [convert(left), convert(right)];
}

/** Whether equal moments of the two types have equal values. */
function haveSameRepresentation(a: DataType, b: DataType): boolean {
  return a.name === b.name || (a.name !== "date" && b.name !== "date" && (a.timeZone ?? b.timeZone) === undefined);
}

function literalType(other: DataType): DataType {
  return isUnknown(other) || other.name === "varchar"
    ? { ...TEXT, collation: other.collation }
    : withoutModifiers(other);
}

/** The types that share a B-tree operator family, and so compare without a cast. */
const FAMILIES = [/^(int[248]|oid)$/, /^float[48]$/, /^timestamp(tz)?$/, /^(text|varchar|name)$/];

function needsCast(from: DataType, to: DataType): boolean {
  return typeCategory(from) !== "other" && !FAMILIES.some((family) => family.test(from.name) && family.test(to.name));
}

/** The constant takes the other side's type, so that a column keeps its index. It is still printed in its own. */
function convertMoment({ type, value, unfolded }: Constant, to: DataType): Constant {
  if (typeof value !== "number") return constant(to, null);
  const converted = exactMomentConversion(type, to)(value);
  const written = { type, text: formatValue(type, value) };
  return { ...constant(withoutModifiers(to), converted), written, ...(unfolded && { unfolded }) };
}

/** IN. As in PostgreSQL, two or more constants make a list, and every other item an equality of its own. */
export function memberOf(operand: Expression, items: Expression[]): Expression {
  const constants = items.filter(isConstant);
  if (constants.length < 2)
    return junction(
      "or",
      items.map((item) => compare("=", operand, item)),
    );
  const type = commonType("IN", [operand, ...constants]);
  const others = items.filter((item) => !isConstant(item)).map((item) => compare("=", operand, item));
  return junction("or", [
    inList(
      operand,
      constants.map((item) => castTo(item, type)),
    ),
    ...others,
  ]);
}

/** = ANY over constants of one type. */
export function inList(operand: Expression, items: Expression[]): Expression {
  const pairs = items.map((item) => coerceOperands("=", operand, item));
  if (!pairs[0]) return constant(BOOL, false);
  const values = pairs.map(([, item]) => (isConstant(item) ? item.value : null));
  const written = writtenList(pairs.map(([, item]) => item).filter(isConstant));
  return folded({ kind: "in", type: BOOL, negated: false, args: [pairs[0][0]], values, written });
}

function writtenList(items: Constant[]): Written {
  const element = items[0]?.written?.type ?? items[0]?.type ?? TEXT;
  const texts = items.map(({ type, value, written }) =>
    value === null ? null : (written?.text ?? formatValue(type, value)),
  );
  return { type: arrayOf(element.name === "varchar" ? TEXT : element), text: joinArray(texts) };
}

export function compareRows(operator: Comparator, left: Expression[], right: Expression[]): Expression {
  if (left.length !== right.length) throw new Unsupported("unequal number of entries in row expressions");
  if (operator === "=" || operator === "<>" || left.length < 2) {
    return junction(
      operator === "<>" ? "or" : "and",
      left.map((field, i) => compare(operator, field, right[i]!)),
    );
  }
  if (left.every(isConstant) && !right.every(isConstant)) return compareRows(COMMUTED[operator], right, left);
  const pairs = left.map((field, i) => coerceOperands(operator, field, right[i]!));
  const args = [...pairs.map(([field]) => field), ...pairs.map(([, field]) => field)];
  return folded({ kind: "rowComparison", type: BOOL, operator, args });
}

export function nullTest(operand: Expression): Expression {
  return folded({ kind: "nullTest", type: BOOL, negated: false, args: [operand] });
}

export function distinctFrom(left: Expression, right: Expression): Expression {
  if (isNull(left) || isNull(right)) return negate(nullTest(isNull(left) ? right : left));
  return call("IS DISTINCT FROM", BOOL, coerceOperands("=", left, right), (a, b) => compareValues(a, b) !== 0);
}

export function nullIf(left: Expression, right: Expression): Expression {
  const args = coerceOperands("=", left, right);
  return call("nullif", args[0].type, args, (a, b) => (compareValues(a, b) === 0 ? null : a));
}
