/** Order, input and output of values, as PostgreSQL 18 has them with the C collation, ISO dates and UTC. */
import { Unsupported } from "../common/unsupported";
import { joinArray, splitArray } from "./array-literal";
import { DAY_US, formatClock, formatDate, readTime, readTimestamp, roundFraction, timeOfDayUs } from "./datetime";
import type { Comparator, DataType, Value } from "../expression/expression";
import { formatInterval, readInterval } from "./interval";
import { formatJsonb, readJson } from "./json";
import { formatDecimal, formatFloat, greatestInteger, roundHalfAway } from "./numbers";
import { formatTid, readTid } from "./tid";
import { isMoment, typeCategory, typeLabel, withoutModifiers } from "./types";

/** NULL is greatest, and NaN next. */
export function compareValues(a: Value, b: Value): number {
  if (a === b) return 0;
  if (a === null) return 1;
  if (b === null) return -1;
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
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

export function formatValue(type: DataType, value: Value): string {
  if (value === null) return "NULL";
  if (typeof value === "boolean") return value ? "t" : "f";
  if (typeof value === "string") return type.name === "bpchar" ? value.padEnd(type.modifiers?.[0] ?? 0) : value;
  switch (typeCategory(type)) {
    case "enum":
      return type.labels?.[value] ?? String(value);
    case "date":
      return formatInfinity(value) ?? formatDate(value * DAY_US);
    case "timestamp":
      return formatInfinity(value) ?? `${formatDate(value)} ${formatClock(timeOfDayUs(value))}${zoneOf(type)}`;
    case "time":
      return formatClock(value) + zoneOf(type);
    case "interval":
      return formatInterval({ us: value, months: 0 });
    default:
      if (type.name === "tid") return formatTid(value);
      if (type.name.startsWith("float")) return formatFloat(value, type.name === "float4");
      return formatDecimal(value, scaleOf(type));
  }
}

function formatInfinity(value: number): string | undefined {
  return Number.isFinite(value) ? undefined : String(value).toLowerCase();
}

function zoneOf(type: DataType): string {
  return type.name.endsWith("tz") ? "+00" : "";
}

/** The decimal places that a numeric(p, s) keeps. */
export function scaleOf(type: DataType): number | undefined {
  return type.name === "numeric" && type.modifiers ? (type.modifiers[1] ?? 0) : undefined;
}

export function parseValue(type: DataType, text: string): Value {
  const value = readValue(type, text);
  if (value !== undefined) return value;
  const label = typeLabel(withoutModifiers(type));
  if (type.labels) throw new Unsupported(`invalid input value for enum ${label}: "${text}"`);
  if (type.element) throw new Unsupported(`malformed array literal: "${text}"`);
  if (typeCategory(type) === "integer" && /^\s*[+-]?\d+\s*$/.test(text)) {
    throw new Unsupported(`value "${text}" is out of range for type ${label}`);
  }
  if (type.name === "timestamptz" && /:\d\d(\.\d+)? ?[a-z][\w/]{2,}$/i.test(text)) {
    throw new Unsupported(`named time zones are not modelled: write "${text}" with an offset such as +02`);
  }
  if (isMoment(type) && /^\d{4}-\d\d?-\d\d?$/.test(text))
    throw new Unsupported(`date/time field value out of range: "${text}"`);
  throw new Unsupported(`invalid input syntax for type ${label}: "${text}"`);
}

/** Undefined if the text is not a value of the type. */
export function readValue(type: DataType, text: string): Value | undefined {
  const trimmed = text.trim();
  switch (typeCategory(type)) {
    case "integer":
      return readInteger(type, trimmed);
    case "fractional":
      return readFraction(type, trimmed);
    case "date": {
      const us = readTimestamp(trimmed, false);
      return us === undefined ? undefined : Math.floor(us / DAY_US);
    }
    case "timestamp": {
      const us = readTimestamp(trimmed, type.name === "timestamptz");
      return us === undefined ? undefined : roundFraction(us, type.modifiers?.[0]);
    }
    case "time":
      return trimmed.includes(":") ? readTime(trimmed, type.name === "timetz") : undefined;
    case "interval":
      return readInterval(trimmed)?.us;
    case "boolean":
      return /^(t|tr|tru|true|y|ye|yes|on|1)$/i.test(trimmed)
        ? true
        : /^(f|fa|fal|fals|false|n|no|of|off|0)$/i.test(trimmed)
          ? false
          : undefined;
    case "enum":
      return type.labels?.includes(text) ? type.labels.indexOf(text) : undefined;
    case "text":
      return fitText(type, text);
    case "uuid":
      return readUuid(trimmed);
    case "other":
      return type.name === "tid" ? readTid(trimmed) : readOther(type, text);
  }
}

function readInteger(type: DataType, text: string): number | undefined {
  if (!/^([+-]?\d[\d_]*|0[xob][\da-f_]+)$/i.test(text)) return undefined;
  const value = Number(text.replaceAll("_", "")) + 0;
  const greatest = greatestInteger(type.name);
  return value <= greatest && value >= -greatest - 1 ? value : undefined;
}

function readFraction(type: DataType, text: string): number | undefined {
  if (/^nan$/i.test(text)) return NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  const value = Number(text.replace(type.name === "money" ? /[$,]/g : /_/g, ""));
  if (text === "" || Number.isNaN(value)) return undefined;
  const scale = scaleOf(type);
  if (scale !== undefined) return roundHalfAway(value, scale);
  return type.name === "float4" ? Math.fround(value) : value;
}

function fitText(type: DataType, text: string): string {
  const limit = type.modifiers?.[0] ?? Infinity;
  const cut = text.length > limit ? Array.from(text).slice(0, limit).join("") : text;
  return type.name === "bpchar" && cut.endsWith(" ") ? cut.trimEnd() : cut;
}

function readUuid(text: string): string | undefined {
  const digits = text.replace(/^\{|\}$|-/g, "").toLowerCase();
  return /^[\da-f]{32}$/.test(digits) ? digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") : undefined;
}

function readOther(type: DataType, text: string): string | undefined {
  if (type.element) return readArray(type.element, text.trim());
  if (type.name === "bytea") {
    if (text.startsWith("\\x")) return /^\\x([\da-f]{2})*$/i.test(text) ? text.toLowerCase() : undefined;
    return `\\x${Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  }
  if (type.name !== "json" && type.name !== "jsonb") return text;
  const json = readJson(text);
  if (json === undefined) return undefined;
  return type.name === "json" ? text : formatJsonb(json);
}

function readArray(element: DataType, text: string): string | undefined {
  if (!text.startsWith("{") || !text.endsWith("}")) return undefined;
  const values = splitArray(text).map((item) => (item === null ? null : readValue(element, item)));
  return values.every((value) => value !== undefined) ? formatArray(element, values) : undefined;
}

export function formatArray(element: DataType, values: readonly Value[]): string {
  return joinArray(values.map((value) => (value === null ? null : formatValue(element, value))));
}

export function arrayElements(element: DataType, literal: string): Value[] {
  return splitArray(literal).map((item) => (item === null ? null : (readValue(element, item) ?? null)));
}

/** A key for a Map, under which lists of equal values meet. */
export function keyOfValues(values: readonly Value[]): string {
  return JSON.stringify(values);
}

/** A key for a Map, under which equal values meet. */
export function keyOfValue(value: Value): Value {
  return value;
}

/** The nearest double to a value of a number type. */
export function toDouble(value: Value): number {
  return Number(value);
}
