/** uuid, as in uuid.c. A value is its output form, which sorts as its bytes do. */
import type { TypeFamily } from "../value";

function readUuid(text: string): string | undefined {
  const digits = text
    .trim()
    .replace(/^\{|\}$|-/g, "")
    .toLowerCase();
  return /^[\da-f]{32}$/.test(digits) ? digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") : undefined;
}

export const UUID_TYPES: TypeFamily = {
  uuid: { category: "uuid", lengthBytes: 16, alignBytes: 1, read: readUuid, print: String },
};
