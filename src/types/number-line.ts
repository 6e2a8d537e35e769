/**
 * Maps a type's values to doubles and back, so that values can be interpolated between known ones. Above 2^53 a double
 * cannot tell neighbouring bigints apart, so there the doubles count from an origin near the values.
 */
import { computeExactly, DECIMAL_OPERATIONS, fromDouble, fromInteger, toDouble } from "./decimal";
import type { DataType, Value } from "./value";

export interface NumberLine {
  positionOf: (value: Value) => number;
  valueAt: (position: number) => Value;
}

/** The origin lies this far below the given value, so that no position near it is taken for a key that starts at 1. */
const ORIGIN_DISTANCE = 2 ** 40;
const { "+": PLUS, "-": MINUS } = DECIMAL_OPERATIONS;

/** For any type whose values are numbers. `near` is one of the values, best the least. */
export function numberLine({ name }: DataType, near: Value): NumberLine {
  if (name !== "int8" && name !== "numeric") return { positionOf: toDouble, valueAt: (position) => position };
  const origin = Math.abs(toDouble(near)) > 2 ** 52 ? computeExactly(MINUS, near, ORIGIN_DISTANCE) : null;
  if (origin === null) return { positionOf: toDouble, valueAt: fromDouble };
  return {
    positionOf: (value) => toDouble(computeExactly(MINUS, value, origin) ?? value),
    valueAt: (position) =>
      typeof origin === "bigint" && Number.isInteger(position)
        ? fromInteger(origin + BigInt(position))
        : computeExactly(PLUS, origin, position),
  };
}
