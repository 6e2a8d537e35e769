/**
 * Arithmetic and mathematical functions, after int8.c, float.c and numeric.c. They compute in doubles where that is
 * exact enough, and otherwise with types/decimal.ts. "integer out of range" is reported only for operations on
 * constants. Adding 0 to a result turns JavaScript's -0 into 0.
 */
import {
  computeExactly,
  DECIMAL_OPERATIONS,
  fromDouble,
  fromInteger,
  isLong,
  toDouble,
  type Rounding,
} from "../../types/decimal";
import { roundNumeric } from "../../types/families/numeric";
import { finite, roundHalfEven, truncate, withoutBinaryError } from "../../types/numbers";
import { compareValues } from "../../types/values";
import type { Value } from "../expression";
import { define, type Signature } from "./signature";

const INTEGERS = ["int2", "int4", "int8"];
const INTEGER_PAIRS = INTEGERS.flatMap((a) => INTEGERS.map((b) => `${a} ${b} -> ${a > b ? a : b}`)).join("|");
const SAME_INTEGERS = INTEGERS.map((type) => `${type} ${type} -> ${type}`).join("|");
const NUMERICS = "numeric numeric -> numeric";
const FLOAT_PAIRS = "float8 float8 -> float8 | float4 float8 -> float8 | float8 float4 -> float8";
const ANY_NUMBER = [...INTEGERS, "numeric", "float4", "float8"].map((type) => `${type} -> ${type}`).join("|");

/** Below this, a double's 15 digits include four decimal places, so numeric arithmetic is done in doubles. */
const LARGE_NUMERIC = 1e11;

type Binary = (a: number, b: number) => number;
type DecimalOperator = keyof typeof DECIMAL_OPERATIONS;

/** Uses `compute` while the result is a safe integer, and the exact operator beyond that. */
function onIntegers(operator: DecimalOperator, compute: Binary): (a: Value, b: Value) => Value {
  return (a, b) => {
    const result = typeof a === "number" && typeof b === "number" ? compute(a, b) + 0 : NaN;
    return Math.abs(result) <= Number.MAX_SAFE_INTEGER ? result : computeExactly(DECIMAL_OPERATIONS[operator], a, b);
  };
}

/** Uses `compute` while the result is small, and the exact operator beyond that. */
function onNumerics(operator: DecimalOperator, compute: Binary): (a: Value, b: Value) => Value {
  return (a, b) => {
    const result = typeof a === "number" && typeof b === "number" ? compute(a, b) : NaN;
    return Math.abs(result) < LARGE_NUMERIC
      ? withoutBinaryError(result)
      : computeExactly(DECIMAL_OPERATIONS[operator], a, b);
  };
}

/** The forms of one operator for integers, numerics and floats. */
function arithmetic(name: DecimalOperator, compute: Binary, ofIntegers = onIntegers(name, compute)): Signature[] {
  return [
    ...define(name, INTEGER_PAIRS, ofIntegers),
    ...define(name, NUMERICS, onNumerics(name, compute)),
    ...define(name, "float4 float4 -> float4", (a: number, b: number) => finite(Math.fround(compute(a, b)))),
    ...define(name, FLOAT_PAIRS, (a: number, b: number) => finite(compute(a, b))),
  ];
}

function ofFloat(names: string, compute: (value: number) => number): Signature[] {
  return define(names, "float8 -> float8", (value: number) => finite(compute(value) + 0));
}

/** A function of numerics that is computed with doubles, and so to 15 digits. */
function viaDoubles(compute: Binary): (a: Value, b?: Value) => Value {
  return (a, b = 0) => {
    const result = finite(compute(toDouble(a), toDouble(b)) + 0);
    return result === null ? null : fromDouble(result);
  };
}

function ofFloatOrNumeric(names: string, compute: (value: number) => number): Signature[] {
  return [...ofFloat(names, compute), ...define(names, "numeric -> numeric", viaDoubles(compute))];
}

function rounding(names: string, form: string, ofDouble: (value: number) => number, way: Rounding): Signature[] {
  return [
    ...ofFloat(names, ofDouble),
    ...define(names, form, (value: Value, places: number | undefined) => roundNumeric(value, places ?? 0, way)),
  ];
}

