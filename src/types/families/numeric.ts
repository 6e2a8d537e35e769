/** numeric, as in numeric.c, and money. decimal.ts has the form of their values, which keep no trailing zeros. */
import { formatDecimal, fromDecimal, isLong, rounded, toDecimal, toDouble, type Rounding } from "../decimal";
import { roundHalfAway, truncate } from "../numbers";
import { VARLENA, type DataType, type TypeFamily, type Value } from "../value";
import { readDouble } from "./float";

/** So many decimal digits always survive in a double. */
const DOUBLE_DIGITS = 15;
const NUMERIC_HEADER_BYTES = 8;

/** The decimal places that a numeric(p, s) keeps. */
export function scaleOf(type: DataType): number | undefined {
  return type.name === "numeric" && type.modifiers ? (type.modifiers[1] ?? 0) : undefined;
}

const ROUNDINGS: Record<Rounding, (value: number, places: number) => number> = {
  nearest: roundHalfAway,
  towardZero: truncate,
  down: Math.floor,
  up: (value) => Math.ceil(value) + 0,
};

/** "down" and "up" round only to whole numbers. */
export function roundNumeric(value: Value, places: number, rounding: Rounding): Value {
  if (isLong(value)) return fromDecimal(rounded(toDecimal(value)!, places, rounding));
  return ROUNDINGS[rounding](toDouble(value), places);
}

/** apply_typmod: rounds to the type's scale. Undefined if that leaves too many digits. */
export function fitNumeric(type: DataType, value: Value): Value | undefined {
  if (!type.modifiers) return value;
  const [precision = 0, scale = 0] = type.modifiers;
  const result = roundNumeric(value, scale, "nearest");
  if (Math.abs(toDouble(result)) < 0.999 * 10 ** (precision - scale)) return result;
  // Near the limit, a double cannot tell.
  const decimal = toDecimal(result);
  if (!decimal) return Number.isNaN(result) ? result : undefined;
  const digits = decimal.units === 0n ? -Infinity : String(decimal.units).replace("-", "").length;
  return digits - decimal.scale <= precision - scale ? result : undefined;
}

function readNumeric(text: string): Value | undefined {
  const double = readDouble(text);
  if (double === undefined || (text.length <= DOUBLE_DIGITS && Math.abs(double) < 10 ** DOUBLE_DIGITS)) return double;
  const decimal = toDecimal(text.trim().replaceAll("_", ""));
  return decimal ? (fromDecimal(decimal) ?? undefined) : double;
}

function printNumeric(value: Value, type: DataType): string {
  const scale = scaleOf(type);
  if (scale === undefined && typeof value === "number" && !String(value).includes("e")) return String(value);
  const decimal = toDecimal(value);
  if (!decimal) return String(value);
  return formatDecimal(scale === undefined ? decimal : rounded(decimal, scale, "nearest"), scale);
}

/** A two-byte header, then a word for each base-10000 digit from the first to the last that is not zero. */
export function numericBytes(value: Value): number {
  const decimal = toDecimal(value);
  if (!decimal || decimal.units === 0n) return 2;
  const digits = String(decimal.units).replace("-", "");
  const highest = digits.length - 1 - decimal.scale;
  const lowest = highest - (digits.replace(/0+$/, "").length - 1);
  return 2 + 2 * (Math.floor(highest / 4) - Math.floor(lowest / 4) + 1);
}

export const NUMERIC_TYPES: TypeFamily = {
  numeric: {
    category: "fractional",
    ...VARLENA,
    unequalImages: true,
    read: (text, type) => {
      const value = readNumeric(text);
      return value === undefined ? undefined : fitNumeric(type, value);
    },
    readError: (text) => (readDouble(text) === undefined ? undefined : "numeric field overflow"),
    print: printNumeric,
    payloadBytes: numericBytes,
    // Four decimal digits to a word, and the point may split a word at either end.
    maximumBytes: (precision) => NUMERIC_HEADER_BYTES + 2 * Math.floor((precision + 6) / 4),
  },
  money: {
    category: "fractional",
    lengthBytes: 8,
    alignBytes: 8,
    read: (text) => readDouble(text.replace(/[$,]/g, "")),
    print: printNumeric,
  },
};
