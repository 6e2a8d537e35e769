/**
 * Where a range, a network or a shape lies: its least and its greatest coordinate on each axis, as the keys of a GiST
 * index have them. A range has one axis, and a shape two.
 */
import type { DataType, Value } from "./value";
import { toDouble } from "./decimal";
import { readValue } from "./values";
import { unmarked } from "./marked";

/** The least coordinates, then the greatest. */
export type Extent = number[];

/** The subtype of each range type. */
export const RANGE_TYPES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    int4range: "int4",
    int8range: "int8",
    numrange: "numeric",
    daterange: "date",
    tsrange: "timestamp",
    tstzrange: "timestamptz",
  }),
);
const NETWORKS = ["inet", "cidr"];
const SHAPES = ["point", "box", "polygon", "circle"];

export function extentKind({ name }: DataType): "range" | "network" | "shape" | undefined {
  if (RANGE_TYPES.has(name)) return "range";
  if (NETWORKS.includes(name)) return "network";
  return SHAPES.includes(name) ? "shape" : undefined;
}

/** A number or a time lies at itself. Undefined for an empty range, and for text that is no value of the type. */
export function extentOf(type: DataType, value: Value): Extent | undefined {
  if (value === null) return undefined;
  const extent = extentByKind(type, value);
  return extent?.some(Number.isNaN) ? undefined : extent;
}

function extentByKind(type: DataType, value: NonNullable<Value>): Extent | undefined {
  switch (extentKind(type)) {
    case "range":
      return rangeExtent({ name: RANGE_TYPES.get(type.name)! }, unmarked(value));
    case "network":
      return networkExtent(unmarked(value));
    case "shape":
      return shapeExtent(type, unmarked(value));
    case undefined:
      return [toDouble(value), toDouble(value)];
  }
}

/** A bound that is left out of the range moves inwards: by one for a discrete type, and otherwise by next to nothing. */
function rangeExtent(subtype: DataType, text: string): Extent | undefined {
  const [, open, lower, upper, close] = /^\s*([[(])"?([^,"]*)"?,"?([^,"]*)"?([\])])\s*$/.exec(text) ?? [];
  if (open === undefined) return undefined;
  const bound = (written: string, sign: 1 | -1, isIncluded: boolean): number => {
    if (written.trim() === "") return -sign * Infinity;
    const at = toDouble(readValue(subtype, written.trim()) ?? NaN);
    const step = subtype.name === "numeric" ? Math.abs(at) * Number.EPSILON + Number.MIN_VALUE : 1;
    return isIncluded ? at : at + sign * step;
  };
  const [from, to] = [bound(lower!, 1, open === "["), bound(upper!, -1, close === "]")];
  return from <= to ? [from, to] : undefined;
}

/** IPv6 addresses follow all of IPv4. Only their first 48 bits are told apart. */
function networkExtent(text: string): Extent {
  const [address = "", prefix] = text.split("/");
  const isV6 = address.includes(":");
  const parts = isV6
    ? address
        .split("::")[0]!
        .split(":")
        .map((group) => parseInt(group || "0", 16))
    : address.split(".").map(Number);
  const [count, base, bits] = isV6 ? [3, 2 ** 16, 48] : [4, 2 ** 8, 32];
  const number = Array.from({ length: count }, (_, at) => parts[at] ?? 0).reduce((sum, part) => sum * base + part);
  const size = 2 ** Math.max(0, bits - Number(prefix ?? bits));
  const first = Math.floor(number / size) * size + (isV6 ? 2 ** 32 : 0);
  return [first, first + size - 1];
}

function shapeExtent({ name }: DataType, text: string): Extent | undefined {
  const numbers = /^[\s\d.,()<>e+-]+$/i.test(text) ? (text.match(/[-+]?[\d.]+(e[-+]?\d+)?/gi) ?? []).map(Number) : [];
  if (numbers.length < 2) return undefined;
  const radius = name === "circle" ? numbers.pop()! : 0;
  const axes = [0, 1].map((axis) => numbers.filter((_, at) => at % 2 === axis));
  return [...axes.map((along) => Math.min(...along) - radius), ...axes.map((along) => Math.max(...along) + radius)];
}

/** The shortest way between two extents. */
export function distanceBetween(a: Extent, b: Extent): number {
  const axes = a.length / 2;
  return Math.hypot(
    ...a.slice(0, axes).map((least, axis) => Math.max(0, least - b[axes + axis]!, b[axis]! - a[axes + axis]!)),
  );
}
