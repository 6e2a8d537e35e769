/** Lengths and alignments as in PostgreSQL 18's pg_type, and the widths that it assumes in a UTF-8 database. */
import type { DataType } from "../expression/expression";

export interface TypeStorage {
  /** -1 for a varlena. */
  lengthBytes: number;
  alignBytes: number;
}

export const VARLENA_HEADER_BYTES = 4;
const NUMERIC_HEADER_BYTES = 8;
const MAX_CHARACTER_BYTES = 4;
const GUESSED_WIDTH_BYTES = 32;

const LAYOUTS: [lengthBytes: number, alignBytes: number, names: string][] = [
  [1, 1, "bool char"],
  [2, 2, "int2"],
  [4, 4, "int4 float4 date oid xid regclass"],
  [6, 2, "tid"],
  [6, 4, "macaddr"],
  [8, 4, "macaddr8"],
  [8, 8, "int8 float8 money time timestamp timestamptz pg_lsn xid8"],
  [12, 8, "timetz"],
  [16, 1, "uuid"],
  [16, 8, "interval point"],
  [24, 8, "circle line"],
  [32, 8, "box lseg"],
  [64, 1, "name"],
  [-1, 8, "int8range tsrange tstzrange path polygon"],
];

const STORAGE = new Map(
  LAYOUTS.flatMap(([lengthBytes, alignBytes, names]) =>
    names.split(" ").map((name) => [name, { lengthBytes, alignBytes }] as const),
  ),
);

export function typeStorage(type: DataType): TypeStorage {
  if (type.labels) return { lengthBytes: 4, alignBytes: 4 };
  if (type.element) return { lengthBytes: -1, alignBytes: Math.max(4, typeStorage(type.element).alignBytes) };
  return STORAGE.get(type.name) ?? { lengthBytes: -1, alignBytes: 4 };
}

/** get_typavgwidth: the planner's guess at a column without statistics. */
export function defaultWidthBytes(type: DataType): number {
  const { lengthBytes } = typeStorage(type);
  if (lengthBytes > 0) return lengthBytes;
  const maximum = maximumBytes(type);
  if (maximum === undefined) return GUESSED_WIDTH_BYTES;
  if (type.name === "bpchar" || maximum <= GUESSED_WIDTH_BYTES) return maximum;
  return GUESSED_WIDTH_BYTES + Math.floor((Math.min(maximum, 1000) - GUESSED_WIDTH_BYTES) / 2);
}

export function maximumBytes(type: DataType): number | undefined {
  const limit = type.modifiers?.[0];
  if (limit === undefined) return undefined;
  switch (type.name) {
    case "bpchar":
    case "varchar":
      return VARLENA_HEADER_BYTES + limit * MAX_CHARACTER_BYTES;
    case "numeric":
      // Four decimal digits to a word, and the point may split a word at either end.
      return NUMERIC_HEADER_BYTES + 2 * Math.floor((limit + 6) / 4);
    case "bit":
    case "varbit":
      return VARLENA_HEADER_BYTES + 4 + Math.ceil(limit / 8);
    default:
      return undefined;
  }
}
