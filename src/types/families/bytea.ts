/** bytea. A value is its hex output form, `\x…`, which sorts as its bytes do. */
import type { TypeFamily } from "../value";
import { OPAQUE } from "./opaque";

function readBytea(text: string): string | undefined {
  if (text.startsWith("\\x")) return /^\\x([\da-f]{2})*$/i.test(text) ? text.toLowerCase() : undefined;
  return `\\x${Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

export const BYTEA_TYPES: TypeFamily = {
  bytea: { ...OPAQUE, read: readBytea, payloadBytes: (value) => Math.max(0, Math.ceil(String(value).length / 2) - 1) },
};
