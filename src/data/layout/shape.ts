/** Invents a column's values and layout, from what a hint states or, where nothing is known, from its type. */
import { textMarker } from "../../types/collation";
import { DAY_US } from "../../types/datetime";
import { fromDouble } from "../../types/decimal";
import { unmarked } from "../../types/marked";
import { numberLine } from "../../types/number-line";
import type { DataType, Value } from "../../expression/expression";
import { defaultWidthBytes, isNumber, TEXT, typeCategory } from "../../types/types";
import { formatArray, toDouble } from "../../types/values";
import { countDistinct, columnFromRanks, nonNullRows, plainTraits, type Column } from "./column";
import { jitter } from "./jitter";
import {
  compose,
  cyclic,
  evenParts,
  IDENTITY,
  reversed,
  scattered,
  scatteredRuns,
  randomSplit,
  type Permutation,
} from "./permutation";
import { hexAt, uuidAt } from "./stand-in";

export type Layout =
  { kind: "ascending" | "descending" | "scattered" | "cyclic" } | { kind: "runs" | "noisy"; rows: number };

export interface Shape {
  layout?: Layout;
  distinct?: number;
  nullShare?: number;
  widthBytes?: number;
  min?: number;
  max?: number;
}

/** PostgreSQL's DEFAULT_NUM_DISTINCT. */
const DEFAULT_DISTINCT = 200;
const HISTORY_DAYS = 365;

/** Points in time arrive in order over the past year; anything else has the planner's 200 values, scattered. */
export function usualShape(type: DataType, rows: number, nowUs: number): Shape {
  const today = Math.floor(nowUs / DAY_US);
  const inOrder = { layout: { kind: "ascending" } } as const;
  switch (typeCategory(type)) {
    case "timestamp":
      return { ...inOrder, distinct: rows, min: nowUs - HISTORY_DAYS * DAY_US, max: nowUs };
    case "date":
      return { ...inOrder, distinct: HISTORY_DAYS + 1, min: today - HISTORY_DAYS, max: today };
    case "time":
    case "interval":
      return { distinct: DEFAULT_DISTINCT, min: 0, max: DAY_US - 1e6 };
    case "boolean":
      return { distinct: 2 };
    default:
      return { distinct: type.labels?.size ?? DEFAULT_DISTINCT };
  }
}

/** A column of invented values. Its layout is scattered unless stated. */
export function inventedColumn(type: DataType, rows: number, shape: Shape, seed: number): Column {
  const distinct = Math.max(1, Math.min(shape.distinct ?? DEFAULT_DISTINCT, rows, maxDistinct(type, shape)));
  const layout = shape.layout ?? { kind: "scattered" };
  const traits = { ...plainTraits(type), fidelity: "guess", random: layout.kind === "scattered" } as const;
  const { order, values } = withNulls(rows, orderOf(layout, rows, distinct, seed), shape.nullShare ?? 0, seed);
  const levels = evenParts(values, distinct);
  const valueOf = inventedValues(type, distinct, shape);
  return columnFromRanks(traits, rows, (rank) => (rank < values ? valueOf(levels.partAt(rank)) : null), order);
}

/** Overrides what the shape states, and keeps the rest of the column as far as it can. */
export function reshaped(column: Column, shape: Shape, seed: number): Column {
  const { rows, type } = column;
  const known = nonNullRows(column);
  const present = Math.max(1, countDistinct(column));
  const distinct = Math.min(shape.distinct ?? present, rows);
  const layout = shape.layout ? orderOf(shape.layout, rows, distinct, seed) : column.order;
  const { order, values } =
    shape.nullShare === undefined && !shape.layout
      ? { order: layout, values: known }
      : withNulls(rows, layout, shape.nullShare ?? 1 - known / rows, seed);
  const traits = { ...column, random: shape.layout ? shape.layout.kind === "scattered" : column.random };
  const levels = evenParts(values, distinct);

  const invents = known === 0 || distinct > present || (shape.min ?? shape.max ?? shape.widthBytes) !== undefined;
  if (invents) {
    const valueOf = inventedValues(type, distinct, { ...presentRange(column, known, distinct), ...shape });
    const quantile = (rank: number): Value => (rank < values ? valueOf(levels.partAt(rank)) : null);
    return columnFromRanks({ ...traits, fidelity: "guess" }, rows, quantile, order);
  }
  const snap = (rank: number): number => (shape.distinct === undefined ? rank : levels.startOf(levels.partAt(rank)));
  const quantile = (rank: number): Value =>
    rank < values ? column.quantile(Math.floor((snap(rank) / values) * known + 1e-6)) : null;
  return columnFromRanks(distinct < present ? { ...traits, fidelity: "stand-in" } : traits, rows, quantile, order);
}

