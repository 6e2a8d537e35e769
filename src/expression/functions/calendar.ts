/**
 * Adds intervals by the calendar, like timestamp_pl_interval() in timestamp.c: January 31 plus one month is the last
 * day of February. PostgreSQL stores an interval as months, days and microseconds. Here its value is one number of
 * microseconds, with 30 days to a month, so the months and days are recovered from the expression instead. That works
 * for a constant, and for a count times one unit, such as `n * interval '1 month'`.
 */
import { addMonths, DAY_US, MONTH_US } from "../../types/datetime";
import { finite } from "../../types/numbers";
import { sessionZone } from "../../types/time-zone";
import { INTERVAL, isNumber, typeCategory } from "../../types/types";
import { toDouble } from "../../types/values";
import type { Constant, DataType, Expression } from "../expression";
import { isConstant, strictCall } from "../nodes";

type Unit = "months" | "days";

/** For each unit: its nominal length, how interval literals spell it, and which arguments of make_interval give it. */
const UNITS = {
  months: { us: MONTH_US, spelling: /^ *(mon(th)?|year)s?$/i, argumentPositions: [0, 1] },
  days: { us: DAY_US, spelling: /^ *(day|week)s?$/i, argumentPositions: [2, 3] },
};

/**
 * Corrects the bound call `nominal`, which takes a month for 30 days and a day for 24 hours. A constant interval gets
 * its months and days recorded, and a timestamp plus or minus an interval is computed by the calendar. Any other call
 * is returned as it is.
 */
export function followCalendar(name: string, args: Expression[], nominal: Expression): Expression {
  if (nominal.type.name === INTERVAL.name) {
    if (!isConstant(nominal)) return nominal;
    const [months, days] = [unitsInFoldedCall("months", name, args), unitsInFoldedCall("days", name, args)];
    const isDifference = args.some(({ type }) => typeCategory(type) === "timestamp");
    return isDifference ? nominal : { ...nominal, ...(months !== 0 && { months }), days };
  }
  if (typeCategory(nominal.type) !== "timestamp" || (name !== "+" && name !== "-")) return nominal;
  const [moment, span] = args[0]?.type.name === INTERVAL.name ? args.toReversed() : args;
  const add = moment && span && intervalAdder(moment.type, span);
  if (!add) return nominal;
  const unitUs = moment.type.name === "date" ? DAY_US : 1;
  const sign = name === "+" ? 1 : -1;
  return strictCall(name, nominal.type, [moment, span], (start: number, us: number) =>
    finite(add(start * unitUs, us, sign)),
  );
}

/**
 * Returns a function that adds a value of the interval expression `span`, `times` times, to a date or timestamp of this
 * type. Undefined if `span` has no months and no days that vary in length, so that adding microseconds is right.
 */
export function intervalAdder(
  type: DataType,
  span: Expression,
): ((startUs: number, spanUs: number, times: number) => number) | undefined {
  const timeZone = type.name === "timestamptz" ? type.timeZone : undefined;
  const monthsIn = unitCounter("months", span);
  const daysIn = timeZone === undefined ? undefined : unitCounter("days", span);
  if (!monthsIn && !daysIn) return undefined;
  const zone = sessionZone(timeZone);
  return (startUs, spanUs, times) => {
    const [months, days] = [monthsIn?.(spanUs) ?? 0, daysIn?.(spanUs) ?? 0];
    if (times === 0 || (months === 0 && days === 0)) return startUs + times * spanUs;
    const shiftedUs = zone.toInstant(addMonths(zone.toLocal(startUs), times * months) + times * days * DAY_US);
    return shiftedUs + times * (spanUs - months * MONTH_US - days * DAY_US);
  };
}

/** The months field or the days field of a constant interval. */
export function unitsInConstant(unit: Unit, { value, months = 0, days }: Constant): number {
  return unit === "months" ? months : (days ?? Math.trunc((Number(value) - months * MONTH_US) / DAY_US));
}

/** The months or days in the result of an operation on constants. */
function unitsInFoldedCall(unit: Unit, name: string, args: Expression[]): number {
  const countOf = (arg: Constant): number => {
    if (arg.type.name === INTERVAL.name) return unitsInConstant(unit, arg);
    return isNumber(arg.type) ? toDouble(arg.value) : 0;
  };
  const [a = 0, b = 0, c = 0, d = 0] = args.filter(isConstant).map(countOf);
  switch (name) {
    case "make_interval":
      return unit === "months" ? 12 * a + b : 7 * c + d;
    case "+":
      return a + b;
    case "-":
      return args.length === 1 ? 0 - a : a - b;
    case "*":
    case "/": {
      const scaled = name === "*" ? a * b : a / b;
      // As in interval_mul(), a fraction of a month becomes days.
      const spilled = unit === "days" ? (scaledMonths(name, args) % 1) * 30 : 0;
      return Math.trunc(scaled + spilled) || 0;
    }
    default:
      return 0;
  }
}

/** The months of a constant interval after it is multiplied or divided, with their fraction. */
function scaledMonths(name: "*" | "/", args: Expression[]): number {
  const [a = 0, b = 0] = args
    .filter(isConstant)
    .map((arg) => (isNumber(arg.type) ? toDouble(arg.value) : (arg.months ?? 0)));
  return name === "*" ? a * b : a / b;
}

/** How many of the unit there are in a value of this interval expression. Undefined if none. */
function unitCounter(unit: Unit, span: Expression): ((us: number) => number) | undefined {
  if (!isConstant(span)) return isMultipleOfUnit(unit, span) ? (us) => Math.trunc(us / UNITS[unit].us) : undefined;
  const count = span.type.name === INTERVAL.name ? unitsInConstant(unit, span) : 0;
  return count === 0 ? undefined : () => count;
}

/** Recognizes `i * interval '1 month'`, `(i || ' years')::interval` and `make_interval(months => i)`. */
function isMultipleOfUnit(unit: Unit, span: Expression): boolean {
  const { us, spelling, argumentPositions } = UNITS[unit];
  if (isConstant(span)) {
    if (span.type.name !== INTERVAL.name) return spelling.test(String(span.value));
    return span.value !== 0 && span.value === unitsInConstant(unit, span) * us;
  }
  if (span.kind !== "call") return false;
  if (span.name === "make_interval")
    return span.args.every((arg, at) => argumentPositions.includes(at) || (isConstant(arg) && arg.value === 0));
  return ["*", "cast", "||"].includes(span.name) && span.args.some((arg) => isMultipleOfUnit(unit, arg));
}
