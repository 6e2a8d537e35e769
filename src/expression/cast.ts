/** Casts, and the choice of one type for several expressions, after PostgreSQL 18's parse_coerce.c. */
import { Unsupported } from "../common/unsupported";
import { DAY_US, roundFraction, timeOfDayUs } from "../types/datetime";
import type { Apply, Call, Constant, DataType, Expression, Value } from "./expression";
import { formatInterval, readInterval } from "../types/families/interval";
import { fitsInteger } from "../types/families/integer";
import { fitNumeric, roundNumeric } from "../types/families/numeric";
import { fromDouble, fromInteger, toDouble } from "../types/decimal";
import { unmarked } from "../types/marked";
import { sessionZone } from "../types/time-zone";
import { inCollationOf } from "./collation";
import {
  call,
  computed,
  constant,
  isConstant,
  isRunTimeConstant,
  runTimeConstant,
  strictCall,
  withCollationOf,
  type Implementation,
} from "./nodes";
import { roundHalfEven } from "../types/numbers";
import {
  inTimeZone,
  isMoment,
  isNumber,
  isUnknown,
  TEXT,
  typeCategory,
  typeLabel,
  UNKNOWN,
  withoutModifiers,
} from "../types/types";
import { arrayElements, formatArray, formatValue, parseValue, readValue } from "../types/values";

/** The implicit casts of pg_cast: in each list, a type is cast to those on its right. */
const IMPLICIT_CASTS = [
  ["int2", "int4", "int8", "oid", "numeric", "float4", "float8"],
  ["date", "timestamp", "timestamptz"],
  ["varchar", "bpchar", "name", "text"],
  ["citext", "text"],
];

/** How many places along its list an implicit cast goes, if there is one. */
export function promotionSteps(from: DataType, to: DataType): number | undefined {
  if (from.name === to.name) return 0;
  const chain = IMPLICIT_CASTS.find((names) => names.includes(from.name)) ?? [];
  const steps = chain.indexOf(to.name) - chain.indexOf(from.name);
  return steps > 0 ? steps : undefined;
}

/** A quoted string or NULL, which takes its type from its surroundings. */
export function isLiteral(expression: Expression): boolean {
  return (isConstant(expression) || isRunTimeConstant(expression)) && isUnknown(expression.type);
}

/**
 * select_common_type(): the type to which all of these are cast. `construct` names the place for the error: CASE,
 * COALESCE.
 */
export function commonType(construct: string, expressions: readonly Expression[]): DataType {
  const types = expressions.map(({ type }) => type).filter((type) => !isUnknown(type));
  if (types.length === 0) return expressions.every(isLiteral) ? TEXT : UNKNOWN;
  const widest = types.reduce((a, b) => {
    const wider = widerType(a, b);
    if (!wider) throw new Unsupported(`${construct} types ${typeLabel(a)} and ${typeLabel(b)} cannot be matched`);
    return wider;
  });
  return withCollationOf(expressions, withoutModifiers(widest));
}

/**
 * Of two types, the one to which the other is cast implicitly. A type that is not modelled may be a domain over the
 * other, so it is accepted.
 */
export function widerType(a: DataType, b: DataType): DataType | undefined {
  if (promotionSteps(b, a) !== undefined) return a;
  if (promotionSteps(a, b) !== undefined || typeCategory(a) === "other") return b;
  if (isText(a) && isText(b)) return TEXT;
  return typeCategory(b) === "other" ? a : undefined;
}

/** coerce_to_target_type(). A constant is cast at once. Text keeps its collation, unless the type has one. */
export function castTo(expression: Expression, type: DataType): Expression {
  const result = applyCast(
    expression,
    inTimeZone(type, type.timeZone ?? type.element?.timeZone ?? expression.type.timeZone),
  );
  return type.collation === undefined ? result : inCollationOf(result, type);
}

/** The cast that stores a value in a column, whose collation it takes. */
export function assignTo(expression: Expression, column: DataType, timeZone: string | undefined): Expression {
  return inCollationOf(castTo(expression, inTimeZone(column, timeZone)), column);
}

function applyCast(expression: Expression, type: DataType): Expression {
  const from = expression.type;
  if (isUnknown(type) || isNoOpCast(from, type)) return expression;
  if (isRunTimeConstant(expression) && isUnknown(from)) return castRunTimeConstant(expression, type);
  if (isConstant(expression) && typeof expression.value === "string" && (isUnknown(from) || isText(from))) {
    return literal(withCollationOf([expression], type), unmarked(expression.value));
  }
  if (isConstant(expression) && expression.written?.type === from && isText(type))
    return literal(type, expression.written.text);
  return computed(strictCall("cast", type, [expression], castFunction(from, type)), [expression], () => {
    if (!isNumber(from) || !isNumber(type)) return `cannot cast this ${typeLabel(from)} to ${typeLabel(type)}`;
    return type.name === "numeric" ? "numeric field overflow" : `${typeLabel(type)} out of range`;
  });
}