function presentRange(column: Column, known: number, distinct: number): Shape {
  const [least = null, greatest = null] = known > 0 ? [column.quantile(0), column.quantile(known - 1)] : [];
  if (least === null || typeof least === "boolean") return {};
  if (typeof least === "string" && !isNumber(column.type)) return { widthBytes: unmarked(least).length };
  const [min, max] = [toDouble(least), toDouble(greatest)];
  return max > min && maxDistinct(column.type, { min, max }) >= distinct ? { min, max } : { min };
}

function orderOf(layout: Layout, rows: number, distinct: number, seed: number): Permutation {
  switch (layout.kind) {
    case "ascending":
      return IDENTITY;
    case "descending":
      return reversed(rows);
    case "scattered":
      return scattered(rows, seed);
    case "cyclic":
      return cyclic(rows, { length: distinct, phase: 0 });
    case "runs":
      return scatteredRuns(rows, { length: layout.rows, phase: 0 }, seed);
    case "noisy":
      return jitter(rows, (share) => share * layout.rows, seed);
  }
}

/** Makes rows NULL at random, and leaves the others in their order. */
export function withNulls(
  rows: number,
  order: Permutation,
  share: number,
  seed: number,
): { order: Permutation; values: number } {
  if (share === 0) return { order, values: rows };
  const dealt = randomSplit(rows, [1 - share, share], seed);
  return { order: compose(order, dealt), values: dealt.starts[1]! };
}

/** How many different values the type and the range can hold. */
function maxDistinct(type: DataType, { min, max }: Shape): number {
  const category = typeCategory(type);
  if (category === "boolean") return 2;
  const whole = (category === "integer" || category === "date") && min !== undefined && max !== undefined;
  return type.labels?.size ?? (whole ? max - min + 1 : Infinity);
}

/** A value of the type that takes about so many bytes. */
function valueOfWidth(type: DataType, hex: (digits: number) => string, bytes: number): string {
  if (type.name === "bytea") return `\\x${hex(2 * bytes)}`;
  return type.name === "jsonb" ? `"x${hex(Math.max(8, bytes - 9))}"` : hex(bytes);
}

/** The limit of a varchar says little about its values, so they are as wide as text's if they may be. */
function usualWidthBytes(type: DataType): number {
  return Math.min(defaultWidthBytes(type.name === "varchar" ? TEXT : type), type.modifiers?.[0] ?? Infinity);
}

/** Of one element each. They are sorted as text, since that is how arrays are compared. */
function inventedArrays(element: DataType, distinct: number): (level: number) => Value {
  const isText = ["text", "uuid", "other"].includes(typeCategory(element));
  const count = isText ? distinct : Math.min(distinct, DEFAULT_DISTINCT, maxDistinct(element, {}));
  const elementAt = inventedValues(element, count, {});
  const arrayAt = (level: number): string => formatArray(element, [elementAt(level)]);
  if (isText) return arrayAt;
  const arrays = Array.from({ length: count }, (_, level) => arrayAt(level)).sort();
  return (level) => arrays[Math.floor((level * count) / distinct)]!;
}

function inventedValues(type: DataType, distinct: number, shape: Shape): (level: number) => Value {
  const category = typeCategory(type);
  const fraction = (level: number): number => (level + 0.5) / distinct;
  switch (category) {
    case "boolean":
      return (level) => level > 0;
    case "enum": {
      const sortOrders = [...type.labels!.values()];
      return (level) => sortOrders[level] ?? level;
    }
    case "uuid":
      return (level) => uuidAt(fraction(level));
    case "text":
    case "other": {
      const { element } = type;
      if (element && shape.widthBytes === undefined) return inventedArrays(element, distinct);
      const digits = shape.widthBytes ?? usualWidthBytes(type);
      const mark = textMarker(type);
      return (level) => mark(valueOfWidth(type, (count) => hexAt(fraction(level), count), digits));
    }
    default: {
      const min = shape.min ?? Math.min(1, (shape.max ?? Infinity) - distinct + 1);
      const step = shape.max === undefined ? 1 : (shape.max - min) / Math.max(1, distinct - 1);
      const { positionOf, valueAt } = numberLine(type, fromDouble(min));
      const first = positionOf(fromDouble(min));
      return (level) => valueAt(first + (category === "fractional" ? level * step : Math.round(level * step)));
    }
  }
}
