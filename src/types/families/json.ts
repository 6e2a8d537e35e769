/** json and jsonb. A value is its output form, and sorts as text. */
import { aligned, VARLENA_HEADER_BYTES, type TypeFamily } from "../value";
import { numericBytes } from "./numeric";
import { OPAQUE } from "./opaque";
import { utf8Bytes } from "./text";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export function readJson(text: string): Json | undefined {
  try {
    // With a reviver JSON.parse recurses, and so refuses a document that is too deep for our own recursive functions.
    return JSON.parse(text, (_key, value: Json) => value) as Json;
  } catch {
    return undefined;
  }
}

/** Prints as jsonb_out() does. jsonb stores shorter keys first. */
export function formatJsonb(json: Json): string {
  if (typeof json !== "object" || json === null) return JSON.stringify(json);
  if (Array.isArray(json)) return `[${json.map(formatJsonb).join(", ")}]`;
  const entries = Object.entries(json).sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1));
  return `{${entries.map(([key, value]) => `${JSON.stringify(key)}: ${formatJsonb(value)}`).join(", ")}}`;
}

/** Where a jsonb value ends, as convertJsonbValue() lays it out. A container has a word for itself and each child. */
function jsonbEnd(json: Json, offset: number): number {
  if (json === null || typeof json === "boolean") return offset;
  if (typeof json === "string") return offset + utf8Bytes(json);
  if (typeof json === "number") return aligned(offset, 4) + VARLENA_HEADER_BYTES + numericBytes(json);
  const children = Array.isArray(json) ? json : [...Object.keys(json), ...Object.values(json)];
  return children.reduce<number>((end, child) => jsonbEnd(child, end), aligned(offset, 4) + 4 * (1 + children.length));
}

export const JSON_TYPES: TypeFamily = {
  json: { ...OPAQUE, read: (text) => (readJson(text) === undefined ? undefined : text) },
  jsonb: {
    ...OPAQUE,
    unequalImages: true,
    read: (text) => {
      const json = readJson(text);
      return json === undefined ? undefined : formatJsonb(json);
    },
    payloadBytes: (value) => {
      const json = readJson(String(value)) ?? null;
      // A lone scalar is stored as an array of one.
      return jsonbEnd(typeof json === "object" && json !== null ? json : [json], 0);
    },
  },
};
