/** Order, input and output of the values of any type. */
import { Unsupported } from "../common/unsupported";
import { splitArray } from "./array-literal";
import { CASELESS_ORDER, compareTexts } from "./collation";
import { compareDecimals, DECIMAL_ORDER, toDecimal, toDouble } from "./decimal";
import { definitionOf } from "./definitions";
import { printArray } from "./families/array";
import { isMarked, orderOf, unmarked } from "./marked";
import { typeLabel, withoutModifiers } from "./types";
import type { Comparator, DataType, Value } from "./value";

export { toDouble };

/** As the type's default B-tree operator class orders them. NULL is greatest, and NaN next. */
export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  if (typeof a === "number" && typeof b === "number" && (a < b || a > b)) return a < b ? -1 : 1;
  if (a === null) return 1;
  if (b === null) return -1;
  if (isMarked(a) || isMarked(b)) return compareMarked(a, b);
  if (a < b) return -1;
  return a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** A text without a mark takes the other's order, as the default collation yields to any other. */
function compareMarked(a: Value, b: Value): number {
  const order = orderOf(a) ?? orderOf(b)!;
  if (order !== DECIMAL_ORDER) return compareTexts(order, unmarked(a), unmarked(b));
  const [x, y] = [toDecimal(a), toDecimal(b)];
  return x && y ? compareDecimals(x, y) : compareValues(x ? 0 : a, y ? 0 : b);
}

/** Whether a result of `compareValues` satisfies each operator. */
export const SATISFIES: Record<Comparator, (order: number) => boolean> = {
  "=": (order) => order === 0,
  "<>": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/** A key for a Map, under which equal values meet. It is the value itself, except that citext is in lower case. */
export function keyOfValue(value: Value): Value {
  return isMarked(value) && orderOf(value) === CASELESS_ORDER ? String(value).toLowerCase() : value;
}

/** A key for a Map, under which lists of equal values meet. */
export function keyOfValues(values: readonly Value[]): string {
  let key = "";
  for (const value of values) {
    const own = keyOfValue(value);
    key += typeof own === "string" ? `${own.length}:${own}` : `${String(own)},`;
  }
  return key;
}

export function formatValue(type: DataType, value: Value): string {
  return value === null ? "NULL" : definitionOf(type).print(value, type);
}

/** Undefined if the text is not a value of the type. */
export function readValue(type: DataType, text: string): Value | undefined {
  return definitionOf(type).read(text, type);
}

/** Throws PostgreSQL's error if the text is not a value of the type. */
export function parseValue(type: DataType, text: string): Value {
  const value = readValue(type, text);
  if (value !== undefined) return value;
  const label = typeLabel(withoutModifiers(type));
  throw new Unsupported(
    definitionOf(type).readError?.(text, type, label) ?? `invalid input syntax for type ${label}: "${text}"`,
  );
}

export function formatArray(element: DataType, values: readonly Value[]): string {
  return printArray(values, definitionOf(element), element);
}

export function arrayElements(element: DataType, literal: string): Value[] {
  return splitArray(literal).map((item) => (item === null ? null : (readValue(element, item) ?? null)));
}
