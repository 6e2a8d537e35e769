/** The order of partitions, and which one takes a row, as in partbounds.c and execPartition.c. */
import type { DataType, Value } from "../../expression/expression";
import { compareValues } from "../../types/values";
import type { PartitionBound, Partitioning } from "../catalog";
import { firstWhere } from "../../common/search";
import { rowHash } from "./hash";

/** As compareValues, but MINVALUE and MAXVALUE lie beyond text as well. */
export function compareToBound(a: Value, b: Value): number {
  const beyond = (value: Value): number => Number(value === Infinity) - Number(value === -Infinity);
  return beyond(a) - beyond(b) || compareValues(a, b);
}

function compareRows(a: readonly Value[], b: readonly Value[]): number {
  return a.reduce<number>((sign, value, at) => sign || compareToBound(value, b[at]!), 0);
}

export function compareBounds(a: PartitionBound, b: PartitionBound): number {
  if (a.kind === "range" && b.kind === "range") return compareRows(a.from, b.from);
  if (a.kind === "list" && b.kind === "list") return compareValues(a.values[0]!, b.values[0]!);
  if (a.kind === "hash" && b.kind === "hash") return a.modulus - b.modulus || a.remainder - b.remainder;
  return Number(a.kind === "default") - Number(b.kind === "default");
}

export function overlap(a: PartitionBound, b: PartitionBound): boolean {
  if (a.kind === "range" && b.kind === "range") return compareRows(a.from, b.to) < 0 && compareRows(b.from, a.to) < 0;
  if (a.kind === "list" && b.kind === "list") return a.values.some((value) => b.values.includes(value));
  if (a.kind === "hash" && b.kind === "hash") return (a.remainder - b.remainder) % Math.min(a.modulus, b.modulus) === 0;
  return a.kind === b.kind;
}

/**
 * Returns a function that finds the partition for a row's key, like get_partition_for_tuple(). `bounds` must be sorted
 * by `compareBounds`.
 */
export function router(types: readonly DataType[], bounds: readonly PartitionBound[]): Partitioning["partitionOf"] {
  const fallback = bounds.at(-1)?.kind === "default" ? bounds.length - 1 : undefined;
  const ranges = bounds.filter((bound) => bound.kind === "range");
  const byModulus = new Map<number, Map<number, number>>();
  for (const [at, bound] of bounds.entries())
    if (bound.kind === "hash")
      byModulus.set(
        bound.modulus,
        (byModulus.get(bound.modulus) ?? new Map<number, number>()).set(bound.remainder, at),
      );
  const listed = new Map(
    bounds.flatMap((bound, at) => (bound.kind === "list" ? bound.values.map((value) => [value, at]) : [])),
  );
  return (values) => {
    if (byModulus.size > 0) {
      const hash = rowHash(types, values);
      const found = [...byModulus].map(([modulus, byRemainder]) => byRemainder.get(Number(hash % BigInt(modulus))));
      return found.find((at) => at !== undefined);
    }
    if (ranges.length === 0 || values.includes(null)) return listed.get(values[0]!) ?? fallback;
    const at = firstWhere(0, ranges.length, (each) => compareRows(values, ranges[each]!.to) < 0);
    return at < ranges.length && compareRows(values, ranges[at]!.from) >= 0 ? at : fallback;
  };
}
