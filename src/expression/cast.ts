/** Casts, and the choice of one type for several expressions, after PostgreSQL 18's parse_coerce.c. */
import { Unsupported } from "../common/unsupported";
import { DAY_US, roundFraction, timeOfDayUs } from "../types/datetime";
import type { Apply, Constant, DataType, Expression, Value } from "./expression";
import { formatInterval, readInterval } from "../types/interval";
import { computed, constant, isConstant, strictCall, type Implementation } from "./nodes";
import { greatestInteger, roundHalfAway, roundHalfEven } from "../types/numbers";
import {
  isMoment,
  isNumber,
  isUnknown,
  TEXT,
  typeCategory,
  typeLabel,
  UNKNOWN,
  withoutModifiers,
} from "../types/types";
import { arrayElements, formatArray, formatValue, parseValue, readValue, scaleOf } from "../types/values";

/** A type is cast implicitly to those on its right. */
const LADDERS = [
  ["int2", "int4", "int8", "oid", "numeric", "float4", "float8"],
  ["date", "timestamp", "timestamptz"],
  ["varchar", "bpchar", "name", "citext", "text"],
];

/** How many steps up its ladder an implicit cast goes, if there is one. */
export function promotionSteps(from: DataType, to: DataType): number | undefined {
  if (from.name === to.name) return 0;
  const ladder = LADDERS.find((names) => names.includes(from.name)) ?? [];
  const steps = ladder.indexOf(to.name) - ladder.indexOf(from.name);
  return steps > 0 ? steps : undefined;
}

/** A quoted string or NULL, which takes its type from its surroundings. */
export function isLiteral(expression: Expression): boolean {
  return isConstant(expression) && isUnknown(expression.type);
}

/** `construct` names the place for the error: CASE, COALESCE. */
export function commonType(construct: string, expressions: readonly Expression[]): DataType {
  const types = expressions.map(({ type }) => type).filter((type) => !isUnknown(type));
  if (types.length === 0) return expressions.every(isLiteral) ? TEXT : UNKNOWN;
  return withoutModifiers(
    types.reduce((a, b) => {
      const wider = widerType(a, b);
      if (!wider) throw new Unsupported(`${construct} types ${typeLabel(a)} and ${typeLabel(b)} cannot be matched`);
      return wider;
    }),
  );
}

/** A type that is not modelled may be a domain over the other, so it gets the benefit of the doubt. */
export function widerType(a: DataType, b: DataType): DataType | undefined {
  if (promotionSteps(b, a) !== undefined) return a;
  if (promotionSteps(a, b) !== undefined || typeCategory(a) === "other") return b;
  return typeCategory(b) === "other" ? a : undefined;
}

export function castTo(expression: Expression, type: DataType): Expression {
  const from = expression.type;
  if (isUnknown(type) || changesNothing(from, type)) return expression;
  if (isConstant(expression) && typeof expression.value === "string" && (isUnknown(from) || isText(from))) {
    return literal(type, expression.value);
  }
  if (isConstant(expression) && expression.written?.type === from && isText(type))
    return literal(type, expression.written.text);
  return computed(strictCall("cast", type, [expression], conversion(from, type)), [expression], () =>
    isNumber(from) && isNumber(type)
      ? `${typeLabel(type)} out of range`
      : `cannot cast this ${typeLabel(from)} to ${typeLabel(type)}`,
  );
}

function isText(type: DataType): boolean {
  return typeCategory(type) === "text";
}

function changesNothing(from: DataType, to: DataType): boolean {
  if (from.name === to.name) return !to.modifiers || to.modifiers.join() === from.modifiers?.join();
  return !to.modifiers && [from, to].every(({ name }) => name === "text" || name === "varchar");
}

export function literal(type: DataType, text: string): Constant {
  const result = constant(type, parseValue(type, text));
  const interval = type.name === "interval" ? readInterval(text.trim()) : undefined;
  if (interval) {
    const { months } = interval;
    return { ...result, ...(months !== 0 && { months }), written: { type, text: formatInterval(interval) } };
  }
  const losesDigits =
    /^(numeric|int8)$/.test(type.name) && !type.modifiers && /^-?(\d+\.\d*0|[1-9]\d{15,})$/.test(text);
  return losesDigits ? { ...result, written: { type, text } } : result;
}

function conversion(from: DataType, to: DataType): Implementation | undefined {
  if (from.name.startsWith("bit") && isNumber(to)) return undefined;
  if (isNumber(from) && isNumber(to)) return numberConversion(from, to);
  if (from.name === "bool" && isNumber(to)) return Number;
  if (isNumber(from) && to.name === "bool") return (value: number) => value !== 0;
  if (isMoment(from) && isMoment(to)) return momentConversion(from, to);
  if (typeCategory(from) === "timestamp" && typeCategory(to) === "time") return timeOfDayUs;
  if (to.name === "bit" || to.name === "varbit") return undefined;
  if (from.element && to.element) return elementConversion(from.element, to.element);
  const asText = textOf(from);
  return to.name === "text" ? asText : (value: Value) => readValue(to, asText(value)) ?? null;
}

function elementConversion(from: DataType, to: DataType): Implementation | undefined {
  const convert = conversion(from, to) as Apply | undefined;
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
  const plain = isText(type) || type.name === "bool" || typeCategory(type) === "integer";
  return plain ? String : (value) => formatValue(type, value);
}

function numberConversion(from: DataType, to: DataType): (value: number) => Value {
  const fromFloat = from.name.startsWith("float");
  if (typeCategory(to) === "integer") {
    const round = fromFloat ? roundHalfEven : roundHalfAway;
    const greatest = greatestInteger(to.name);
    return (value) => {
      const rounded = round(value);
      return rounded <= greatest && rounded >= -greatest - 1 ? rounded : null;
    };
  }
  if (to.name === "float4") return Math.fround;
  const scale = to.name === "money" ? 2 : scaleOf(to);
  if (scale !== undefined) return (value) => roundHalfAway(value, scale);
  if (!fromFloat || to.name !== "numeric") return (value) => value;
  // A float gives numeric only the digits that it is sure of.
  const digits = from.name === "float4" ? 6 : 15;
  return (value) => Number(value.toPrecision(digits));
}

function momentConversion(from: DataType, to: DataType): (value: number) => number {
  if (to.name === "date") return (us) => Math.floor(us / DAY_US);
  if (from.name === "date") return (days) => days * DAY_US;
  return (us) => roundFraction(us, to.modifiers?.[0]);
}
