/** The integer types, as in int.c and int8.c. A value is a double up to 2^53, and a JavaScript bigint beyond. */
import { fromInteger } from "../decimal";
import type { DataType, TypeDefinition, TypeFamily, Value } from "../value";

const RANGES: Partial<Record<string, [least: number, beyond: number]>> = {
  int2: [-(2 ** 15), 2 ** 15],
  int4: [-(2 ** 31), 2 ** 31],
};

export function fitsInteger({ name }: DataType, value: Value): boolean {
  const [least, beyond] = RANGES[name] ?? [-(2 ** 63), 2 ** 63];
  return (typeof value === "number" || typeof value === "bigint") && value >= least && value < beyond;
}

function readInteger(text: string, type: DataType): Value | undefined {
  const digits = /^\s*([+-]?\d[\d_]*|0x[\da-f_]+|0o[0-7_]+|0b[01_]+)\s*$/i.exec(text)?.[1]?.replaceAll("_", "");
  const double = Number(digits);
  if (digits === undefined || !Number.isFinite(double)) return undefined;
  const value = Number.isSafeInteger(double) ? double || 0 : fromInteger(BigInt(digits));
  return fitsInteger(type, value) ? value : undefined;
}

function integer(bytes: number, label: string): TypeDefinition {
  return {
    category: "integer",
    lengthBytes: bytes,
    alignBytes: bytes,
    label,
    read: readInteger,
    readError: (text) =>
      /^\s*[+-]?\d+\s*$/.test(text) ? `value "${text}" is out of range for type ${label}` : undefined,
    print: String,
  };
}

export const INTEGER_TYPES: TypeFamily = {
  int2: integer(2, "smallint"),
  int4: integer(4, "integer"),
  int8: integer(8, "bigint"),
  oid: integer(4, "oid"),
};
