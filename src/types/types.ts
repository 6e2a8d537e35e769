/** What PostgreSQL 18's pg_type says of the built-in types. Any other type is taken for an opaque varlena. */
import type { TypeName } from "../sql/syntax";
import type { DataType } from "../expression/expression";

export { payloadBytes } from "./payload";
export { defaultWidthBytes, typeStorage } from "./storage";

export const BOOL: DataType = { name: "bool" };
export const INT4: DataType = { name: "int4" };
export const INT8: DataType = { name: "int8" };
export const FLOAT8: DataType = { name: "float8" };
export const NUMERIC: DataType = { name: "numeric" };
export const TEXT: DataType = { name: "text" };
export const UUID: DataType = { name: "uuid" };
export const DATE: DataType = { name: "date" };
export const TIMESTAMPTZ: DataType = { name: "timestamptz" };
export const INTERVAL: DataType = { name: "interval" };
export const UNKNOWN: DataType = { name: "unknown" };

export type TypeCategory =
  | "integer"
  | "fractional"
  | "date"
  | "timestamp"
  | "time"
  | "interval"
  | "boolean"
  | "enum"
  | "text"
  | "uuid"
  | "other";

const CATEGORIES = new Map<string, TypeCategory>(
  Object.entries({
    int2: "integer",
    int4: "integer",
    int8: "integer",
    oid: "integer",
    numeric: "fractional",
    float4: "fractional",
    float8: "fractional",
    money: "fractional",
    date: "date",
    timestamp: "timestamp",
    timestamptz: "timestamp",
    time: "time",
    timetz: "time",
    interval: "interval",
    bool: "boolean",
    text: "text",
    varchar: "text",
    bpchar: "text",
    name: "text",
    citext: "text",
    uuid: "uuid",
  } as const),
);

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

/** `%` stands for the modifiers. */
const LABELS = new Map(
  Object.entries({
    bool: "boolean",
    int2: "smallint",
    int4: "integer",
    int8: "bigint",
    float4: "real",
    float8: "double precision",
    varchar: "character varying%",
    varbit: "bit varying%",
    interval: "interval",
    time: "time% without time zone",
    timetz: "time% with time zone",
    timestamp: "timestamp% without time zone",
    timestamptz: "timestamp% with time zone",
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
  return type.modifiers ? { name: type.name } : type;
}

export function typeCategory(type: DataType): TypeCategory {
  return type.labels ? "enum" : (CATEGORIES.get(type.name) ?? "other");
}

export function isUnknown(type: DataType): boolean {
  return type.name === UNKNOWN.name;
}

export function isNumber(type: DataType): boolean {
  const category = typeCategory(type);
  return category === "integer" || category === "fractional";
}

export function isMoment(type: DataType): boolean {
  const category = typeCategory(type);
  return category === "date" || category === "timestamp";
}

/** As format_type spells it. */
export function typeLabel(type: DataType): string {
  if (type.element) return `${typeLabel(type.element)}[]`;
  const modifiers = type.modifiers ? `(${type.modifiers.join(",")})` : "";
  if (type.name === "bpchar" && modifiers) return `character${modifiers}`;
  return LABELS.get(type.name)?.replace("%", modifiers) ?? type.name + modifiers;
}

/** A B-tree merges duplicates only if equal values have equal bytes, which 1.0 and 1.00, or 0 and -0, do not. */
export function supportsDeduplication(type: DataType): boolean {
  return !type.element && !/^(numeric|float[48]|interval|jsonb|citext|tsvector|tsquery|\w+range)$/.test(type.name);
}
