/** The common types by name, and what can be asked of any type. */
import type { TypeName } from "../sql/syntax";
import { definitionOf } from "./definitions";
import { isUtc } from "./time-zone";
import type { DataType, TypeCategory } from "./value";

export { defaultWidthBytes, payloadBytes, typeStorage } from "./storage";

export const BOOL: DataType = { name: "bool" };
export const INT4: DataType = { name: "int4" };
export const INT8: DataType = { name: "int8" };
export const FLOAT8: DataType = { name: "float8" };
export const NUMERIC: DataType = { name: "numeric" };
export const TEXT: DataType = { name: "text" };
export const TIMESTAMPTZ: DataType = { name: "timestamptz" };
export const INTERVAL: DataType = { name: "interval" };
export const UNKNOWN: DataType = { name: "unknown" };

const SERIALS = new Map(
  Object.entries({
    smallserial: "int2",
    serial2: "int2",
    serial: "int4",
    serial4: "int4",
    bigserial: "int8",
    serial8: "int8",
  }),
);

export function resolveType(name: TypeName, enumType: (name: string) => DataType | undefined): DataType {
  const builtIn = { name: SERIALS.get(name.name) ?? name.name };
  const type = name.modifiers.length > 0 ? { ...builtIn, modifiers: name.modifiers } : (enumType(name.name) ?? builtIn);
  if (name.array) return arrayOf(type);
  return name.collation === undefined ? type : { ...type, collation: name.collation };
}

export function arrayOf(element: DataType): DataType {
  return { name: `_${element.name}`, element };
}

export function withoutModifiers(type: DataType): DataType {
  return type.modifiers ? { ...type, modifiers: undefined } : type;
}

export function typeCategory(type: DataType): TypeCategory {
  return definitionOf(type).category;
}

export function isUnknown(type: DataType): boolean {
  return type.name === UNKNOWN.name;
}

export function isNumber(type: DataType): boolean {
  const category = typeCategory(type);
  return category === "integer" || category === "fractional";
}

/** A date or a timestamp. */
export function isMoment(type: DataType): boolean {
  const category = typeCategory(type);
  return category === "date" || category === "timestamp";
}

/** As format_type spells it. */
export function typeLabel(type: DataType): string {
  if (type.element) return `${typeLabel(type.element)}[]`;
  const given = type.name === "numeric" && type.modifiers?.length === 1 ? [...type.modifiers, 0] : type.modifiers;
  const modifiers = given ? `(${given.join(",")})` : "";
  if (type.name === "bpchar" && modifiers) return `character${modifiers}`;
  return definitionOf(type).label?.replace("%", modifiers) ?? type.name + modifiers;
}

/** As a session with this TimeZone sees the type. */
export function inTimeZone(type: DataType, setting: string | undefined): DataType {
  const { element } = type;
  const timeZone = setting === undefined || isUtc(setting) ? undefined : setting;
  if ((element ?? type).timeZone === timeZone || !isMoment(element ?? type)) return type;
  return element ? arrayOf({ ...element, timeZone }) : { ...type, timeZone };
}

/** Like a B-tree operator class's equalimage function. */
export function supportsDeduplication(type: DataType): boolean {
  return !definitionOf(type).unequalImages;
}
