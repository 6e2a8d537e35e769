/**
 * The string types, as in varlena.c and varchar.c, and citext. A char(n) is kept without its padding. In a collation
 * that does not sort by code point, a value is a marked string: see collation.ts.
 */
import { textOrder } from "../collation";
import { marked, unmarked } from "../marked";
import { VARLENA, VARLENA_HEADER_BYTES, type DataType, type TypeDefinition, type TypeFamily } from "../value";

/** The database is taken to be in UTF-8. */
const MAX_CHARACTER_BYTES = 4;

export function utf8Bytes(text: string): number {
  return /[\u0080-\uffff]/.test(text) ? new TextEncoder().encode(text).length : text.length;
}

/** Cuts it to the type's length, as an explicit cast does. */
function readText(text: string, type: DataType): string {
  const limit = type.modifiers?.[0] ?? Infinity;
  const cut = text.length > limit ? Array.from(text).slice(0, limit).join("") : text;
  const trimmed = type.name === "bpchar" && cut.endsWith(" ") ? cut.trimEnd() : cut;
  const order = textOrder(type);
  return order === undefined ? trimmed : marked(order, trimmed);
}

const TEXT: TypeDefinition = {
  category: "text",
  ...VARLENA,
  read: readText,
  print: unmarked,
  payloadBytes: (value) => utf8Bytes(unmarked(value)),
};

const maximumBytes = (characters: number): number => VARLENA_HEADER_BYTES + characters * MAX_CHARACTER_BYTES;

export const TEXT_TYPES: TypeFamily = {
  text: TEXT,
  citext: { ...TEXT, unequalImages: true },
  name: { ...TEXT, lengthBytes: 64, alignBytes: 1 },
  varchar: { ...TEXT, label: "character varying%", maximumBytes },
  bpchar: {
    ...TEXT,
    print: (value, { modifiers }) => unmarked(value).padEnd(modifiers?.[0] ?? 0),
    payloadBytes: (value, { modifiers }) => {
      const text = unmarked(value);
      return utf8Bytes(text) + Math.max(0, (modifiers?.[0] ?? 0) - Array.from(text).length);
    },
    maximumBytes,
  },
};
