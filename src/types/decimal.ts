/**
 * Exact values for bigint and numeric. A value is a double wherever that double prints as it, which keeps most
 * arithmetic quick. Otherwise a whole number is a JavaScript bigint, and a fraction is its digits as a marked string.
 */
import { marked, unmarked } from "./marked";
import type { Value } from "./value";

/** The mark of a fraction with more digits than a double keeps. */
export const DECIMAL_ORDER = "#";

/** `units` divided by ten to the power of `scale`, which is never negative. */
export interface Decimal {
  units: bigint;
  scale: number;
}

/** PostgreSQL's NUMERIC_MAX_PRECISION. Places beyond it are rounded off, and a greater magnitude is an overflow. */
const MAX_DIGITS = 1000;
const OVERFLOW = 10n ** BigInt(MAX_DIGITS);

export function toDouble(value: Value): number {
  return typeof value === "number" ? value : Number(typeof value === "string" ? unmarked(value) : value);
}

/** Whether a value of bigint or numeric has more digits than a double keeps. */
export function isLong(value: Value): boolean {
  return typeof value === "bigint" || typeof value === "string";
}

export function fromInteger(integer: bigint): number | bigint {
  const double = Number(integer);
  return Number.isSafeInteger(double) ? double : integer;
}

/** The bigint or numeric that a double prints as. */
export function fromDouble(double: number): Value {
  return Math.abs(double) > Number.MAX_SAFE_INTEGER && Number.isFinite(double)
    ? fromDecimal(toDecimal(double)!)
    : double;
}

/** Undefined for NaN, the infinities, and text that is no number. */
export function toDecimal(value: Value): Decimal | undefined {
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return { units: BigInt(value!), scale: 0 };
  const [, whole = "", fraction = "", exponent = "0"] =
    /^([+-]?\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i.exec(unmarked(value)) ?? [];
  if (!/\d/.test(whole + fraction)) return undefined;
  const decimal = { units: BigInt(whole + fraction), scale: fraction.length - Number(exponent) };
  return decimal.scale < 0 ? { units: unitsAt(decimal, 0), scale: 0 } : decimal;
}

/** NULL on overflow. */
export function fromDecimal(given: Decimal): Value {
  const decimal = rounded(given, MAX_DIGITS, "nearest");
  const one = 10n ** BigInt(decimal.scale);
  if (magnitude(decimal.units / one) >= OVERFLOW) return null;
  if (decimal.units % one === 0n) return fromInteger(decimal.units / one);
  const text = formatDecimal(decimal).replace(/0+$/, "");
  const double = Number(text);
  const printed = toDecimal(double);
  return printed && compareDecimals(printed, decimal) === 0 ? double : marked(DECIMAL_ORDER, text);
}

/** Never with an exponent. With `places`, it is padded with zeros to as many. */
export function formatDecimal(decimal: Decimal, places = 0): string {
  const scale = Math.max(decimal.scale, places);
  const digits = String(magnitude(unitsAt(decimal, scale))).padStart(scale + 1, "0");
  return (decimal.units < 0 ? "-" : "") + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

function magnitude(integer: bigint): bigint {
  return integer < 0 ? -integer : integer;
}

/** `scale` is at least the decimal's own. */
function unitsAt(decimal: Decimal, scale: number): bigint {
  return decimal.units * 10n ** BigInt(scale - decimal.scale);
}

/** Both in units of the finer scale. */
function inSameUnits(a: Decimal, b: Decimal): [a: bigint, b: bigint, scale: number] {
  const scale = Math.max(a.scale, b.scale);
  return [unitsAt(a, scale), unitsAt(b, scale), scale];
}

export function compareDecimals(a: Decimal, b: Decimal): number {
  const [x, y] = inSameUnits(a, b);
  return Number(x > y) - Number(x < y);
}

export type Rounding = "nearest" | "towardZero" | "down" | "up";

/** To `places` after the point, or before it if negative. "nearest" takes ties away from zero, like round_var(). */
export function rounded(decimal: Decimal, places: number, rounding: Rounding): Decimal {
  if (places >= decimal.scale) return decimal;
  const scale = Math.max(places, -MAX_DIGITS);
  const step = 10n ** BigInt(decimal.scale - scale);
  const rest = decimal.units % step;
  const awayFromZero = { nearest: 2n * magnitude(rest) >= step, towardZero: false, down: rest < 0, up: rest > 0 };
  const units = decimal.units / step + (awayFromZero[rounding] ? rest / magnitude(rest) : 0n);
  return scale < 0 ? { units: unitsAt({ units, scale }, 0), scale: 0 } : { units, scale };
}

/** Undefined for a division by zero. */
export type DecimalOperation = (a: Decimal, b: Decimal) => Decimal | undefined;

export const DECIMAL_OPERATIONS = {
  "+": (a, b) => {
    const [x, y, scale] = inSameUnits(a, b);
    return { units: x + y, scale };
  },
  "-": (a, b) => {
    const [x, y, scale] = inSameUnits(a, b);
    return { units: x - y, scale };
  },
  "*": (a, b) => ({ units: a.units * b.units, scale: a.scale + b.scale }),
  "/": (a, b) => {
    const [x, y] = inSameUnits(a, b);
    const scale = divisionScale(a, b);
    return y === 0n
      ? undefined
      : rounded({ units: (x * 10n ** BigInt(scale + 1)) / y, scale: scale + 1 }, scale, "nearest");
  },
  div: (a, b) => {
    const [x, y] = inSameUnits(a, b);
    return y === 0n ? undefined : { units: x / y, scale: 0 };
  },
  "%": (a, b) => {
    const [x, y, scale] = inSameUnits(a, b);
    return y === 0n ? undefined : { units: x % y, scale };
  },
} satisfies Record<string, DecimalOperation>;

/** select_div_scale: enough places for 16 significant digits, counted in numeric's words of four digits. */
function divisionScale(a: Decimal, b: Decimal): number {
  const leadingWord = ({ units, scale }: Decimal): [weight: number, word: number] => {
    const digits = String(magnitude(units));
    const exponent = digits.length - 1 - scale;
    const weight = Math.floor(exponent / 4);
    return [weight, Number(digits.padEnd(4, "0").slice(0, exponent - 4 * weight + 1))];
  };
  const [[aWeight, aWord], [bWeight, bWord]] = [leadingWord(a), leadingWord(b)];
  return Math.max(16 - 4 * (aWeight - bWeight - Number(aWord <= bWord)), a.scale, b.scale);
}

/** NULL where PostgreSQL raises an error, and for NaN and the infinities. */
export function computeExactly(operation: DecimalOperation, a: Value, b: Value): Value {
  const [x, y] = [toDecimal(a), toDecimal(b)];
  const result = x && y && operation(x, y);
  return result ? fromDecimal(result) : null;
}
