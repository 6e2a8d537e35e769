/** The size of a value as PostgreSQL 18 stores it, before compression. */
import { splitArray } from "./array-literal";
import type { DataType, Value } from "../expression/expression";
import { readJson, type Json } from "./json";
import { typeStorage, VARLENA_HEADER_BYTES } from "./storage";

/** A varlena's bytes without its header; the length of any other type. */
export function payloadBytes(type: DataType, value: Value): number {
  if (value === null) return 0;
  const { lengthBytes } = typeStorage(type);
  if (lengthBytes > 0) return lengthBytes;
  const text = String(value);
  if (type.element) return arrayBytes(type.element, splitArray(text));
  switch (type.name) {
    case "numeric":
      return numericBytes(Number(value));
    case "bpchar":
      return utf8Bytes(text) + Math.max(0, (type.modifiers?.[0] ?? 0) - Array.from(text).length);
    case "bytea":
      return Math.max(0, Math.ceil(text.length / 2) - 1);
    case "inet":
    case "cidr":
      return text.includes(":") ? 18 : 6;
    case "bit":
    case "varbit":
      return 4 + Math.ceil(text.length / 8);
    case "jsonb": {
      const json = readJson(text) ?? null;
      // A lone scalar is stored as an array of one.
      return jsonbEnd(typeof json === "object" && json !== null ? json : [json], 0);
    }
    default:
      return utf8Bytes(text);
  }
}

export function utf8Bytes(text: string): number {
  return /[\u0080-\uffff]/.test(text) ? new TextEncoder().encode(text).length : text.length;
}

/** A two-byte header, then a word for each base-10000 digit from the first to the last that is not zero. */
function numericBytes(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return 2;
  const [mantissa = "", exponent] = Math.abs(value).toExponential().split("e");
  const highest = Number(exponent);
  const lowest = highest - Math.max(0, mantissa.length - 2);
  return 2 + 2 * (Math.floor(highest / 4) - Math.floor(lowest / 4) + 1);
}

function arrayBytes(element: DataType, items: (string | null)[]): number {
  const headerBytes = items.length === 0 ? 16 : 24;
  const bitmapBytes = items.includes(null) ? align(Math.ceil(items.length / 8), 8) : 0;
  const { lengthBytes, alignBytes } = typeStorage(element);
  let bytes = headerBytes + bitmapBytes;
  for (const item of items) {
    if (item === null) continue;
    bytes += align(payloadBytes(element, item) + (lengthBytes < 0 ? VARLENA_HEADER_BYTES : 0), alignBytes);
  }
  return bytes - VARLENA_HEADER_BYTES;
}

/** Where a jsonb value ends. A container has a word for itself and one for each key and value. */
function jsonbEnd(json: Json, offset: number): number {
  if (json === null || typeof json === "boolean") return offset;
  if (typeof json === "string") return offset + utf8Bytes(json);
  if (typeof json === "number") return align(offset, 4) + VARLENA_HEADER_BYTES + numericBytes(json);
  const children = Array.isArray(json) ? json : [...Object.keys(json), ...Object.values(json)];
  return children.reduce<number>((end, child) => jsonbEnd(child, end), align(offset, 4) + 4 * (1 + children.length));
}

function align(bytes: number, to: number): number {
  return Math.ceil(bytes / to) * to;
}
