/** The operators on ranges, networks and shapes, as bounds on the coordinates of an extent. */
import type { DataType } from "../expression";
import { extentKind, extentOf, type Extent } from "../../types/extent";
import type { Search } from "./elements";
import { isConstant } from "../nodes";

/** For each coordinate of an extent, the least and the most that it may be. */
export type Region = [least: number, most: number][];

/** Each operator's meaning. Those of networks are spelled as shifts. */
const RELATIONS: Record<string, Partial<Record<string, "overlaps" | "contains" | "within" | "before" | "after">>> = {
  range: { "&&": "overlaps", "@>": "contains", "<@": "within", "<<": "before", ">>": "after" },
  shape: { "&&": "overlaps", "@>": "contains", "<@": "within", "<<": "before", ">>": "after" },
  network: { "&&": "overlaps", ">>=": "contains", ">>": "contains", "<<=": "within", "<<": "within" },
};

export function hasRegionOperator(type: DataType, operator: string): boolean {
  return RELATIONS[extentKind(type) ?? ""]?.[operator] !== undefined;
}

/** Where a value of the type must lie for `value operator other` to hold. A shape counts as its bounding box. */
export function regionOf(type: DataType, operator: string, other: Extent): Region | undefined {
  const axes = other.length / 2;
  const [least, greatest] = [other.slice(0, axes), other.slice(axes)];
  const [upTo, from] = [(at: number): Region[0] => [-Infinity, at], (at: number): Region[0] => [at, Infinity]];
  const free = least.map(() => from(-Infinity));
  const beside = (at: number, sign: number): number => at + sign * (Math.abs(at) * Number.EPSILON + Number.MIN_VALUE);
  switch (RELATIONS[extentKind(type) ?? ""]?.[operator]) {
    case "overlaps":
      return [...greatest.map(upTo), ...least.map(from)];
    case "contains":
      return [...least.map(upTo), ...greatest.map(from)];
    case "within":
      return [...least.map(from), ...greatest.map(upTo)];
    case "before":
      return [...free, ...free.with(0, upTo(beside(least[0]!, -1)))];
    case "after":
      return [...free.with(0, from(beside(greatest[0]!, 1))), ...free];
    case undefined:
      return undefined;
  }
}

export function liesIn(extent: Extent, region: Region): boolean {
  return region.every(([least, most], at) => extent[at]! >= least && extent[at]! <= most);
}

/** Undefined unless a constant is sought with an operator on extents. */
export function soughtRegion({ operand, operator, sought }: Search): Region | undefined {
  const other = isConstant(sought) ? extentOf(sought.type, sought.value) : undefined;
  return other && regionOf(operand.type, operator, other);
}