function negated(value: Value): Value {
  return isLong(value) ? computeExactly(DECIMAL_OPERATIONS["-"], 0, value) : finite(0 - Number(value));
}

function power(base: Value, exponent: Value): Value {
  const result = viaDoubles((a, b) => a ** b)(base, exponent);
  const isWhole = (value: Value): boolean => typeof value === "bigint" || Number.isInteger(value);
  return typeof result === "bigint" && isWhole(base) && isWhole(exponent)
    ? fromInteger(BigInt(base!) ** BigInt(exponent!))
    : result;
}

function bitwise(name: string, compute: (a: bigint, b: bigint) => bigint): Signature[] {
  return (["int4", "int8"] as const).flatMap((type) =>
    define(
      name,
      `${type} ${name === "<<" || name === ">>" ? "int4" : type} -> ${type}`,
      (a: number | bigint, b: number | bigint) =>
        Number.isInteger(Number(a)) && Number.isInteger(Number(b))
          ? fromInteger(BigInt.asIntN(type === "int4" ? 32 : 64, compute(BigInt(a), BigInt(b))))
          : null,
    ),
  );
}

function widthBucket(...args: Value[]): number | null {
  const [value = 0, low = 0, high = 0, count = 0] = args.map(toDouble);
  if (low === high || count < 1) return null;
  return Math.max(0, Math.min(count, Math.floor((count * (value - low)) / (high - low))) + 1);
}

export const MATH: Signature[] = [
  arithmetic("+", (a, b) => a + b),
  arithmetic("-", (a, b) => a - b),
  arithmetic("*", (a, b) => a * b),
  arithmetic(
    "/",
    (a, b) => a / b,
    onIntegers("div", (a, b) => Math.trunc(a / b)),
  ),
  define(
    "%",
    SAME_INTEGERS,
    onIntegers("%", (a, b) => a % b),
  ),
  define(
    "%",
    NUMERICS,
    onNumerics("%", (a, b) => a - b * truncate(a / b)),
  ),
  define(
    "div",
    NUMERICS,
    onNumerics("div", (a, b) => truncate(a / b)),
  ),
  define("^ power pow", "float8 float8 -> float8", (a: number, b: number) => finite(a ** b)),
  define("^ power pow", NUMERICS, power),
  bitwise("&", (a, b) => a & b),
  bitwise("|", (a, b) => a | b),
  bitwise("#", (a, b) => a ^ b),
  bitwise("<<", (a, b) => a << (b & 63n)),
  bitwise(">>", (a, b) => a >> (b & 63n)),
  define("~", "int2 -> int2 | int4 -> int4 | int8 -> int8", (value: Value) =>
    onIntegers("-", (a, b) => a - b)(-1, value),
  ),
  define("+", ANY_NUMBER, (value: Value) => value),
  define("-", ANY_NUMBER, negated),
  define("abs @", ANY_NUMBER, (value: Value) => (compareValues(value, 0) < 0 ? negated(value) : value)),
  ofFloatOrNumeric("sign", Math.sign),
  rounding("floor", "numeric -> numeric", Math.floor, "down"),
  rounding("ceil ceiling", "numeric -> numeric", Math.ceil, "up"),
  rounding("round", "numeric int4? -> numeric", roundHalfEven, "nearest"),
  rounding("trunc", "numeric int4? -> numeric", Math.trunc, "towardZero"),
  ofFloatOrNumeric("sqrt |/", Math.sqrt),
  ofFloatOrNumeric("exp", Math.exp),
  ofFloatOrNumeric("ln", Math.log),
  ofFloatOrNumeric("log log10", Math.log10),
  define(
    "log",
    NUMERICS,
    viaDoubles((base, value) => withoutBinaryError(Math.log(value) / Math.log(base))),
  ),
  ...(["cbrt", "sin", "cos", "tan", "asin", "acos", "atan", "tanh"] as const).map((name) =>
    ofFloat(name, (x) => Math[name](x)),
  ),
  ofFloat("radians", (degrees) => (degrees * Math.PI) / 180),
  ofFloat("degrees", (radians) => (radians * 180) / Math.PI),
  define("pi", "-> float8", () => Math.PI),
  define("width_bucket", "float8 float8 float8 int4 -> int4 | numeric numeric numeric int4 -> int4", widthBucket),
].flat();
