/** Arithmetic and mathematical functions. Integers overflow only among constants. */
import { decimal, finite, roundHalfAway, roundHalfEven, truncate } from "../../types/numbers";
import { define, type Signature } from "./signature";

const INTEGERS = ["int2", "int4", "int8"];
const INTEGER_PAIRS = INTEGERS.flatMap((a) => INTEGERS.map((b) => `${a} ${b} -> ${a > b ? a : b}`)).join("|");
const FLOAT_PAIRS = "float8 float8 -> float8 | float4 float8 -> float8 | float8 float4 -> float8";
const ANY_NUMBER = [...INTEGERS, "numeric", "float4", "float8"].map((type) => `${type} -> ${type}`).join("|");
const FRACTION = "float8 -> float8 | numeric -> numeric";
const SAME_INTEGERS = INTEGERS.map((type) => `${type} ${type} -> ${type}`).join("|");

type Binary = (a: number, b: number) => number;

function arithmetic(name: string, onFractions: Binary, onIntegers = onFractions): Signature[] {
  return [
    ...define(name, INTEGER_PAIRS, (a: number, b: number) => finite(onIntegers(a, b) + 0)),
    ...define(name, "numeric numeric -> numeric", (a: number, b: number) => finite(decimal(onFractions(a, b)))),
    ...define(name, "float4 float4 -> float4", (a: number, b: number) => finite(Math.fround(onFractions(a, b)))),
    ...define(name, FLOAT_PAIRS, (a: number, b: number) => finite(onFractions(a, b))),
  ];
}

function unary(names: string, forms: string, compute: (value: number) => number): Signature[] {
  return define(names, forms, (value: number) => finite(compute(value) + 0));
}

function bitwise(name: string, compute: (a: bigint, b: bigint) => bigint): Signature[] {
  return (["int4", "int8"] as const).flatMap((type) =>
    define(name, `${type} ${name === "<<" || name === ">>" ? "int4" : type} -> ${type}`, (a: number, b: number) =>
      Number.isInteger(a) && Number.isInteger(b)
        ? Number(BigInt.asIntN(type === "int4" ? 32 : 64, compute(BigInt(a), BigInt(b))))
        : null,
    ),
  );
}

function widthBucket(value: number, low: number, high: number, count: number): number | null {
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
    (a, b) => Math.trunc(a / b),
  ),
  define("%", SAME_INTEGERS, (a: number, b: number) => finite((a % b) + 0)),
  define("%", "numeric numeric -> numeric", (a: number, b: number) => finite(decimal(a - b * truncate(a / b)))),
  define("div", "numeric numeric -> numeric", (a: number, b: number) => finite(truncate(a / b))),
  define("^ power pow", "float8 float8 -> float8 | numeric numeric -> numeric", (a: number, b: number) =>
    finite(a ** b),
  ),
  bitwise("&", (a, b) => a & b),
  bitwise("|", (a, b) => a | b),
  bitwise("#", (a, b) => a ^ b),
  bitwise("<<", (a, b) => a << (b & 63n)),
  bitwise(">>", (a, b) => a >> (b & 63n)),
  unary("~", "int2 -> int2 | int4 -> int4 | int8 -> int8", (value) => -value - 1),
  unary("+", ANY_NUMBER, (value) => value),
  unary("-", ANY_NUMBER, (value) => -value),
  unary("abs @", ANY_NUMBER, Math.abs),
  unary("sign", FRACTION, Math.sign),
  unary("floor", FRACTION, Math.floor),
  unary("ceil ceiling", FRACTION, Math.ceil),
  unary("sqrt |/", FRACTION, Math.sqrt),
  unary("exp", FRACTION, Math.exp),
  unary("ln", FRACTION, Math.log),
  unary("log log10", FRACTION, Math.log10),
  define("log", "numeric numeric -> numeric", (base: number, value: number) =>
    finite(decimal(Math.log(value) / Math.log(base))),
  ),
  unary("round", "float8 -> float8", roundHalfEven),
  define("round", "numeric int4? -> numeric", roundHalfAway),
  unary("trunc", "float8 -> float8", Math.trunc),
  define("trunc", "numeric int4? -> numeric", truncate),
  ...(["cbrt", "sin", "cos", "tan", "asin", "acos", "atan", "tanh"] as const).map((name) =>
    unary(name, "float8 -> float8", (value) => Math[name](value)),
  ),
  unary("radians", "float8 -> float8", (degrees) => (degrees * Math.PI) / 180),
  unary("degrees", "float8 -> float8", (radians) => (radians * 180) / Math.PI),
  define("pi", "-> float8", () => Math.PI),
  define("width_bucket", "float8 float8 float8 int4 -> int4 | numeric numeric numeric int4 -> int4", widthBucket),
].flat();