export function castRunTimeConstant({ name, type: from, apply }: Call & { apply: Apply }, type: DataType): Expression {
  const value = applyCast(constant(from, apply()), type);
  return isConstant(value) ? runTimeConstant(name, value) : call(name, type, []);
}

function isText(type: DataType): boolean {
  return typeCategory(type) === "text";
}

function isNoOpCast(from: DataType, to: DataType): boolean {
  if (from.name === to.name) return !to.modifiers || to.modifiers.join() === from.modifiers?.join();
  return !to.modifiers && [from, to].every(({ name }) => name === "text" || name === "varchar");
}

/**
 * Reads text as a constant of the type, as its input function does. It also keeps what the value alone would lose: an
 * interval's months and days, and a numeric's trailing zeros.
 */
export function literal(type: DataType, text: string): Constant {
  const result = constant(type, parseValue(type, text));
  const interval = type.name === "interval" ? readInterval(text.trim()) : undefined;
  if (interval) {
    const { months, days } = interval;
    return { ...result, ...(months !== 0 && { months }), days, written: { type, text: formatInterval(interval) } };
  }
  const hasTrailingZeros = type.name === "numeric" && !type.modifiers && /^-?\d+\.\d*0$/.test(text);
  return hasTrailingZeros ? { ...result, written: { type, text } } : result;
}

/**
 * The function that converts one value. Undefined for a cast that is not computed, such as one to or from a bit string.
 */
function castFunction(from: DataType, to: DataType): Implementation | undefined {
  if (from.name.startsWith("bit") && isNumber(to)) return undefined;
  if (isNumber(from) && isNumber(to)) return numberConversion(from, to);
  if (from.name === "bool" && isNumber(to)) return Number;
  if (isNumber(from) && to.name === "bool") return (value: Value) => value !== 0;
  if (isMoment(from) && isMoment(to)) return momentConversion(from, to);
  if (typeCategory(from) === "timestamp" && typeCategory(to) === "time") {
    const { toLocal } = sessionZone(from.name === "timestamptz" && to.name === "time" ? from.timeZone : undefined);
    return (us: number) => timeOfDayUs(toLocal(us));
  }
  if (to.name === "bit" || to.name === "varbit") return undefined;
  if (from.element && to.element) return elementConversion(from.element, to.element);
  const asText = textOf(from);
  return to.name === "text" ? asText : (value: Value) => readValue(to, asText(value)) ?? null;
}

function elementConversion(from: DataType, to: DataType): Implementation | undefined {
  const convert = castFunction(from, to) as Apply | undefined;
  return (
    convert &&
    ((array: string) =>
      formatArray(
        to,
        arrayElements(from, array).map((item) => (item === null ? null : convert(item))),
      ))
  );
}

/** The cast to text, which differs from the output form for booleans and char(n). */
export function textOf(type: DataType): (value: Value) => string {
  if (isText(type)) return unmarked;
  return type.name === "bool" || typeCategory(type) === "integer" ? String : (value) => formatValue(type, value);
}

function numberConversion(from: DataType, to: DataType): (value: Value) => Value {
  const fromFloat = from.name.startsWith("float");
  if (typeCategory(to) === "integer") {
    return (value) => {
      const whole = fromFloat ? floatToInteger(Number(value)) : roundNumeric(value, 0, "nearest");
      return fitsInteger(to, whole) ? whole : null;
    };
  }
  if (to.name === "float4") return (value) => Math.fround(toDouble(value));
  if (to.name === "float8") return toDouble;
  if (to.name === "money") return (value) => roundNumeric(toDouble(value), 2, "nearest");
  if (!fromFloat) return (value) => fitNumeric(to, value) ?? null;
  // float8_numeric() keeps only the digits that a float is sure of. A scale drops the others more cheaply.
  const digits = from.name === "float4" ? 6 : 15;
  return (value) =>
    fitNumeric(to, fromDouble(Number(to.modifiers ? value : Number(value).toPrecision(digits)))) ?? null;
}

function floatToInteger(value: number): Value {
  const whole = roundHalfEven(value);
  return Number.isSafeInteger(whole) || !Number.isFinite(whole) ? whole : fromInteger(BigInt(whole));
}

function momentConversion(from: DataType, to: DataType): (value: number) => number {
  const convert = exactMomentConversion(from, to);
  return to.name === "date"
    ? (value) => Math.floor(convert(value))
    : (value) => roundFraction(convert(value), to.modifiers?.[0]);
}

/**
 * Converts between date, timestamp and timestamptz without rounding. Noon becomes a date plus half a day, so it still
 * compares correctly with whole dates.
 */
export function exactMomentConversion(from: DataType, to: DataType): (value: number) => number {
  const unitUs = ({ name }: DataType): number => (name === "date" ? DAY_US : 1);
  const [fromUs, toUs] = [unitUs(from), unitUs(to)];
  const crosses = (from.name === "timestamptz") !== (to.name === "timestamptz");
  const zone = sessionZone(crosses ? (to.timeZone ?? from.timeZone) : undefined);
  const shift = from.name === "timestamptz" ? zone.toLocal : zone.toInstant;
  return (value) => shift(value * fromUs) / toUs;
}
