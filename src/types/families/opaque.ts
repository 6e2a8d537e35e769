/** Types whose values stay as they were written, and sort as text. Only their sizes are PostgreSQL's. */
import {
  VARLENA,
  VARLENA_HEADER_BYTES,
  type DataType,
  type TypeDefinition,
  type TypeFamily,
  type Value,
} from "../value";
import { utf8Bytes } from "./text";

/** Any type that no family defines. */
export const OPAQUE: TypeDefinition = {
  category: "other",
  ...VARLENA,
  read: (text) => text,
  print: String,
  payloadBytes: (value) => utf8Bytes(String(value)),
};

function named(names: string, differences: Partial<TypeDefinition>): TypeFamily {
  return Object.fromEntries(names.split(" ").map((name) => [name, { ...OPAQUE, ...differences }]));
}

/** A count of the bits, then the bits. */
const bitStringBytes = (bits: number): number => 4 + Math.ceil(bits / 8);

const BIT_STRING: Partial<TypeDefinition> = {
  payloadBytes: (value) => bitStringBytes(String(value).length),
  maximumBytes: (bits) => VARLENA_HEADER_BYTES + bitStringBytes(bits),
};

/** The OID of its type, two bounds, and a byte of flags. */
const rangeBytes = (boundBytes: number): number => 4 + 2 * boundBytes + 1;

/** pgvector's: a count of the dimensions, two spare bytes, and the numbers. */
function vectorBytes(numberBytes: number, value: Value, { modifiers }: DataType): number {
  return 4 + numberBytes * (modifiers?.[0] ?? String(value).split(",").length);
}

export const OPAQUE_TYPES: TypeFamily = {
  ...named("char", { lengthBytes: 1, alignBytes: 1 }),
  ...named("xid regclass", { lengthBytes: 4 }),
  ...named("macaddr", { lengthBytes: 6 }),
  ...named("macaddr8", { lengthBytes: 8 }),
  ...named("pg_lsn xid8", { lengthBytes: 8, alignBytes: 8 }),
  ...named("point", { lengthBytes: 16, alignBytes: 8 }),
  ...named("circle line", { lengthBytes: 24, alignBytes: 8 }),
  ...named("box lseg", { lengthBytes: 32, alignBytes: 8 }),
  ...named("path polygon", { alignBytes: 8 }),
  ...named("int8range tsrange tstzrange", { alignBytes: 8, unequalImages: true, payloadBytes: () => rangeBytes(8) }),
  ...named("int4range daterange", { unequalImages: true, payloadBytes: () => rangeBytes(4) }),
  ...named("int8multirange tsmultirange tstzmultirange", { alignBytes: 8, unequalImages: true }),
  ...named("numrange int4multirange nummultirange datemultirange", { unequalImages: true }),
  ...named("vector", { payloadBytes: (value, type) => vectorBytes(4, value, type) }),
  ...named("halfvec", { payloadBytes: (value, type) => vectorBytes(2, value, type) }),
  ...named("tsvector tsquery", { unequalImages: true }),
  ...named("inet cidr", { payloadBytes: (value) => (String(value).includes(":") ? 18 : 6) }),
  ...named("bit", BIT_STRING),
  ...named("varbit", { ...BIT_STRING, label: "bit varying%" }),
};
