/** A sampled column's values, from rank to value. Those of a range are spread evenly between its neighbours. */
import { lazy } from "../../common/lazy";
import { listedValues } from "../../data/hidden/arguments";
import { isStandIn, type HiddenValues } from "../../data/hidden/values";
import { nonNullRows, ranksOf, type Column } from "../../data/layout/column";
import { startsOf } from "../../data/layout/permutation";
import { bucketAt } from "../../data/placement/placement";
import type { DataType, Value } from "../../expression/expression";
import { textOrder } from "../../types/collation";
import { numberLine } from "../../types/number-line";
import { typeCategory } from "../../types/types";
import { compareValues } from "../../types/values";
import { spreadTexts } from "../dump/texts";
import type { StoredColumn } from "./sample-format";

export interface BucketValues {
  quantile: Column["quantile"];
  hidden?: HiddenValues;
  /** Each value is one of the key that the column references. */
  areKeys: boolean;
}

/** The value of a bucket at a step from 1 to `steps`. At the last step it is the bucket's bound. */
type Interpolate = (bucket: number, step: number, steps: number) => Value;

export function isDiscrete(type: DataType): boolean {
  return ["integer", "date", "timestamp", "time", "interval"].includes(typeCategory(type));
}

export function isOnNumberLine(type: DataType): boolean {
  return isDiscrete(type) || typeCategory(type) === "fractional";
}

/** Undefined if the listed values cannot be read, or are not in the order of this type. */
export function bucketValues(
  type: DataType,
  { buckets, values }: StoredColumn,
  scale: number,
  referenced: Column | undefined,
): BucketValues | undefined {
  const { common, bounds, hidden } = listedValues(type, new Map(Object.entries(values)));
  const ofValues = buckets.filter(({ kind }) => kind !== "null");
  const next = { common: 0, bound: 0 };
  const ends = ofValues.map(({ kind }) =>
    kind === "bound" ? bounds[next.bound++] : common[kind === "open" ? next.common : next.common++],
  );
  if (!ends.every((value) => value !== undefined)) return undefined;
  if (common.some((value, at) => at > 0 && compareValues(common[at - 1]!, value!) > 0)) return undefined;
  // Rounding may have moved a common value past the bound beside it.
  for (const [at, { kind }] of ofValues.entries())
    if (kind === "bound" && at > 0 && compareValues(ends[at]!, ends[at - 1]!) < 0) ends[at] = ends[at - 1]!;
  for (let at = ends.length - 2; at >= 0; at--)
    if (compareValues(ends[at]!, ends[at + 1]!) > 0) ends[at] = ends[at + 1]!;

  const keys =
    referenced && ends.length > 0 && areComparable(type, ends, referenced)
      ? amongKeys(ofValues, ends, referenced)
      : undefined;
  const interpolate = keys ?? (isOnNumberLine(type) ? betweenNumbers : betweenTexts)(type, ofValues, ends);
  const quantile = quantileOf(buckets, scale, interpolate);
  if (!keys || !hidden) return { quantile, hidden, areKeys: keys !== undefined };
  const keyOf = new Map<Value, Value>(
    ofValues.flatMap(({ kind }, at) => (kind === "common" ? [[ends[at]!, keys(at, 1, 1)] as const] : [])),
  );
  const asKeys = new Set<Value>(keyOf.values());
  const standInOf = (value: Value): Value | undefined => {
    if (asKeys.has(value)) return value;
    const standIn = hidden.standInOf(value);
    return standIn === undefined ? undefined : (keyOf.get(standIn) ?? standIn);
  };
  return { quantile, hidden: { ...hidden, common: asKeys, standInOf }, areKeys: true };
}

type Buckets = StoredColumn["buckets"];

/** A bucket with more values than this works each one out anew. */
const MAX_KEPT_VALUES = 4096;

/** Joins and sorts ask for millions of ranks, so each value is worked out once. */
function quantileOf(buckets: Buckets, scale: number, interpolate: Interpolate): Column["quantile"] {
  const ranks = { starts: startsOf(buckets.map(({ rows }) => rows * scale)) };
  const { starts } = ranks;
  const counts = buckets.map(({ kind, distinct }) => (kind === "null" ? 0 : distinct));
  const kept = buckets.map((): (Value | undefined)[] | undefined => undefined);
  let bucket = 0;
  return (rank) => {
    if (rank < starts[bucket]! || rank >= starts[bucket + 1]!) bucket = bucketAt(ranks, rank);
    const own = bucket;
    const count = counts[own]!;
    if (count === 0) return null;
    const step = Math.floor(((rank - starts[own]!) / (starts[own + 1]! - starts[own]!)) * count + 1e-9);
    if (count > MAX_KEPT_VALUES) return interpolate(own, step + 1, count);
    return ((kept[own] ??= new Array<Value | undefined>(count))[step] ??= interpolate(own, step + 1, count));
  };
}

/** Stand-ins say nothing of where real values lie, and the other way round. */
function areComparable(type: DataType, ends: readonly Value[], referenced: Column): boolean {
  const keys = nonNullRows(referenced);
  return (
    keys > 0 &&
    textOrder(referenced.type) === textOrder(type) &&
    ends.some(isStandIn) === isStandIn(referenced.quantile(keys - 1))
  );
}

/** A foreign key's values are spread over the keys that lie between its bounds, so that each has its parent. */
function amongKeys(buckets: Buckets, ends: readonly Value[], referenced: Column): Interpolate {
  const lastKey = nonNullRows(referenced) - 1;
  let before = -1;
  const lastRanks = buckets.map(({ kind }, at) => {
    const { from, to } = ranksOf(referenced, ends[at]!);
    const last = { common: Math.max(from, before + 1), open: from - 1, bound: to - 1, null: before }[kind];
    return (before = Math.min(lastKey, Math.max(before, last)));
  });
  return (bucket, step, steps) => {
    const [last, before = last - 1] = [lastRanks[bucket]!, lastRanks[bucket - 1]];
    return referenced.quantile(Math.max(0, before + Math.ceil((step * (last - before)) / steps)));
  };
}

function betweenNumbers(type: DataType, buckets: Buckets, ends: readonly Value[]): Interpolate {
  const { positionOf, valueAt } = numberLine(type, ends[0] ?? 0);
  const positions = ends.map(positionOf);
  const discrete = isDiscrete(type);
  return (bucket, step, steps) => {
    const isOpen = buckets[bucket]!.kind === "open";
    if (!isOpen && step === steps) return ends[bucket]!;
    const high = positions[bucket]! - Number(isOpen && discrete);
    const low = positions[bucket - 1] ?? high;
    if (!(low < high) || !Number.isFinite(high - low)) return ends[Math.max(0, bucket - 1)]!;
    const distance = ((high - low) * step) / (steps + Number(isOpen && !discrete));
    return valueAt(Math.min(high, low + (discrete ? Math.ceil(distance) : distance)));
  };
}

function betweenTexts(_: DataType, buckets: Buckets, ends: readonly Value[]): Interpolate {
  const grain = 1 + buckets.reduce((most, { distinct }) => Math.max(most, distinct), 1);
  const count = (ends.length - 1) * grain + 1;
  const textAt = lazy(() =>
    spreadTexts(ends as string[], { rows: count, distinct: count, sampleRows: count, seed: 0 }),
  );
  return (bucket, step, steps) => {
    const isOpen = buckets[bucket]!.kind === "open";
    if ((!isOpen && step === steps) || bucket === 0 || typeof ends[bucket] !== "string") return ends[bucket]!;
    return textAt()((bucket - 1) * grain + Math.round((grain * step) / (steps + Number(isOpen))));
  };
}
